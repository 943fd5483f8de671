"""Each collector under a real program, and the generational rules as the management beans show them."""

import re

from tests.scenarios import Sandbox

# Each flag with the names of its collectors and pools, and what only its log has.
COLLECTORS = {
    "UseSerialGC": ("Copy, Eden Space, MarkSweepCompact, Tenured Gen", "Pause Full"),
    "UseParNewGC": ("MarkSweepCompact, Par Eden Space, ParNew, Tenured Gen", "Pause Full"),
    "UseParallelGC": ("PS Eden Space, PS MarkSweep, PS Old Gen, PS Scavenge", "Pause Full"),
    "UseConcMarkSweepGC": ("CMS Old Gen, ConcurrentMarkSweep, Par Eden Space, ParNew", "Concurrent Sweep"),
    "UseG1GC": ("G1 Eden Space, G1 Old Gen, G1 Old Generation, G1 Young Generation", "Pause Young (Mixed)"),
}

# Threads replace random entries of a table, and move others about, until the old generation has turned over.
CHURN = """
    import java.lang.management.*;
    import java.lang.ref.WeakReference;
    import java.util.*;
    import java.util.stream.*;

    class Churn {
      record Entry(int key, int[] values, WeakReference<int[]> weak) {}

      static Entry make(int key) {
        int[] values = new int[40 + key % 50];
        values[key % 40] = key;
        return new Entry(key, values, key % 64 == 0 ? new WeakReference<>(values) : null);
      }

      static void churn(int seed) {
        Random random = new Random(seed);
        Entry[] table = IntStream.range(0, 10_000).mapToObj(Churn::make).toArray(Entry[]::new);
        for (int step = 0; step < 300_000; step++) {
          int from = random.nextInt(table.length), to = random.nextInt(table.length);
          Entry entry = table[from];
          if (entry.values[entry.key % 40] != entry.key) throw new Error("lost " + entry.key);
          if (entry.weak != null && entry.weak.get() != entry.values) throw new Error("cleared " + entry.key);
          table[from] = make(step);
          table[to] = entry;
          if (step % 4000 == 0) java.util.concurrent.locks.LockSupport.parkNanos(2_000_000);
        }
      }

      public static void main(String[] args) {
        IntStream.range(0, 2).parallel().forEach(Churn::churn);
        var collectors = ManagementFactory.getGarbageCollectorMXBeans().stream().map(bean -> bean.getName());
        var pools = ManagementFactory.getMemoryPoolMXBeans().stream().map(pool -> pool.getName());
        var names = Stream.concat(collectors, pools.filter(name -> name.matches(".*(Eden|Gen).*")));
        System.out.println(names.sorted().collect(Collectors.joining(", ")));
      }
    }
"""

# Prints the pool that holds 400 KB in small arrays at first and after three young collections, and Eden's bound.
LANDING = """
    import java.lang.management.*;

    class Landing {
      static final java.util.List<MemoryPoolMXBean> pools = java.util.List.of(pool("Eden"), pool("Surv"), pool("Old"));
      static final GarbageCollectorMXBean young = ManagementFactory.getGarbageCollectorMXBeans()
          .stream().filter(b -> b.getName().equals("Copy")).findAny().get();
      static Object garbage;

      static MemoryPoolMXBean pool(String name) {
        return ManagementFactory.getMemoryPoolMXBeans()
            .stream().filter(p -> p.getName().contains(name)).findAny().get();
      }

      static long used(int pool) { return pools.get(pool).getUsage().getUsed(); }

      public static void main(String[] args) {
        young.getCollectionCount();
        used(0);
        System.gc();
        long old = used(2);
        byte[][] held = new byte[20][20_000];
        for (int round = 0; round < 4; round++) {
          System.out.print(used(2) - old >= 400_000 ? "old " : used(1) >= 400_000 ? "survivor " : "eden ");
          for (long count = young.getCollectionCount(); young.getCollectionCount() == count;) garbage = new byte[900];
        }
        System.out.println(held.length * pools.get(0).getUsage().getMax() / 20 >> 20);
      }
    }
"""


def test_each_collector(box: Sandbox) -> None:
    box.compile(".", {"Churn": CHURN})
    for flag, (names, event) in COLLECTORS.items():
        log = box.output("java", f"-XX:+{flag}", "-Xmx48m", "-Xmn2m", "-verbose:gc", "Churn")
        assert names in log.splitlines() and event in log, (flag, log[-2000:])
        others = {other for _, other in COLLECTORS.values()} - {event, "Pause Full"}
        assert not any(other in log for other in others), (flag, log[-2000:])


def test_tenuring_rules(box: Sandbox) -> None:
    box.compile(".", {"Landing": LANDING})
    for flags, expected in {
        "-Xmn20m": "eden survivor survivor survivor 16",
        "-Xmn20m -XX:MaxTenuringThreshold=2": "eden survivor survivor old 16",
        "-Xmn20m -XX:MaxTenuringThreshold=0": "eden old old old 16",
        "-Xmn20m -XX:SurvivorRatio=38": "eden survivor old old 19",
        "-Xmn20m -XX:PretenureSizeThreshold=10k": "old old old old 16",
        "-Xms80m -XX:NewRatio=7": "eden survivor survivor survivor 8",
    }.items():
        assert box.output("java", "-Xmx80m", *flags.split(), "Landing").strip() == expected, flags


def test_explicit_collections(box: Sandbox) -> None:
    source = """
        class Request {
          public static void main(String[] args) {
            var weak = new java.lang.ref.WeakReference<>(new byte[100]);
            Object held = weak.get();
            System.gc();
            java.lang.ref.Reference.reachabilityFence(held);
            held = null;
            System.gc();
            System.out.println(weak.get() == null ? "cleared" : "kept");
          }
        }
    """
    box.compile(".", {"Request": source})
    log = box.output("java", "-verbose:gc", "-XX:+DisableExplicitGC", "Request")
    assert log.endswith("] Using G1\nkept\n"), log
    log = box.output("java", "-verbose:gc", "-XX:+UseG1GC", "-XX:+ExplicitGCInvokesConcurrent", "Request")
    assert log.count("Pause Remark") == 2 and "Pause Full" not in log and "cleared\n" in log, log


def test_concurrent_markings_unload_classes_and_strings(box: Sandbox) -> None:
    plugin = """
        public class Plugin implements java.util.function.IntSupplier {
          static final int[] values = new int[5000];
          public int getAsInt() { return java.util.stream.IntStream.range(0, 50).map(i -> ++values[i]).sum(); }
        }
    """
    source = """
        import java.lang.ref.WeakReference;
        import java.net.*;
        import java.util.*;
        import java.util.function.IntSupplier;

        class Redeploy {
          public static void main(String[] args) throws Exception {
            URL[] path = {new java.io.File("plugin").toURI().toURL()};
            List<WeakReference<Object>> watched = new ArrayList<>();
            IntSupplier[] running = new IntSupplier[100];
            for (int i = 0; i < 1500; i++) {
              if (i >= 100 && running[i % 100].getAsInt() != 100) throw new Error("round " + i);
              var loader = new URLClassLoader(path);
              running[i % 100] = (IntSupplier) loader.loadClass("Plugin").getConstructor().newInstance();
              running[i % 100].getAsInt();
              watched.add(new WeakReference<>(loader));
              watched.add(new WeakReference<>(("text " + i).intern()));
            }
            System.gc();
            System.out.println(watched.stream().filter(weak -> weak.get() != null).count() + " of " + running.length);
          }
        }
    """
    box.compile("plugin", {"Plugin": plugin})
    box.compile(".", {"Redeploy": source})
    flags = ["-Xmn1m", "-XX:InitiatingHeapOccupancyPercent=0", "-XX:+ExplicitGCInvokesConcurrent", "-verbose:gc"]
    for flag in ("UseConcMarkSweepGC", "UseG1GC"):
        # A compilation that is under way keeps its class's loader.
        log = box.output("java", f"-XX:+{flag}", "-Xbatch", "-Xmx100m", *flags, "Redeploy")
        assert "100 of 100" in log.splitlines() and "Pause Full" not in log, (flag, log[-2000:])
        assert log.count("Pause Remark") > 1, (flag, log[-2000:])


def test_a_list_of_ten_million_nodes(box: Sandbox) -> None:
    source = """
        class Chain {
          Chain next;

          public static void main(String[] args) {
            Chain head = null;
            for (int i = 0; i < 10_000_000; i++) {
              Chain node = new Chain();
              node.next = head;
              head = node;
            }
            System.gc();
            int length = 0;
            for (; head != null; head = head.next) length++;
            System.out.println(length);
          }
        }
    """
    box.compile(".", {"Chain": source})
    for flags in (["-XX:+UseParallelGC"], ["-XX:+ExplicitGCInvokesConcurrent"]):
        assert box.output("java", "-Xmx256m", *flags, "Chain") == "10000000\n", flags


def test_collectors_that_are_absent_or_conflict(box: Sandbox) -> None:
    for flag in ("UseZGC", "UseShenandoahGC"):
        outcome = box.tool("java", f"-XX:+{flag}", "--version")
        assert outcome.status == 0 and f"-XX:+{flag} selects the default collector" in outcome.stderr, outcome
    outcome = box.tool("java", "-XX:+UseSerialGC", "-XX:+UseG1GC", "--version")
    assert outcome.status == 1 and re.search("Multiple .* UseSerialGC and UseG1GC", outcome.stderr), outcome
