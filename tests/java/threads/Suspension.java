// A suspended thread does nothing more once the native method that it was in returns.
// until: 17
import static support.Show.show;

import support.Threads;

@SuppressWarnings("removal")
public class Suspension {
  static volatile boolean started, wentOn;

  static void expectHeld(String label, Thread thread) throws Exception {
    Thread.sleep(300);
    show(label + ", suspended", wentOn);
    // A thread that suspends itself may not have done so yet.
    while (thread.isAlive()) {
      thread.resume();
      thread.join(10);
    }
    show(label + ", resumed", wentOn);
    started = wentOn = false;
  }

  public static void main(String[] args) throws Exception {
    Thread itself = Threads.start(() -> {
      started = true;
      Thread.currentThread().suspend();
      wentOn = true;
    });
    Threads.await(() -> started);
    expectHeld("by itself", itself);

    Object monitor = new Object();
    Thread waiter = Threads.start(() -> {
      synchronized (monitor) {
        monitor.wait(0);
        wentOn = true;
  }
});
Threads.awaitState(waiter, Thread.State.WAITING);
waiter.suspend();
synchronized (monitor) {
  monitor.notify();
}
expectHeld("while waiting", waiter);
}
}
