// Uncaught exceptions reach their handlers; one in main gives status 1 after the other threads have ended.
// status: 1
public class Uncaught {
  static void die(Thread.UncaughtExceptionHandler handler) throws InterruptedException {
    Thread thread = new Thread(() -> { throw new IllegalStateException("in a thread"); }, "worker");
    thread.setUncaughtExceptionHandler(handler);
    thread.start();
    thread.join();
  }

  public static void main(String[] args) throws Exception {
    die(null);
    die((thread, thrown) -> System.out.println(thread.getName() + " " + thread.isAlive() + " " + thrown));
    die((thread, thrown) -> { throw new UnsupportedOperationException(); });
    Thread main = Thread.currentThread();
    support.Threads.start(() -> {
      main.join();
      System.out.println("main is " + main.getState());
    });
    throw new Exception("in main", new Error("cause"));
  }
}
