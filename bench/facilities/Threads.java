package facilities;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import steady.Kernels.Sizes;

/** The size is the number of threads. */
final class Threads {
  private static ExecutorService pool;

  interface Work {
    void run(int number) throws InterruptedException;
  }

  static Thread daemon(Runnable body) {
    Thread thread = new Thread(body);
    thread.setDaemon(true);
    return thread;
  }

  static Thread start(int number, Work work) {
    Thread thread = daemon(() -> {
      try {
        work.run(number);
      } catch (InterruptedException unexpected) {
        throw new IllegalStateException(unexpected);
      }
    });
    thread.start();
    return thread;
  }

  private static void runAll(int count, Work work) throws InterruptedException {
    Thread[] threads = new Thread[count];
    for (int i = 0; i < count; i++) threads[i] = start(i, work);
    for (Thread thread : threads) thread.join();
  }

  @Sizes({1, 500})
  public static long startThreads(int count) throws InterruptedException {
    CountDownLatch started = new CountDownLatch(count);
    runAll(count, number -> {
      started.countDown();
      started.await();
    });
    return started.getCount();
  }

  @Sizes({2, 32})
  public static int contend(int count) throws InterruptedException {
    int[] shared = new int[64];
    runAll(count, number -> {
      for (int i = 0; i < 20_000; i++) {
        synchronized (shared) {
          for (int k = 0; k < shared.length; k += 8) shared[k] += i;
        }
      }
    });
    return shared[0];
  }

  @Sizes({2, 16})
  public static int waitAndNotify(int count) throws InterruptedException {
    int[] turn = {0};
    runAll(count, number -> {
      synchronized (turn) {
        for (int i = 0; i < 400 / count; i++) {
          while (turn[0] % count != number) turn.wait();
          turn[0]++;
          turn.notifyAll();
  }
}
});
return turn[0];
}

@Sizes({1, 16})
public static int handOver(int count) throws Exception {
  if (pool == null)
    pool = Executors.newFixedThreadPool(count, Threads::daemon);
  int sum = 0;
  for (int i = 0; i < 200; i++) sum += pool.submit(() -> 1).get();
  return sum;
}
}
