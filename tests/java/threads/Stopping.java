// Thread.stop() reaches a thread that is in an empty loop.
// until: 17
import support.Threads;

public class Stopping {
  static volatile boolean spinning;

  static void spinForever() {
    spinning = true;
    for (;;) {
    }
  }

  @SuppressWarnings("deprecation")
  public static void main(String[] args) throws Exception {
    Thread stopped = Threads.start(Stopping::spinForever);
    Threads.await(() -> spinning);
    Thread.sleep(50);
    stopped.stop();
    stopped.join();
    System.out.println(stopped.getState());
  }
}
