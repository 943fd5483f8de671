// Very deep and very wide structures survive collections, and reused memory is zeroed.
// flags: -Xmx96m
// stress: 300007
public class Shapes {
  static class Link {
    Link next;
  }

  static boolean freshMemoryIsZero() {
    boolean zero = true;
    for (int i = 0; i < 20_000; i++) {
      long[] array = new long[i % 1000 == 0 ? 500_000 : 1 + i % 500];
      int last = array.length - 1;
      zero &= (array[0] | array[last / 2] | array[last]) == 0;
      array[0] = array[last / 2] = array[last] = -1;
    }
    return zero;
  }

  public static void main(String[] args) {
    Link list = null;
    Object[] wide = new Object[250_000];
    for (int i = 0; i < 1_000_000; i++) {
      Link link = new Link();
      link.next = list;
      list = link;
      if (i % 4 == 0)
        wide[i / 4] = new int[] {i};
    }
    System.gc();
    System.out.println(freshMemoryIsZero());
    long length = 0, sum = 0;
    for (; list != null; list = list.next) length++;
    for (Object element : wide) sum += ((int[]) element)[0];
    System.out.println(length + " " + sum);
  }
}
