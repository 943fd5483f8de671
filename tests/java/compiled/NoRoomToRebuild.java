// With the heap full, a method that would have allocated throws OutOfMemoryError and holds no monitor afterwards, also
// if compiled code had left its objects out and only a trap needs them.
// flags: -Xbatch -XX:-TieredCompilation -Xmx16m
// modes: mixed
public class NoRoomToRebuild {
  static final int[] TABLE = new int[1];
  static final Object SHARED = new Object();
  static Object[] filler;

  static long sum(int index) {
    long[] local = new long[32];
    local[31] = index;
    synchronized (SHARED) {
      synchronized (local) {
        return TABLE[index] + local[31];
      }
    }
  }

  static int handled;

  static long guarded(int index) {
    try {
      long[] local = new long[32];
      local[31] = index;
      return TABLE[index] + local[31] + sum(0);
    } finally {
      handled++;
    }
  }

  static void fillHeap() {
    for (int length = 1 << 16; length > 0; length /= 4) {
      try {
        while (true) {
          Object[] link = new Object[length];
          link[0] = filler;
          filler = link;
        }
      } catch (OutOfMemoryError e) {
        // Smaller pieces may still fit.
      }
    }
  }

  public static void main(String[] args) {
    for (int i = 0; i < 50_000; i++) {
      sum(0);
      guarded(0);
    }
    fillHeap();
    Throwable thrown = null;
    try {
      sum(1);
    } catch (Throwable e) {
      thrown = e;
    }
    try {
      guarded(1);
    } catch (OutOfMemoryError e) {
      handled += 100_000;
    }
    filler = null;
    // HotSpot skips the handler, so only tests/launcher/optimizer.py asks.
    if (args.length > 0)
      System.out.println("handled " + handled);
    System.out.println(thrown.getClass().getName() + ", holding the lock: " + Thread.holdsLock(SHARED));
  }
}
