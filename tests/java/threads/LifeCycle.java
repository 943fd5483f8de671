// Threads start once, end, show their stacks to others, and let a collection stop them even in an empty loop.
import static support.Show.*;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import support.Threads;

public class LifeCycle {
  static volatile boolean spinning, stop;

  static void spin() {
    spinning = true;
    while (!stop) {
    }
  }

  static void spinForever() {
    spinning = true;
    for (;;) {
    }
  }

  @SuppressWarnings({"deprecation"})
  public static void main(String[] args) throws Exception {
    Thread main = Thread.currentThread();
    show("main", main + " " + main.getId() + " " + main.isDaemon() + " " + main.getThreadGroup().getParent());
    Thread thread = new Thread(LifeCycle::spin, "sp\u00efnner with a name longer than the kernel's limit");
    show("new", thread.getState() + " " + thread.isAlive() + " " + thread.getStackTrace().length);
    thread.start();
    Threads.await(() -> spinning);
    Thread.sleep(50);
    System.gc();
    thread.setPriority(Thread.MAX_PRIORITY);
    show("running", thread.getName() + " " + thread.getPriority() + " " + thread.getState() + " " + thread.isAlive());
    show("its stack", Stream.of(thread.getStackTrace()).map(StackTraceElement::getMethodName).toList());
    show("listed", Thread.getAllStackTraces().keySet().stream().filter(each -> !each.isDaemon()).count());
    exec("started twice", thread::start);
    stop = true;
    thread.join();
    thread.interrupt();
    show("ended",
        thread.getState() + " " + thread.isAlive() + " " + thread.getThreadGroup() + " "
            + thread.getStackTrace().length);

    InheritableThreadLocal<Integer> inherited = new InheritableThreadLocal<>();
    inherited.set(2);
    AtomicInteger sum = new AtomicInteger();
    for (int i = 0; i < 10; i++) Threads.together(50, index -> sum.addAndGet(inherited.get()));
    show("many threads", sum);

    Thread daemon = new Thread(LifeCycle::spinForever);
    daemon.setDaemon(true);
    daemon.start();
    Threads.start(() -> {
      main.join();
      System.out.println("the VM waits for this thread, and not for the daemon");
    });
  }
}
