package facilities;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import steady.Kernels.Sizes;

/** The size is the number of threads, or of a map's entries. */
final class Dumps {
  private static final Map<Integer, String> HELD = new HashMap<>();
  private static CountDownLatch parked;

  private static void parkAtDepth(int depth) {
    if (depth > 0)
      parkAtDepth(depth - 1);
    for (parked.countDown();;) LockSupport.park();
  }

  private static void parkThreads(int count) throws InterruptedException {
    if (parked != null)
      return;
    parked = new CountDownLatch(count);
    for (int i = 0; i < count; i++) Threads.start(30, Dumps::parkAtDepth);
    parked.await();
  }

  @Sizes({5, 500})
  public static long threadDump(int count) throws InterruptedException {
    parkThreads(count);
    return Arrays.stream(ManagementFactory.getThreadMXBean().dumpAllThreads(true, false))
        .filter(thread -> thread.getStackTrace().length > 30)
        .count();
  }

  @Sizes({5, 500})
  public static long allStackTraces(int count) throws InterruptedException {
    parkThreads(count);
    return Thread.getAllStackTraces().values().stream().filter(trace -> trace.length > 30).count();
  }

  @Sizes({1000, 500_000})
  public static boolean heapDump(int count) throws IOException {
    while (HELD.size() < count) HELD.put(HELD.size(), "value " + HELD.size());
    Path file = Path.of("heap.hprof");
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(file.toString(), true);
    boolean isWhole = Files.size(file) > 50L * count;
    Files.delete(file);
    return isWhole;
  }
}
