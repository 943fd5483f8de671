// No wake-up is lost, and exclusion holds, while the instances of a class go from uncontended to contended.
// flags: -Xbatch
// modes: template mixed
import java.lang.reflect.Array;
import support.Threads;

public class FirstContention {
  static final int THREADS = 3, ROUNDS = 4000;
  static int count;

  static void increment(Object lock) {
    synchronized (lock) {
      int before = count;
      // Long enough for the others to give up spinning.
      if (before % 1999 == 1000)
        java.util.concurrent.locks.LockSupport.parkNanos(200_000);
      count = before + 1;
    }
  }

  public static void main(String[] args) throws Exception {
    Object lock = new byte[0];
    for (int dimensions = 1; dimensions < 100; dimensions++) {
      Object shared = lock = Array.newInstance(lock.getClass(), 0);
      Threads.together(THREADS, index -> {
        for (int i = 0; i < ROUNDS; i++) increment(shared);
      });
    }
    System.out.println(count);
  }
}
