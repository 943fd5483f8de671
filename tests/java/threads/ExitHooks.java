// System.exit from any thread runs the shutdown hooks, whatever the other threads are doing.
// status: 42
import support.Threads;

public class ExitHooks {
  static volatile Object sink;

  public static void main(String[] args) throws Exception {
    Runtime runtime = Runtime.getRuntime();
    Thread removed = new Thread(() -> System.out.println("a removed hook ran"));
    runtime.addShutdownHook(removed);
    runtime.addShutdownHook(new Thread(() -> {
      System.gc();
      support.Show.exec("in the hook", () -> runtime.addShutdownHook(removed));
    }));
    runtime.removeShutdownHook(removed);
    Threads.start(() -> {
      for (long i = 0;; i++) sink = i % 1000 == 0 ? new int[10] : null;
    });
    Threads.start(() -> System.exit(42)).join();
    System.out.println("exit returned");
  }
}
