import java.lang.management.*;
import java.util.Comparator;

/** Prints the pools' names, and any usage that is out of order while the heap fills and empties. */
public class Pools {
  static void check(MemoryPoolMXBean pool, MemoryUsage usage) {
    if (usage.getUsed() > usage.getCommitted() || (usage.getMax() >= 0 && usage.getCommitted() > usage.getMax())) {
      System.out.println(pool.getName() + " " + usage);
    }
  }

  public static void main(String[] args) {
    Object[] ring = new Object[2000];
    for (int i = 0; i < 40_000; i++) {
      ring[i % ring.length] = new byte[i % 1000 == 0 ? 2 << 20 : 6000];
      if (i % 100 != 0)
        continue;
      for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
        check(pool, pool.getUsage());
        check(pool, pool.getPeakUsage());
        if (pool.getType() == MemoryType.HEAP)
          check(pool, pool.getCollectionUsage());
      }
    }
    ManagementFactory.getMemoryPoolMXBeans()
        .stream()
        .map(MemoryPoolMXBean::getName)
        .sorted(Comparator.comparing(name -> name.replaceAll("^(G1|PS) ", "")))
        .forEach(System.out::println);
  }
}
