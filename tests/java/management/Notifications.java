// Listeners hear of collections, and of pools that cross their thresholds.
// flags: -Xmx64m -XX:+UseSerialGC
// stress: 50021
import static support.Show.*;

import com.sun.management.GarbageCollectionNotificationInfo;
import java.lang.management.*;
import java.util.concurrent.*;
import javax.management.*;
import javax.management.openmbean.CompositeData;

public class Notifications {
  static Object held;

  static BlockingQueue<Notification> listenTo(Object bean, NotificationFilter filter) {
    BlockingQueue<Notification> heard = new LinkedBlockingQueue<>();
    ((NotificationEmitter) bean).addNotificationListener((news, handback) -> heard.add(news), filter, null);
    return heard;
  }

  static MemoryPoolMXBean pool(String name) {
    return ManagementFactory.getMemoryPoolMXBeans().stream().filter(p -> p.getName().contains(name)).findAny().get();
  }

  static void awaitCrossing(BlockingQueue<Notification> heard, long threshold) throws Exception {
    Notification news = heard.take();
    MemoryNotificationInfo info = MemoryNotificationInfo.from((CompositeData) news.getUserData());
    show(news.getType(), info.getPoolName() + " " + (info.getUsage().getUsed() >= threshold));
  }

  static GarbageCollectionNotificationInfo infoOf(Notification news) {
    return GarbageCollectionNotificationInfo.from((CompositeData) news.getUserData());
  }

  public static void main(String[] args) throws Exception {
    GarbageCollectorMXBean full = ManagementFactory.getGarbageCollectorMXBeans().get(1);
    var collections = listenTo(full, news -> infoOf(news).getGcCause().equals("System.gc()"));
    held = new byte[8 << 20];
    System.gc();
    held = null;
    System.gc();
    collections.take();
    var last = infoOf(collections.take());
    MemoryPoolMXBean old = pool(" Gen");
    long before = last.getGcInfo().getMemoryUsageBeforeGc().get(old.getName()).getUsed();
    long after = last.getGcInfo().getMemoryUsageAfterGc().get(old.getName()).getUsed();
    show(last.getGcName(), last.getGcAction() + ", freed " + (before - after > 7 << 20));

    for (String name : new String[] {"Eden", " Gen", "Metaspace"}) {
      show(name, pool(name).isUsageThresholdSupported() + " " + pool(name).isCollectionUsageThresholdSupported());
    }
    var crossings = listenTo(ManagementFactory.getMemoryMXBean(), null);
    old.setUsageThreshold(12 << 20);
    show("exceeded", old.isUsageThresholdExceeded());
    held = new byte[14 << 20];
    System.gc();
    awaitCrossing(crossings, 12 << 20);
    show("count", old.getUsageThresholdCount());
    MemoryPoolMXBean metaspace = pool("Metaspace");
    long threshold = metaspace.getUsage().getUsed() + 1;
    metaspace.setUsageThreshold(threshold);
    ManagementFactory.getPlatformMBeanServer();
    System.gc();
    awaitCrossing(crossings, threshold);
    old.setCollectionUsageThreshold(12 << 20);
    System.gc();
    awaitCrossing(crossings, 12 << 20);
  }
}
