// One thread initializes a class while the others wait, even for code that the first has had compiled.
// flags: -Xbatch
import static support.Show.*;

import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicInteger;
import support.Loader;
import support.Threads;

public class InitializationRace {
  public static final AtomicInteger RUNS = new AtomicInteger();
  static final Thread[] WAITERS = new Thread[3];
  static final Set<String> SEEN = new ConcurrentSkipListSet<>();
  static boolean finished;

  static class Slow {
    static int value;

    static {
      for (int i = 0; i < 3 * HOT; i++) use(i % 3);
      for (int i = 0; i < WAITERS.length; i++) WAITERS[i] = startWaiter(i);
      pause();
      WAITERS[0].interrupt();
      pause();
      finished = true;
    }

    static void touch() {}
  }

  public static class Contested {
    static final int RUN = RUNS.incrementAndGet();

    public static int run() {
      return RUN;
    }
  }

  static boolean use(int how) {
    if (how == 0)
      Slow.touch();
    if (how == 1)
      Slow.value++;
    if (how == 2)
      new Slow();
    return finished;
  }

  static Thread startWaiter(int how) {
    return Threads.start(() -> SEEN.add(how + " waited " + use(how) + ", interrupted " + Thread.interrupted()));
  }

  static void pause() {
    outcome(() -> {
      Thread.sleep(100);
      return null;
    });
  }

  public static void main(String[] args) throws Exception {
    Slow.touch();
    for (Thread waiter : WAITERS) waiter.join();
    SEEN.forEach(System.out::println);
    for (int round = 1; round <= 30; round++) {
      Loader loader = new Loader("race", ClassLoader.getSystemClassLoader()).copy("InitializationRace$Contested");
      Set<String> results = new ConcurrentSkipListSet<>();
      Threads.together(4, index -> results.add(outcome(() -> loader.call("InitializationRace$Contested", "run"))));
      show("round " + round, results);
    }
  }
}
