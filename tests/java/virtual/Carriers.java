// The thread bean shows a carrier's own frames and locks, not those of the virtual thread that it runs.
// release: 21
// modes: template mixed
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Arrays;

public class Carriers {
  static volatile boolean isMounted, isDone;

  static synchronized void spin() {
    isMounted = true;
    while (!isDone) Thread.onSpinWait();
  }

  public static void main(String[] arguments) throws Exception {
    Thread spinner = Thread.ofVirtual().name("spinner").start(Carriers::spin);
    while (!isMounted) Thread.sleep(1);
    for (ThreadInfo info : ManagementFactory.getThreadMXBean().dumpAllThreads(true, false)) {
      if (!"spinner".equals(info.getLockOwnerName()))
        continue;
      System.out.println(info.getThreadState() + " on " + info.getLockInfo().getClassName());
      System.out.println(info.getLockedMonitors().length + " monitors");
      System.out.println(Arrays.toString(info.getStackTrace()).contains("Carriers"));
    }
    isDone = true;
    spinner.join();
  }
}
