package support;

import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

/** Starts and awaits threads. Nothing here times out: the test runner does. */
public final class Threads {
  public static Thread start(Show.Statement body) {
    Thread thread = new Thread(() -> {
      try {
        body.run();
      } catch (Throwable thrown) {
        Show.show("thread failed", thrown);
      }
    });
    thread.start();
    return thread;
  }

  /** Runs the body on `count` threads, each with its own index, and waits for them all. */
  public static void together(int count, IntConsumer body) throws InterruptedException {
    Thread[] threads = new Thread[count];
    for (int i = 0; i < count; i++) {
      int index = i;
      threads[i] = start(() -> body.accept(index));
    }
    for (Thread thread : threads) thread.join();
  }

  public static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) Thread.yield();
  }

  public static void awaitState(Thread thread, Thread.State state) {
    await(() -> thread.getState() == state);
  }
}
