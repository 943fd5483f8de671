// The VM's properties and management beans answer as monitoring libraries expect.
// modes: bytecode template compiled mixed stress
// stress: 1009
import static support.Show.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.util.*;
import support.Threads;

public class Management {
  static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans()
        .stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }

  static void memory() {
    long before = collections();
    System.gc();
    show("collections are counted", collections() > before);
    List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans();
    for (String name : List.of("Eden", "Survivor", "Gen", "Metaspace")) {
      show(name, pools.stream().filter(pool -> pool.getName().contains(name)).map(MemoryPoolMXBean::getType).toList());
    }
    // MemoryUsage refuses to be made unless used <= committed <= max.
    show("usages", pools.stream().allMatch(pool -> pool.getUsage().getUsed() >= 0 && pool.getPeakUsage() != null));
    show("heap", ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() > 0);
  }

  static void threads() throws InterruptedException {
    ThreadMXBean bean = ManagementFactory.getThreadMXBean();
    Thread blocked;
    synchronized (Management.class) {
      blocked = Threads.start(() -> {
        synchronized (Management.class) {
          show("unblocked", bean.getCurrentThreadCpuTime() > 0);
    }
  });
  Threads.awaitState(blocked, Thread.State.BLOCKED);
  ThreadInfo info = bean.getThreadInfo(blocked.getId(), 1);
  show("blocked",
      List.of(info.getThreadState(), info.getLockOwnerName(), info.getLockInfo().getClassName(),
          info.getStackTrace().length));
  show("deadlocks", bean.findDeadlockedThreads());
  show("non-daemon threads", bean.getThreadCount() - bean.getDaemonThreadCount());
}
blocked.join();
}

public static void main(String[] args) throws Exception {
  String name = System.getProperty("java.vm.name");
  show("name", name.startsWith("OpenJDK") + " " + name.endsWith("64-Bit Server VM"));
  for (String key : List.of("java.vm.specification.name", "java.vm.specification.version", "java.version",
           "sun.java.command", "sun.java.launcher", "java.class.path")) {
    show(key, System.getProperty(key));
  }
  show("compressed references", System.getProperty("java.vm.compressedOopsMode") != null);
  HotSpotDiagnosticMXBean diagnostic = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
  show("option", diagnostic.getVMOption("UseCompressedOops").getValue());
  kind("unknown option", () -> diagnostic.getVMOption("NoSuchOption"));
  RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
  show("runtime",
      List.of(runtime.getPid() == ProcessHandle.current().pid(), runtime.getUptime() > 0,
          runtime.getStartTime() <= System.currentTimeMillis()));
  show("classes", ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > 100);
  show("processors", ManagementFactory.getOperatingSystemMXBean().getAvailableProcessors());
  memory();
  threads();
  show("server",
      ManagementFactory.getPlatformMBeanServer().getAttribute(
          new javax.management.ObjectName("java.lang:type=Runtime"), "SpecVersion"));
}
}
