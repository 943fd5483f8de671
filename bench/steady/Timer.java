package steady;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.concurrent.Callable;

/**
 * Repeats a piece of work until its time is steady, and prints what a round of it costs.
 *
 * Time passes in windows. The work is steady once several windows in a row have failed to beat the best one clearly.
 * The figure is the median of the last windows, each the mean of its rounds, collections included.
 * With the property steady.turns, bench/turns.py asks for each window and does the timing.
 */
public final class Timer {
  private static final int PATIENCE = 3;
  private static final double CLEARLY_FASTER = 0.97;

  private final Callable<Object> work;
  private final Object checksum;
  private final long windowNanos;
  private long rounds;

  private Timer(Callable<Object> work, long windowMillis) throws Exception {
    this.work = work;
    this.checksum = work.call();
    this.windowNanos = windowMillis * 1_000_000;
  }

  /** The work returns a checksum, which must be the same in every round. With an empty window it runs once. */
  public static void report(Callable<Object> work, long windowMillis) throws Exception {
    Timer timer = new Timer(work, windowMillis);
    System.out.println("checksum " + timer.checksum);
    if (windowMillis == 0)
      return;
    if (Boolean.getBoolean("steady.turns")) {
      timer.takeTurns();
      return;
    }
    long nanos = timer.steadyNanos(), bytes = timer.allocatedBytes();
    System.out.println("a round takes " + nanos + " ns and allocates " + bytes + " bytes");
  }

  /** Runs at least one round, and returns the mean nanoseconds of a round. */
  private long window(long nanos) throws Exception {
    long start = System.nanoTime(), elapsed;
    rounds = 0;
    do {
      Object result = work.call();
      if (!result.equals(checksum))
        throw new AssertionError("the checksum went from " + checksum + " to " + result);
      rounds++;
      elapsed = System.nanoTime() - start;
    } while (elapsed < nanos);
    return elapsed / rounds;
  }

  private void takeTurns() throws Exception {
    System.out.println("process " + ProcessHandle.current().pid());
    while (System.in.read() >= 0) {
      window(windowNanos);
      System.out.println("rounds " + rounds);
    }
  }

  private long steadyNanos() throws Exception {
    long[] last = new long[PATIENCE];
    long best = Long.MAX_VALUE;
    for (int failures = 0; failures < PATIENCE;) {
      long nanos = window(windowNanos);
      if (nanos < best * CLEARLY_FASTER) {
        best = nanos;
        failures = 0;
      } else {
        last[failures++] = nanos;
      }
    }
    Arrays.sort(last);
    return last[PATIENCE / 2];
  }

  /** Comes last, since the management classes disturb profiles; the first window lets the code recover from them. */
  private long allocatedBytes() throws Exception {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    window(windowNanos / 2);
    long before = threads.getCurrentThreadAllocatedBytes();
    window(windowNanos / 8);
    return (threads.getCurrentThreadAllocatedBytes() - before) / rounds;
  }
}
