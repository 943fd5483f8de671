package recent;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** What a virtual thread's life is made of. */
final class VirtualThreads {
  private static volatile boolean isOpen;

  private static Thread[] start(int count, Runnable work) {
    Thread[] threads = new Thread[count];
    for (int i = 0; i < count; i++) threads[i] = Thread.startVirtualThread(work);
    return threads;
  }

  private static int join(Thread[] threads) throws InterruptedException {
    for (Thread thread : threads) thread.join();
    return threads.length;
  }

  /** All are parked at once, so the process's peak RSS is what they take. */
  public static int millionParked() throws InterruptedException {
    int count = 1_000_000;
    CountDownLatch started = new CountDownLatch(count);
    isOpen = false;
    Thread[] threads = start(count, () -> {
      started.countDown();
      while (!isOpen) LockSupport.park();
    });
    started.await();
    isOpen = true;
    for (Thread thread : threads) LockSupport.unpark(thread);
    return join(threads);
  }

  public static long shortLives() throws InterruptedException {
    AtomicLong runs = new AtomicLong();
    join(start(10_000, runs::incrementAndGet));
    return runs.get();
  }

  private static void yieldAt(int depth) {
    if (depth > 0)
      yieldAt(depth - 1);
    else
      for (int i = 0; i < 500; i++) Thread.yield();
  }

  public static int yields() throws InterruptedException {
    return join(start(100, () -> yieldAt(0)));
  }

  public static int deepYields() throws InterruptedException {
    return join(start(100, () -> yieldAt(50)));
  }
}
