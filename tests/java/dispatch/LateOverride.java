// A class that overrides an inlined method is loaded while compiled frames that rely on the old answer are running.
// flags: -Xbatch
import support.Threads;

public class LateOverride {
  static class Counter {
    int step() {
      return 1;
    }
  }

  static class Doubler extends Counter {
    int step() {
      return 2;
    }
  }

  interface Signal {
    boolean stop();
  }

  static class Go implements Signal {
    public boolean stop() {
      return false;
    }
  }

  static class Stop implements Signal {
    public boolean stop() {
      return true;
    }
  }

  static Counter counter = new Counter();
  static volatile Signal signal = new Go();
  static volatile long spins;

  static Object make(String name) throws Exception {
    return Class.forName("LateOverride$" + name).getDeclaredConstructor().newInstance();
  }

  static double inner(int i, double fraction, Object lock) throws Exception {
    synchronized (lock) {
      if (i == 20_000)
        counter = (Counter) make("Doubler");
      return fraction + counter.step();
    }
  }

  static String outer() throws Exception {
    Object lock = new Object();
    long wide = 1L << 40;
    double sum = 0;
    synchronized (lock) {
      for (int i = 0; i < 21_000; i++) sum += wide++ % 3 + inner(i, 0.5, lock) + counter.step();
      lock.notify();
    }
    return sum + " " + wide + " " + Thread.holdsLock(lock);
  }

  public static void main(String[] args) throws Exception {
    System.out.println(outer());
    Thread spinner = Threads.start(() -> {
      while (!signal.stop()) spins++;
      System.out.println("the other thread saw the new class");
    });
    Threads.await(() -> spins > 200_000);
    signal = (Signal) make("Stop");
    spinner.join();
  }
}
