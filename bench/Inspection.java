import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import javax.management.ObjectName;

/**
 * Inspection ENTRIES THREADS: the best of three times, in milliseconds, for what tools ask of a VM that holds a map of
 * that size and has that many threads; and the longest that a pass over an array holds off a safepoint.
 */
public class Inspection {
  static final Map<Integer, String> held = new HashMap<>();
  static volatile float[] divided;

  static void parkAtDepth(int depth, CountDownLatch parked) {
    if (depth > 0)
      parkAtDepth(depth - 1, parked);
    for (parked.countDown();;) LockSupport.park();
  }

  static void start(Runnable body) {
    Thread thread = new Thread(body);
    thread.setDaemon(true);
    thread.start();
  }

  static Object command(String name, String... options) throws Exception {
    return ManagementFactory.getPlatformMBeanServer().invoke(
        new ObjectName("com.sun.management:type=DiagnosticCommand"), name, new Object[] {options},
        new String[] {String[].class.getName()});
  }

  static Object dump(Path file, boolean live) throws Exception {
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(file.toString(), live);
    return file;
  }

  static void time(String title, Callable<Object> action) throws Exception {
    long best = Long.MAX_VALUE;
    for (int i = 0; i < 3; i++) {
      long start = System.nanoTime();
      Object result = action.call();
      best = Math.min(best, System.nanoTime() - start);
      if (result instanceof Path file)
        Files.delete(file);
    }
    System.out.printf("%-16s %9.2f%n", title, best / 1e6);
  }

  static void divide(float[] values) {
    for (int i = 0; i < values.length; i++) values[i] = 3 / (values[i] + 1);
  }

  static void timeSafepoints() throws Exception {
    divided = new float[10_000];
    start(() -> {
      for (float[] values; (values = divided) != null;) divide(values);
    });
    Thread.sleep(300);
    divided = new float[100_000_000];
    long longest = 0;
    for (int i = 0; i < 30; i++) {
      Thread.sleep(10);
      long start = System.nanoTime();
      ManagementFactory.getThreadMXBean().findMonitorDeadlockedThreads();
      longest = Math.max(longest, System.nanoTime() - start);
    }
    divided = null;
    System.out.printf("%-16s %9.2f%n", "safepoint", longest / 1e6);
  }

  public static void main(String[] args) throws Exception {
    for (int i = Integer.parseInt(args[0]); i > 0; i--) held.put(i, "value " + i);
    CountDownLatch parked = new CountDownLatch(Integer.parseInt(args[1]));
    for (long i = parked.getCount(); i > 0; i--) start(() -> parkAtDepth(30, parked));
    parked.await();
    Path file = Files.createTempDirectory("inspection").resolve("heap.hprof");
    command("help");
    time("threads", () -> command("threadPrint"));
    time("threads, locks", () -> command("threadPrint", "-l"));
    time("histogram", () -> command("gcClassHistogram", "-all"));
    time("dump", () -> dump(file, false));
    time("live histogram", () -> command("gcClassHistogram"));
    time("live dump", () -> dump(file, true));
    Files.delete(file.getParent());
    timeSafepoints();
  }
}
