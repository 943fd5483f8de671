// wait and notify, sleep, join and park: waking, timing out, and being interrupted.
import static java.lang.Thread.State.*;
import static support.Show.*;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import support.Threads;

public class Waiting {
  static final Object LOCK = new Object();
  static final long FOREVER = Long.MAX_VALUE;
  static int turn;

  static void waitFor(long millis) throws InterruptedException {
    synchronized (LOCK) {
      LOCK.wait(millis);
    }
  }

  static void parkUntilInterrupted(Runnable park) {
    while (!Thread.currentThread().isInterrupted()) park.run();
  }

  static void interrupted(String label, Thread.State state, Statement blocker) throws InterruptedException {
    Statement report = () -> {
      exec(label, blocker);
      show("  flag", Thread.interrupted());
    };
    Thread thread = Threads.start(report);
    Threads.awaitState(thread, state);
    thread.interrupt();
    thread.join();
    Threads
        .start(() -> {
          Thread.currentThread().interrupt();
          report.run();
        })
        .join();
  }

  static void timed(String label, Statement blocker) throws Throwable {
    long start = System.nanoTime();
    blocker.run();
    show(label + " lasted", System.nanoTime() - start >= 19_000_000);
  }

  static void notifications() throws InterruptedException {
    AtomicInteger woken = new AtomicInteger();
    Thread[] waiters = new Thread[3];
    for (int i = 0; i < waiters.length; i++) {
      waiters[i] = Threads.start(() -> {
        waitFor(0);
        woken.incrementAndGet();
      });
      Threads.awaitState(waiters[i], WAITING);
    }
    synchronized (LOCK) {
      LOCK.notify();
    }
    Threads.await(() -> woken.get() > 0);
    Thread.sleep(20);
    synchronized (LOCK) {
      show("notify woke", woken);
      LOCK.notifyAll();
    }
    for (Thread waiter : waiters) waiter.join();
    show("notifyAll woke the rest", woken);
  }

  static Object takeTurns(int index) throws InterruptedException {
    for (int i = 0; i < 500; i++) {
      synchronized (LOCK) {
        while (turn % 3 != index) LOCK.wait();
        turn++;
        LOCK.notifyAll();
      }
    }
    return null;
  }

  public static void main(String[] args) throws Throwable {
    Thread main = Thread.currentThread();
    interrupted("wait", WAITING, () -> waitFor(0));
    interrupted("timed wait", TIMED_WAITING, () -> waitFor(FOREVER));
    interrupted("sleep", TIMED_WAITING, () -> Thread.sleep(FOREVER));
    interrupted("join", WAITING, main::join);
    interrupted("park", WAITING, () -> parkUntilInterrupted(LockSupport::park));
    interrupted("timed park", TIMED_WAITING, () -> parkUntilInterrupted(() -> LockSupport.parkNanos(FOREVER)));
    timed("wait", () -> waitFor(20));
    timed("sleep", () -> Thread.sleep(20));
    timed("join", () -> main.join(20));
    LockSupport.unpark(main);
    LockSupport.unpark(main);
    LockSupport.park();
    timed("one permit, then park", () -> LockSupport.parkNanos(20_000_000));
    timed("parkUntil", () -> LockSupport.parkUntil(System.currentTimeMillis() + 21));
    LockSupport.parkUntil(1);
    LockSupport.parkUntil(Long.MIN_VALUE);
    LockSupport.parkNanos(-1);
    notifications();
    Threads.together(3, index -> outcome(() -> takeTurns(index)));
    show("turns", turn);
  }
}
