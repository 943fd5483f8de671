/** What the native agent in Inspected.c looks at. Its native methods are in the agent's library. */
public class Inspected {
  static class Node {
    final int number;
    Node next;

    Node(int number, Node next) {
      this.number = number;
      this.next = next;
    }
  }

  static native void describe(Class<?> type);

  static native void showFrames();

  static native void tagFrom(Object first, Class<?> type);

  static native void awaitFreed(int count);

  public static void main(String[] args) {
    Node list = null;
    for (int i = 1; i <= 5; i++) list = new Node(i, list);
    describe(Node.class);
    synchronized (list) {
      showFrames();
    }
    tagFrom(list, Node.class);
    list.next.next = null;
    awaitFreed(3);
    System.out.println(list.next.number);
    try {
      System.out.println(new long[100_000_000].length);
    } catch (OutOfMemoryError e) {
      System.out.println("caught");
    }
  }
}
