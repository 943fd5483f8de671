// Closing a shared arena sends a vectorised loop to the interpreter between two strips, with its long offset intact.
// release: 21
// preview: 21
// flags: -Xbatch -XX:-TieredCompilation -XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=2
// modes: mixed
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.locks.LockSupport;

public class SegmentStrips {
  static volatile boolean isDone;

  static void add(MemorySegment segment) {
    for (long offset = 0; offset < segment.byteSize(); offset += 4)
      segment.set(JAVA_INT, offset, segment.get(JAVA_INT, offset) + (int) offset);
  }

  static long sum(MemorySegment segment) {
    long sum = 0;
    for (long i = 0; i < segment.byteSize() / 4; i++) sum += segment.getAtIndex(JAVA_INT, i);
    return sum;
  }

  public static void main(String[] arguments) {
    Thread.ofPlatform().start(() -> {
      for (; !isDone; LockSupport.parkNanos(1_000_000)) Arena.ofShared().close();
    });
    MemorySegment segment = Arena.ofConfined().allocate(40_004, 4);
    long digest = 0;
    for (int round = 0; round < 10_000; round++) {
      add(segment);
      digest = digest * 31 + sum(segment);
    }
    isDone = true;
    System.out.println(digest);
  }
}
