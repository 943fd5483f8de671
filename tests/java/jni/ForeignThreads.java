// Threads of native libraries: one that blocks all signals, and one that calls Java from a pthread key's destructor.
// Also the deletion of very many local references.
// flags: -Xbatch
// stress: 100003
public class ForeignThreads {
  static final int[] FOUR = new int[4];

  static native void runThread(boolean blocksSignals);
  static native int deleteLocals(int count);

  static int first(int[] values, int index) {
    return values[index];
  }

  static int second(int[] values, int index) {
    return values[index] + 1;
  }

  // Each call leaves compiled code through a fault.
  static void visit(boolean isEnding) {
    try {
      System.out.println(isEnding ? second(null, 0) : first(null, 0));
    } catch (NullPointerException e) {
      System.out.println("caught, ending " + isEnding);
    }
  }

  public static void main(String[] args) {
    System.loadLibrary("ForeignThreads");
    for (int i = 0; i < 10_000; i++) FOUR[0] = first(FOUR, i & 3) * second(FOUR, i & 3);
    for (int i = 0; i < 4; i++) runThread(i == 3);
    System.out.println(deleteLocals(60_000));
  }
}
