import io.micrometer.core.instrument.*;
import io.micrometer.core.instrument.binder.jvm.*;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.concurrent.TimeUnit;

/** Allocates 400 MiB, keeps 20 and collects, and prints what Micrometer then measures. */
public class Metrics {
  static Object sink;

  static double sum(MeterRegistry registry, String name, String... tags) {
    return registry.find(name)
        .tags(tags)
        .meters()
        .stream()
        .mapToDouble(m -> m.measure().iterator().next().getValue())
        .sum();
  }

  public static void main(String[] args) throws Exception {
    MeterRegistry registry = new SimpleMeterRegistry();
    new JvmMemoryMetrics().bindTo(registry);
    new JvmGcMetrics().bindTo(registry);
    new JvmThreadMetrics().bindTo(registry);
    new ClassLoaderMetrics().bindTo(registry);
    byte[][] kept = new byte[20 << 10][1016];
    for (int i = 0; i < 380 << 10; i++) sink = new byte[1016];
    System.gc();
    while (sum(registry, "jvm.gc.pause", "cause", "System.gc()") == 0) Thread.sleep(10);
    Thread.sleep(100);
    for (String name : "jvm.memory.used jvm.memory.committed".split(" ")) {
      System.out.println(name + " " + sum(registry, name, "area", "heap") / (1 << 20));
    }
    for (String name : "jvm.gc.memory.allocated jvm.gc.live.data.size jvm.gc.max.data.size".split(" ")) {
      System.out.println(name + " " + sum(registry, name) / (1 << 20));
    }
    for (String name : "jvm.threads.live jvm.threads.daemon jvm.threads.states jvm.classes.loaded".split(" ")) {
      System.out.println(name + " " + sum(registry, name));
    }
    System.out.println("minor " + sum(registry, "jvm.gc.pause", "action", "end of minor GC"));
    System.out.println("paused "
        + registry.find("jvm.gc.pause").timers().stream().mapToDouble(t -> t.totalTime(TimeUnit.SECONDS)).sum());
    System.out.println("threads " + Thread.getAllStackTraces().size());
    sink = kept;
  }
}
