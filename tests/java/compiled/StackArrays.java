// Arrays that compiled code keeps in its frame hold their references through collections, start out zero each time, and
// are whole when a trap needs them in the heap.
// flags: -Xbatch -XX:-TieredCompilation
public class StackArrays {
  static final int[] TABLE = new int[60_000];

  static void maybeCollect(int i) {
    if (i % 10_000 == 0)
      System.gc();
  }

  static long references(int i) {
    Object[] slots = new Object[5];
    slots[i % 5] = new StringBuilder().append(i);
    slots[(i + 1) % 5] = new long[i & 3];
    maybeCollect(i);
    try {
      return TABLE[i] + slots[i % 5].toString().length() + (slots[(i + 2) % 5] == null ? 1 : 0);
    } catch (ArrayIndexOutOfBoundsException e) {
      System.gc();
      return -slots[i % 5].toString().hashCode() - ((long[]) slots[(i + 1) % 5]).length;
    }
  }

  static long numbers(int i) {
    long sum = 0;
    for (int round = 0; round < 3; round++) {
      byte[] bytes = new byte[7];
      double[] reals = new double[3];
      bytes[(i + round) % 7] -= i;
      reals[round] += i / 4.0;
      try {
        sum += TABLE[i] + bytes[i % 7] + (long) reals[i % 3];
      } catch (ArrayIndexOutOfBoundsException e) {
        sum += java.util.Arrays.hashCode(bytes) + java.util.Arrays.hashCode(reals);
      }
    }
    return sum;
  }

  public static void main(String[] args) {
    long sum = 0;
    for (int i = 0; i < TABLE.length + 3; i++) sum = sum * 31 + references(i) + numbers(i);
    System.out.println(sum);
  }
}
