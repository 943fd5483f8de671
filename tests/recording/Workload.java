import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;

/** Spends its time in known places. Each argument names a piece of work. */
public class Workload {
  static final String MARKUP = "</script><img src=x onerror=alert(1)> \"\\ \u0000 \uD83D\uDE00 \u00e9";

  record Point(int x, int y) {}

  static class Counter {
    int count;

    synchronized void add(int amount) {
      count += amount;
    }
  }

  static final Counter SHARED = new Counter();
  static Object sink;
  static long total;

  // These two are inlined and have no safepoint. The first takes three times as long.
  static long heavy(long x) {
    x ^= x << 13;
    x ^= x >>> 7;
    x ^= x << 17;
    x ^= x >>> 5;
    x ^= x << 11;
    x ^= x >>> 9;
    x ^= x << 13;
    x ^= x >>> 7;
    x ^= x << 17;
    x ^= x >>> 5;
    x ^= x << 11;
    x ^= x >>> 9;
    x ^= x << 13;
    x ^= x >>> 7;
    x ^= x << 17;
    x ^= x >>> 5;
    x ^= x << 11;
    x ^= x >>> 9;
    return x;
  }

  static long light(long x) {
    x ^= x << 3;
    x ^= x >>> 15;
    x ^= x << 21;
    x ^= x >>> 4;
    x ^= x << 19;
    x ^= x >>> 6;
    return x;
  }

  static void arithmetic() {
    long x = total | 1;
    for (int i = 0; i < 1000; i++) x = light(heavy(x));
    total = x;
  }

  static void objects() {
    for (int i = 0; i < 1000; i++) {
      Point never = new Point(i, 1);
      Point rarely = new Point(i, 2);
      Counter own = new Counter();
      own.add(never.x());
      if (i % 100 == 0)
        sink = rarely;
      SHARED.add(own.count);
      sink = new long[i & 31];
    }
  }

  static void compress() {
    byte[] bytes = new byte[100_000];
    for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (i * i >> 9);
    Deflater deflater = new Deflater();
    deflater.setInput(bytes);
    deflater.finish();
    deflater.deflate(new byte[bytes.length * 2]);
    deflater.end();
  }

  public static class Plugin implements Runnable {
    public void run() {
      for (int i = 0; i < 3000; i++) arithmetic();
    }
  }

  static void redeploy() throws Exception {
    try (URLClassLoader loader = new URLClassLoader(new URL[] {new File(".").toURI().toURL()}, null)) {
      ((Runnable) loader.loadClass("Workload$Plugin").getConstructor().newInstance()).run();
    }
    System.gc();
  }

  static void parkDeep(int depth) {
    if (depth > 0) {
      parkDeep(depth - 1);
      return;
    }
    for (int round = 0; round < 200; round++) {
      LockSupport.parkNanos(1000);
      for (int i = 0; i < 100; i++) arithmetic();
    }
  }

  static int recurse(int depth) {
    if (depth == 0)
      repeat(100, Workload::arithmetic);
    return depth == 0 ? 0 : 1 + recurse(depth - 1);
  }

  // By processor time, so that a busy machine gives as many samples.
  static void repeat(int millis, Runnable work) {
    var threads = ManagementFactory.getThreadMXBean();
    for (long end = threads.getCurrentThreadCpuTime() + millis * 1_000_000L; threads.getCurrentThreadCpuTime() < end;) {
      for (int i = 0; i < 20; i++) work.run();
    }
  }

  static void perform(String work) throws Exception {
    switch (work) {
      case "arithmetic" -> repeat(600, Workload::arithmetic);
      case "objects" -> repeat(300, Workload::objects);
      case "native" -> repeat(100, Workload::compress);
      case "deep" -> recurse(3000);
      case "collect" -> repeat(100, System::gc);
      case "redeploy" -> {
        for (int i = 0; i < 4; i++) redeploy();
      }
      case "markup" -> {
        Thread thread = new Thread(() -> repeat(100, Workload::arithmetic), MARKUP);
        thread.start();
        thread.join();
      }
      case "virtual" -> {
        Runnable task = () -> parkDeep(30);
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task)).join();
      }
      case "ready" -> System.out.println("ready");
      case "serve" -> {
        while (System.in.available() == 0) repeat(10, Workload::arithmetic);
      }
      case "sleep" -> Thread.sleep(100_000);
      case "exit" -> System.exit(7);
      default -> throw new IllegalArgumentException(work);
    }
  }

  public static void main(String[] args) throws Exception {
    for (String work : args) perform(work);
  }
}
