// Mutual exclusion under contention, deep and wide nesting, and locks on objects that are hashed and moved.
// stress: 251
import static support.Show.*;

import support.Threads;

public class Monitors {
  static int classCount;
  int count;

  synchronized void increment() {
    int before = count;
    if (before % 997 == 0)
      Thread.yield();
    count = before + 1;
  }

  static synchronized void incrementClass() {
    classCount++;
  }

  static int holdAll(Object[] locks, int index) throws InterruptedException {
    if (index == locks.length) {
      System.gc();
      locks[0].wait(1);
      int held = 0;
      for (Object lock : locks) held += Thread.holdsLock(lock) ? 1 : 0;
      return held;
    }
    synchronized (locks[index]) {
      return holdAll(locks, index + 1);
    }
  }

  static void nest(String label, int distinct) throws InterruptedException {
    Object[] locks = new Object[300];
    for (int i = 0; i < locks.length; i++) locks[i] = i < distinct ? new Object() : locks[i % distinct];
    show(label, holdAll(locks, 0) + " held inside, outside " + Thread.holdsLock(locks[0]));
    Threads.together(1, index -> eval("then by another thread", () -> holdAll(locks, 0)));
  }

  static void blocking() throws InterruptedException {
    int[] lock = new int[1];
    Thread contender;
    int hash;
    synchronized (lock) {
      contender = Threads.start(() -> {
        synchronized (lock) {
          show("contender", lock[0] + " " + Thread.interrupted());
    }
  });
  Threads.awaitState(contender, Thread.State.BLOCKED);
  hash = lock.hashCode();
  contender.interrupt();
  System.gc();
  show("clone is not locked", Thread.holdsLock(lock.clone()));
  lock[0] = 42;
}
contender.join();
System.gc();
show("hash kept", hash == lock.hashCode());
}

public static void main(String[] args) throws Exception {
  Monitors[] shared = {new Monitors(), new Monitors(), new Monitors()};
  Threads.together(4, index -> {
    for (int i = 0; i < 30_000; i++) {
      shared[i % 3].increment();
      incrementClass();
      if (i % 100 == 0)
        shared[(i + index) % 3].toString();
    }
  });
  show("counts", new int[] {shared[0].count, shared[1].count, shared[2].count, classCount});
  nest("recursive", 1);
  nest("alternating", 2);
  nest("distinct", 300);
  blocking();
}
}
