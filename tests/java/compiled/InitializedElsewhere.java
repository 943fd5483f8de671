// Code that was compiled while a class was being initialised sees, after waiting for it, all that the initialiser
// wrote. flags: -Xbatch modes: mixed
public class InitializedElsewhere {
  static volatile boolean isReading;
  static int outside, seen, sink;
  static Thread reader;

  static class Slow {
    static int own;

    static {
      own = outside = 1;
      for (int i = 0; i < 1_000_000; i++) read(2, 20);
      reader = new Thread(InitializedElsewhere.LONG_READ);
      reader.start();
      while (!isReading) Thread.yield();
      for (long end = System.nanoTime() + 30_000_000; System.nanoTime() < end;) Thread.yield();
      own = outside = 42;
    }
  }

  static final Runnable LONG_READ = () -> {
    isReading = true;
    seen = read(1, 200_000_000);
  };

  static int read(int rounds, int delay) {
    int sum = 0, noise = outside;
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < delay; i++) noise = noise * noise + i;
      sum += Slow.own * 100 + outside;
    }
    sink = noise;
    return sum;
  }

  public static void main(String[] args) throws Exception {
    System.out.println(Slow.own);
    reader.join();
    System.out.println(seen);
  }
}
