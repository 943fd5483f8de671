// Memory that is closed under a hot loop is unmapped, so a read that comes too late would crash.
// release: 21
// preview: 21
// modes: template mixed
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

public class SharedArenas {
  static final int SIZE = 40 << 20;
  static volatile long sink;

  static long sum(MemorySegment memory) {
    long sum = 0;
    for (int i = 0; i < SIZE / 8; i++) sum += memory.getAtIndex(ValueLayout.JAVA_LONG, i);
    return sum;
  }

  // JDK 21 refuses if it finds a thread in the middle of an access.
  static void close(Arena arena) {
    try {
      arena.close();
    } catch (IllegalStateException e) {
      if (Runtime.version().feature() != 21)
        throw e;
      close(arena);
    }
  }

  public static void main(String[] arguments) throws Exception {
    for (int round = 0; round < 6; round++) {
      Arena arena = Arena.ofShared();
      MemorySegment memory = arena.allocate(SIZE);
      Thread reader = Thread.ofPlatform().start(() -> {
        try {
          while (true) sink = sum(memory);
        } catch (IllegalStateException e) {
          System.out.println(e.getMessage());
        }
      });
      Thread.sleep(50);
      close(arena);
      reader.join();
    }
  }
}
