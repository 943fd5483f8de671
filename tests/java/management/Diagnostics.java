// The diagnostic beans run commands, change options and dump the heap, and the thread bean times waits.
// stress: 50021
import static support.Show.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.*;
import java.nio.file.*;
import javax.management.*;
import support.Threads;

public class Diagnostics {
  static void commands() throws Exception {
    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    ObjectName name = new ObjectName("com.sun.management:type=DiagnosticCommand");
    Object[] options = {new String[] {"-l"}};
    String[] signature = {String[].class.getName()};
    show("threads", server.invoke(name, "threadPrint", options, signature).toString().contains("Diagnostics.commands"));
    for (MBeanOperationInfo operation : server.getMBeanInfo(name).getOperations()) {
      if (operation.getName().matches("gcHeapDump|gcClassHistogram"))
        show(operation.getName(), operation.getReturnType());
    }
  }

  static void options(HotSpotDiagnosticMXBean bean) {
    bean.setVMOption("HeapDumpPath", "elsewhere");
    bean.setVMOption("PrintConcurrentLocks", "true");
    bean.setVMOption("HeapDumpGzipLevel", "3");
    for (String name : new String[] {"HeapDumpPath", "PrintConcurrentLocks", "HeapDumpGzipLevel"}) {
      show(name, bean.getVMOption(name));
    }
    show(
        "listed", bean.getDiagnosticOptions().stream().anyMatch(o -> o.getName().equals("HeapDumpOnOutOfMemoryError")));
    eval("fixed", () -> {
      bean.setVMOption("MaxHeapSize", "1");
      return "set";
    });
  }

  static void dump(HotSpotDiagnosticMXBean bean) throws Exception {
    bean.dumpHeap("heap.hprof", true);
    Path file = Path.of("heap.hprof");
    show("dump", new String(Files.newInputStream(file).readNBytes(18)));
    try {
      bean.dumpHeap("heap.hprof", false);
    } catch (IOException refusal) {
      show("again", refusal.getMessage().contains("File exists"));
    }
    Files.delete(file);
  }

  static void contention(ThreadMXBean bean) throws Exception {
    long own = Thread.currentThread().getId();
    show("unmeasured", bean.getThreadInfo(own).getWaitedTime());
    bean.setThreadContentionMonitoringEnabled(true);
    synchronized (Diagnostics.class) {
      Thread blocked = Threads.start(() -> {synchronized (Diagnostics.class){}});
      Threads.await(() -> blocked.getState() == Thread.State.BLOCKED);
      Thread.sleep(30);
      show("blocked", bean.getThreadInfo(blocked.getId()).getBlockedTime() >= 25);
    }
    show("waited", bean.getThreadInfo(own).getWaitedTime() >= 25);
  }

  public static void main(String[] args) throws Exception {
    HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    commands();
    dump(bean);
    options(bean);
    contention(ManagementFactory.getThreadMXBean());
  }
}
