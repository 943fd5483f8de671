// Virtual threads keep their locals, their identity and their stack traces across a switch.
// release: 21
// modes: template compiled mixed stress
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.LockSupport;

public class Basics {
  static String deep(int depth, long wide, double real, Object held) {
    if (depth == 0) {
      Thread.yield();
      return "";
    }
    int[] fresh = {depth};
    String below = deep(depth - 1, wide * 31 + depth, real / 2, fresh);
    return depth % 40 == 0 ? below + fresh[0] + ":" + wide + ":" + real + ":" + held.getClass() + " " : below;
  }

  static void awaitState(Thread thread, Thread.State state) {
    while (thread.getState() != state) Thread.yield();
  }

  static List<String> names(StackTraceElement[] frames) {
    List<String> names = new ArrayList<>();
    for (StackTraceElement frame : frames) names.add(frame.getMethodName());
    return names;
  }

  static void parkUntilInterrupted() {
    while (!Thread.interrupted()) LockSupport.park();
  }

  static void traces() throws Exception {
    Thread thread = Thread.startVirtualThread(() -> {
      parkUntilInterrupted();
      System.out.println(names(new Throwable().getStackTrace()));
      System.out.println(StackWalker.getInstance().walk(s -> s.map(f -> f.getMethodName()).toList()) + "");
    });
    awaitState(thread, Thread.State.WAITING);
    System.gc();
    System.out.println(names(thread.getStackTrace()));
    thread.interrupt();
    thread.join();
  }

  static class Initialized {
    static final int VALUE;

    static {
      LockSupport.parkNanos(1_000_000);
      VALUE = 7;
    }
  }

  static class Base {
    int value() {
      return 1;
    }
  }

  static class Late extends Base {
    int value() {
      return 2;
    }
  }

  static volatile Base subject = new Base();

  static int sumAround(CountDownLatch latch) throws InterruptedException {
    int before = subject.value();
    latch.await();
    return before * 10 + subject.value();
  }

  // The parked frame was compiled when nothing overrode value().
  static void deoptimization() throws Exception {
    CountDownLatch open = new CountDownLatch(0);
    CountDownLatch closed = new CountDownLatch(1);
    Thread thread = Thread.startVirtualThread(() -> {
      try {
        for (int i = 0; i < 30_000; i++) sumAround(open);
        System.out.println(sumAround(closed));
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    });
    awaitState(thread, Thread.State.WAITING);
    subject = (Base) Class.forName("Basics$Late").getDeclaredConstructor().newInstance();
    closed.countDown();
    thread.join();
  }

  // Parks so often that the older frames stay in the heap, and then returns or throws into them.
  static double parkOften(int depth, int times, String held) {
    if (depth > 0) {
      try {
        return parkOften(depth - 1, times, held + depth) + held.length();
      } catch (IllegalStateException e) {
        if (depth < 9)
          throw e;
        return -held.length();
      }
    }
    for (int i = 0; i < times; i++) Thread.yield();
    int frames = new Throwable().getStackTrace().length;
    if (times % 3 == 0)
      throw new IllegalStateException();
    return frames + 0.5;
  }

  static int overflow(int depth) {
    return overflow(depth + 1) + 1;
  }

  public static void main(String[] arguments) throws Exception {
    traces();
    deoptimization();
    try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
      System.out.println(executor.submit(() -> deep(120, 1, 1e9, "")).get());
      for (int times = 1; times <= 12; times++) {
        int each = times;
        System.out.println(executor.submit(() -> parkOften(12, each, "") + parkOften(40, each + 1, "")).get());
      }
      System.out.println(executor.submit(() -> Initialized.VALUE).get());
      System.out.println(executor
              .submit(() -> {
                try {
                  return "" + overflow(0);
                } catch (StackOverflowError e) {
                  Thread.sleep(Duration.ofMillis(1));
                  return "overflowed";
                }
              })
              .get());

      List<Future<Integer>> sums = new ArrayList<>();
      for (int pair = 0; pair < 20; pair++) {
        SynchronousQueue<Integer> queue = new SynchronousQueue<>();
        executor.submit(() -> {
          for (int i = 0; i < 100; i++) queue.put(i + 1000);
          return null;
        });
        sums.add(executor.submit(() -> {
          Thread self = Thread.currentThread();
          int sum = 0;
          for (int i = 0; i < 100; i++) sum += self == Thread.currentThread() ? queue.take() : -1;
          return sum;
        }));
      }
      int total = 0;
      for (Future<Integer> sum : sums) total += sum.get();
      System.out.println(total);
    }
  }
}
