// Times what a virtual thread's life is made of. The argument is how many are parked at once.
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

public class VirtualThreads {
  static long since;

  static void report(String phase, long count) {
    long now = System.nanoTime();
    System.out.printf("%-12s %7.0f ns each%n", phase, (now - since) / (double) count);
    since = System.nanoTime();
  }

  static void yieldAt(int depth, int times) {
    if (depth > 0)
      yieldAt(depth - 1, times);
    else
      for (int i = 0; i < times; i++) Thread.yield();
  }

  static void switches(int depth) throws InterruptedException {
    Thread[] threads = new Thread[100];
    for (int i = 0; i < threads.length; i++) threads[i] = Thread.startVirtualThread(() -> yieldAt(depth, 10_000));
    for (Thread thread : threads) thread.join();
    report("yield at " + depth, threads.length * 10_000L);
  }

  static volatile boolean isOpen;

  public static void main(String[] arguments) throws InterruptedException {
    int count = Integer.parseInt(arguments[0]);
    Thread[] threads = new Thread[count];
    CountDownLatch started = new CountDownLatch(count);
    CountDownLatch finished = new CountDownLatch(count);
    since = System.nanoTime();
    for (int i = 0; i < count; i++) {
      threads[i] = Thread.startVirtualThread(() -> {
        started.countDown();
        while (!isOpen) LockSupport.park();
        finished.countDown();
      });
    }
    started.await();
    report("start, park", count);
    System.gc();
    Runtime runtime = Runtime.getRuntime();
    System.out.printf("%-12s %7d bytes each%n", "parked", (runtime.totalMemory() - runtime.freeMemory()) / count);
    since = System.nanoTime();
    isOpen = true;
    for (Thread thread : threads) LockSupport.unpark(thread);
    finished.await();
    report("wake, finish", count);
    threads = null;
    for (int depth : new int[] {0, 0, 50}) switches(depth);
  }
}
