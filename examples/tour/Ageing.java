import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.List;

/** Keeps two megabytes of small objects alive, and looks after each collection whether they are still young. */
public class Ageing {
  static final List<GarbageCollectorMXBean> COLLECTORS = ManagementFactory.getGarbageCollectorMXBeans();
  static byte[][] kept = new byte[2048][];
  static byte[] garbage;

  static long collections() {
    return COLLECTORS.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
  }

  public static void main(String[] args) {
    MemoryPoolMXBean survivors = ManagementFactory.getMemoryPoolMXBeans()
                                     .stream()
                                     .filter(pool -> pool.getName().contains("Survivor"))
                                     .findAny()
                                     .orElseThrow();
    for (int i = 0; i < kept.length; i++) kept[i] = new byte[1024];
    for (int round = 1; round <= 4; round++) {
      for (long before = collections(); collections() == before;) garbage = new byte[50_000];
      boolean areYoung = survivors.getUsage().getUsed() >= kept.length * 1024;
      System.out.println("after collection " + round + ": " + (areYoung ? "in a survivor space" : "old"));
    }
  }
}
