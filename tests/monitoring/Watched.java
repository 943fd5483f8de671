import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** A program for tools to look at. It does what each line of its input says, and then answers "done". */
public class Watched {
  static class Base {
    long wide = -2;
  }

  static class Kept extends Base {
    final int number;
    final String text;
    final double half;
    final char[] letters = {'a', '\u20ac'};

    Kept(int number) {
      this.number = number;
      text = "kept " + number;
      half = number / 2.0;
    }
  }

  static class Dead {}

  static class InFrame {}

  static class Finalizable {
    @Override
    @SuppressWarnings({"deprecation", "removal"})
    protected void finalize() throws InterruptedException {
      Thread.sleep(Long.MAX_VALUE);
    }
  }

  static final List<Kept> kept = new ArrayList<>();
  static long[] large = new long[300_000];
  static volatile Object sink;

  static Thread start(String name, Runnable body) {
    Thread thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  static void deadlock() throws InterruptedException {
    Object monitor = new Object();
    ReentrantLock lock = new ReentrantLock();
    CountDownLatch held = new CountDownLatch(2);
    Thread first = start("first \ud83c\udf77", () -> {
      synchronized (monitor) {
        for (held.countDown(); held.getCount() > 0;) Thread.yield();
        lock.lock();
  }
});
Thread second = start("second", () -> {
  lock.lock();
  for (held.countDown(); held.getCount() > 0;) Thread.yield();
  synchronized (monitor) {
    sink = monitor;
  }
});
while (first.getState() != Thread.State.WAITING || second.getState() != Thread.State.BLOCKED) Thread.sleep(1);
}

static void spin() {
  while (true) {
  }
}

static void obey(String line) throws Exception {
  switch (line) {
    case "gc" -> System.gc();
    case "deadlock" -> deadlock();
    case "spin" -> start("spinner", Watched::spin);
    case "drop" -> {
      for (int i = 0; i < 500; i++) sink = new Dead();
      sink = null;
    }
    case "churn" -> {
      for (int i = 0; i < 100_000; i++) sink = new byte[1000];
    }
    case "finalize" -> {
      for (int i = 0; i < 4; i++) sink = new Finalizable();
      sink = null;
      System.gc();
    }
    case "buffer" -> sink = java.nio.ByteBuffer.allocateDirect(32 << 20);
    case "virtual" -> {
      Runnable body = java.util.concurrent.locks.LockSupport::park;
      Thread thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, body);
      while (thread.getState() != Thread.State.WAITING) Thread.sleep(1);
      sink = thread;
    }
    case "exhaust" -> {
      try {
        for (List<long[]> all = new ArrayList<>();;) all.add(new long[1000]);
      } catch (OutOfMemoryError expected) {
        System.out.println("survived");
      }
    }
    default -> {
    }
  }
}

public static void main(String[] args) throws Exception {
  InFrame local = new InFrame();
  for (int i = 0; i < 1000; i++) kept.add(new Kept(i));
  large[large.length - 1] = 0x0102030405060708L;
  BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
  for (String line; (line = input.readLine()) != null; System.out.println("done")) obey(line);
  sink = local;
}
}
