// The locks, queues, maps and pools of java.util.concurrent under contention.
// stress: 503
import static support.Show.*;

import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.*;
import support.Threads;

public class Concurrency {
  static long guarded;

  static class Fibonacci extends RecursiveTask<Integer> {
    final int n;

    Fibonacci(int n) {
      this.n = n;
    }

    protected Integer compute() {
      if (n < 2)
        return n;
      ForkJoinTask<Integer> forked = new Fibonacci(n - 1).fork();
      return new Fibonacci(n - 2).compute() + forked.join();
    }
  }

  public static void main(String[] args) throws Exception {
    Lock lock = new ReentrantLock();
    LongAdder adder = new LongAdder();
    Map<Integer, Integer> map = new ConcurrentHashMap<>();
    Queue<Integer> queue = new ConcurrentLinkedQueue<>();
    Threads.together(4, index -> {
      for (int i = 0; i < 5000; i++) {
        lock.lock();
        guarded += i;
        lock.unlock();
        map.merge(i % 1000, 1, Integer::sum);
        queue.add(i);
        adder.add(queue.remove());
      }
    });
    show("totals", List.of(guarded, adder.sum(), map.size(), new HashSet<>(map.values())));

    ExecutorService pool = Executors.newFixedThreadPool(3);
    BlockingQueue<Integer> handoff = new ArrayBlockingQueue<>(2);
    pool.submit(() -> {
      for (int i = 0; i < 2000; i++) handoff.put(i);
      return null;
    });
    int sum = 0;
    for (int i = 0; i < 2000; i++) sum += handoff.take();
    show("handed over", sum);
    eval("future",
        () -> CompletableFuture.supplyAsync(() -> 1, pool).thenApplyAsync(one -> one / args.length, pool).get());
    pool.submit(handoff::take);
    pool.shutdownNow();
    show("shut down", pool.awaitTermination(1, TimeUnit.MINUTES));
    show("fork and join", new ForkJoinPool(3).invoke(new Fibonacci(19)));
  }
}
