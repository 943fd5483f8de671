// Two thirds of the heap can hold live data, and a program goes on after each kind of OutOfMemoryError.
// flags: -Xmx24m
// stress: 1000003
import static support.Show.*;

import java.nio.ByteBuffer;
import java.util.*;
import support.Threads;

public class OutOfMemory {
  static final int HEAP = 24 << 20;

  record Link(Link next, long a, long b, long c, long d, long e, long f, long g) {}

  static void fillWithSmallObjects() {
    for (Link list = null;;) list = new Link(list, 1, 2, 3, 4, 5, 6, 7);
  }

  static int hold(int bytes, int each) {
    byte[][] live = new byte[bytes / each][];
    for (int i = 0; i < live.length; i++) live[i] = new byte[each];
    System.gc();
    return live.length;
  }

  static int directBuffers() {
    List<ByteBuffer> buffers = new ArrayList<>();
    try {
      while (true) buffers.add(ByteBuffer.allocateDirect(1 << 20));
    } catch (OutOfMemoryError e) {
      return buffers.size();
    }
  }

  static void fillOnAThread(int index) {
    try {
      fillWithSmallObjects();
    } catch (OutOfMemoryError expected) {
      // Nothing may be allocated here, since the other threads still fill the heap.
    }
  }

  public static void main(String[] args) throws Exception {
    for (int round = 0; round < 2; round++) {
      exec("small objects", OutOfMemory::fillWithSmallObjects);
      eval("one array", () -> new byte[HEAP]);
      eval("many arrays", () -> new long[HEAP / 8000][1000]);
      eval("copy", () -> Arrays.copyOf(new Object[1], HEAP));
      eval("two thirds, in small pieces", () -> hold(HEAP / 3 * 2, 2000));
      eval("two thirds, in large pieces", () -> hold(HEAP / 3 * 2, 1 << 20));
      eval("half, in one piece", () -> hold(HEAP / 2, HEAP / 2));
    }
    Threads.together(3, OutOfMemory::fillOnAThread);
    Runtime runtime = Runtime.getRuntime();
    show("sizes",
        runtime.freeMemory() <= runtime.totalMemory() && runtime.totalMemory() <= runtime.maxMemory()
            && runtime.maxMemory() <= HEAP);
    show("direct memory is bounded by the heap's size", directBuffers() == runtime.maxMemory() >> 20);
    eval("unreachable direct buffers are freed", () -> ByteBuffer.allocateDirect(HEAP / 2).capacity());
  }
}
