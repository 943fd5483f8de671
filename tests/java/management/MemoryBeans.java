// The platform MBean server starts, and monitoring finds pools, collectors and options by name.
// modes: bytecode template compiled mixed stress
// flags: -Xmx64m -XX:+UseSerialGC
// stress: 50021
import static support.Show.*;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.util.List;
import javax.management.*;

public class MemoryBeans {
  static Object held;

  static boolean isOrdered(MemoryUsage usage) {
    return usage.getUsed() <= usage.getCommitted() && (usage.getMax() < 0 || usage.getCommitted() <= usage.getMax());
  }

  public static void main(String[] args) throws Exception {
    List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans();
    for (String name : List.of("Eden", "Survivor", " Gen", "Metaspace")) {
      MemoryPoolMXBean pool = pools.stream().filter(p -> p.getName().contains(name)).findAny().get();
      show(name, pool.getType() + " " + isOrdered(pool.getUsage()) + " " + isOrdered(pool.getPeakUsage()));
    }

    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    memory.gc();
    long before = memory.getHeapMemoryUsage().getUsed();
    held = new byte[10 << 20];
    memory.gc();
    show("megabytes held", Math.round((memory.getHeapMemoryUsage().getUsed() - before) / (5.0 * (1 << 20))) * 5);
    show("outside the heap", memory.getNonHeapMemoryUsage().getUsed() > 0);
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      long count = collector.getCollectionCount();
      show(collector.getName(), collector.getMemoryPoolNames().length + " pools");
      if (collector.getName().equals("MarkSweepCompact")) {
        var last = ((com.sun.management.GarbageCollectorMXBean) collector).getLastGcInfo();
        show("last collection", count >= 2 && last.getId() >= count && last.getDuration() >= 0);
      }
    }

    var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    for (String name :
        List.of("UseCompressedOops", "ObjectAlignmentInBytes", "MaxHeapSize", "MaxRAMPercentage", "No")) {
      eval(name, () -> diagnostics.getVMOption(name).getValue());
    }

    MBeanServer server = ManagementFactory.getPlatformMBeanServer();
    show("pid",
        server.getAttribute(new ObjectName("java.lang:type=Runtime"), "Pid").equals(ProcessHandle.current().pid()));
    show("classes", (int) server.getAttribute(new ObjectName("java.lang:type=ClassLoading"), "LoadedClassCount") > 400);
  }
}
