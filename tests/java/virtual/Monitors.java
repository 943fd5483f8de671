// Far more threads block on monitors than there are carriers, so each must leave its own.
// release: 25
// flags: -Djdk.virtualThreadScheduler.parallelism=2 -Djdk.virtualThreadScheduler.maxPoolSize=2
// modes: template compiled mixed stress
import java.util.ArrayList;
import java.util.List;

public class Monitors {
  static final int THREADS = 50;
  static final Object LOCK = new Object();
  static int count;

  interface Body {
    void run(int index) throws Exception;
  }

  static List<Thread> start(Thread.Builder builder, int threads, Body body) {
    List<Thread> started = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      int index = i;
      started.add(builder.start(() -> {
        try {
          body.run(index);
        } catch (Exception e) {
          throw new AssertionError(e);
        }
      }));
    }
    return started;
  }

  static void await(List<Thread> threads, Thread.State state) {
    for (Thread thread : threads) {
      while (thread.getState() != state) Thread.yield();
    }
  }

  static void finish(String name, List<Thread> threads) throws InterruptedException {
    for (Thread thread : threads) thread.join();
    System.out.println(name + " " + count);
    count = 0;
  }

  static synchronized void addSlowly(long amount, double same) {
    int before = count;
    Thread.yield();
    count = before + (int) amount + (amount == same && Thread.holdsLock(Monitors.class) ? 0 : 1000);
  }

  public static void main(String[] arguments) throws Exception {
    List<Thread> threads;
    synchronized (LOCK) {
      threads = start(Thread.ofVirtual(), THREADS, index -> {
        synchronized (LOCK) {
          count += index;
    }
  });
  await(threads, Thread.State.BLOCKED);
  System.gc();
  System.out.println(threads.get(0).getStackTrace()[0].getMethodName());
}
finish("blocked", threads);

Body contend = index -> {
  for (int i = 0; i < 40; i++) addSlowly(i % 2, i % 2);
};
threads = start(Thread.ofVirtual(), THREADS, contend);
threads.addAll(start(Thread.ofPlatform(), 2, contend));
finish("contended", threads);

    threads = start(Thread.ofVirtual(), THREADS, index -> {
      synchronized (LOCK) {
        synchronized (LOCK) {
          while (count != THREADS - 1 - index) LOCK.wait();
    }
    count++;
    LOCK.notifyAll();
    }
    });
    finish("in turn", threads);

    threads = start(Thread.ofVirtual(), THREADS, index -> {
      synchronized (LOCK) {
        LOCK.wait(1 + index % 3);
        count++;
    }
    });
    finish("timed out", threads);

    threads = start(Thread.ofVirtual(), THREADS, index -> {
      synchronized (LOCK) {
        try {
          LOCK.wait();
    }
    catch (InterruptedException e) {
      if (Thread.holdsLock(LOCK) && !Thread.currentThread().isInterrupted())
        count++;
    }
    }
    });
    await(threads, Thread.State.WAITING);
    System.out.println(threads.get(0).getStackTrace()[0].getMethodName());
    threads.forEach(Thread::interrupt);
    finish("interrupted", threads);
    }
    }
