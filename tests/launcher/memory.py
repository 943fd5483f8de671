"""The memory of the whole process: what it gives back, and how it keeps to a limit."""

import re

from tests.scenarios import Sandbox
from tools import system

STATUS = """
    import java.nio.file.*;

    class Status {
      static long mebibytes(String name) throws Exception {
        String text = Files.readString(Path.of("/proc/self/status"));
        return Long.parseLong(text.split(name + ":")[1].trim().split(" ")[0]) / 1024;
      }

      static long collectorThreads() throws Exception {
        long count = 0;
        for (Path task : Files.newDirectoryStream(Path.of("/proc/self/task"))) {
          if (Files.readString(task.resolve("comm")).startsWith("GC ")) count++;
        }
        return count;
      }
    }
"""

SPIKE = """
    class Spike {
      static Object held;

      public static void main(String[] args) throws Exception {
        for (int i = 0; i < 100_000; i++) held = new byte[1000];
        System.out.println(Status.collectorThreads());
        held = new long[200_000][125];
        System.out.println(Status.mebibytes("VmRSS") > 200);
        held = null;
        for (int wait = 0; wait < 40 && Status.mebibytes("VmRSS") >= 60; wait++) Thread.sleep(1000);
        System.out.println(Status.mebibytes("VmRSS") < 60);
      }
    }
"""

# Fills each kind of memory that it is given until that fails, and lets go of it before the next.
FILL = """
    import java.nio.ByteBuffer;
    import java.util.*;

    class Fill {
      public static void main(String[] kinds) throws Exception {
        System.out.println(Runtime.getRuntime().availableProcessors());
        for (String kind : kinds) {
          List<Object> held = new ArrayList<>();
          try {
            while (true) held.add(kind.equals("heap") ? new byte[1 << 14] : ByteBuffer.allocateDirect(1 << 14));
          } catch (OutOfMemoryError error) {
            int mebibytes = held.size() / 64;
            held = null;
            System.out.println(mebibytes + " " + error.getMessage());
          }
        }
        System.out.println(Status.mebibytes("VmHWM") - Status.mebibytes("RssFile"));
      }
    }
"""


def fill(box: Sandbox, *arguments: str) -> tuple[int, list[tuple[int, str]], int]:
    """The processors, each kind's mebibytes and error, and the peak RSS without pages that the kernel may drop."""
    box.compile(".", {"Fill": FILL, "Status": STATUS})
    processors, *kinds, peak = box.output("java", *arguments).splitlines()
    return int(processors), [(int(line.split()[0]), line) for line in kinds], int(peak)


def test_an_idle_program_gives_memory_back(box: Sandbox) -> None:
    box.compile(".", {"Spike": SPIKE, "Status": STATUS})
    assert box.output("java", "-Xmx1g", "Spike").split() == ["0", "true", "true"]


def test_heap_and_direct_buffers_share_max_ram(box: Sandbox) -> None:
    _, kinds, peak = fill(box, "-XX:MaxRAM=128m", "-Xmx1g", "Fill", "heap", "direct", "heap")
    assert peak < 128 and all(size > 70 for size, _ in kinds), (kinds, peak)
    assert re.search(r"Java heap space: of the memory limit of 128 MiB, the heap holds \d\d", kinds[0][1]), kinds
    assert re.search(r"bytes of direct memory: .* direct buffers \d\d", kinds[1][1]), kinds


def test_max_direct_memory_size(box: Sandbox) -> None:
    _, ((size, error),), _ = fill(box, "-XX:MaxDirectMemorySize=8m", "Fill", "direct")
    assert size in (7, 8) and "direct buffer memory" in error, error


def test_cgroup_with_page_cache_and_a_cpu_quota(box: Sandbox) -> None:
    for name, text in {
        "memory.max": f"{128 << 20}",
        "memory.current": f"{128 << 20}",
        "memory.stat": f"anon 0\ninactive_file {64 << 20}\nactive_file {64 << 20}\n",
        "cpu.max": "50000 100000",
    }.items():
        box.write(f"cgroup/{name}", text)
    processors, ((size, _),), peak = fill(box, "-XX:CgroupRoot=cgroup", "Fill", "heap")
    assert processors == 1 and size > 70 and peak < 128, (processors, size, peak)


def test_cgroup_that_other_processes_have_filled(box: Sandbox) -> None:
    box.write("cgroup/memory/memory.limit_in_bytes", f"{256 << 20}")
    box.write("cgroup/memory/memory.usage_in_bytes", f"{250 << 20}")
    _, ((size, error),), _ = fill(box, "-XX:CgroupRoot=cgroup", "Fill", "heap")
    assert size < 16 and re.search(r"other processes 2\d\d", error), error


def test_sizes_of_common_objects(box: Sandbox) -> None:
    source = """
        import java.lang.management.ManagementFactory;
        import java.util.function.IntFunction;

        class Sizes {
          static long bytesEach(IntFunction<Object> make) {
            var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
            Object[] held = new Object[100_000];
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < held.length; i++) held[i] = make.apply(1_000_000_000 + i);
            return (threads.getCurrentThreadAllocatedBytes() - before) / held.length;
          }

          public static void main(String[] args) {
            System.out.println(bytesEach(Integer::valueOf) + " " + bytesEach(Integer::toString));
          }
        }
    """
    box.compile(".", {"Sizes": source})
    assert box.output("java", "Sizes") == "8 40\n"


def test_the_default_bound_is_constant_and_no_less_than_hotspots(box: Sandbox) -> None:
    source = """
        class Bound {
          static Object held;

          public static void main(String[] args) {
            long bound = Runtime.getRuntime().maxMemory();
            held = new long[10_000][125];
            long filled = Runtime.getRuntime().maxMemory();
            held = null;
            System.gc();
            System.out.println(bound + " " + filled + " " + Runtime.getRuntime().maxMemory());
          }
        }
    """
    box.compile(".", {"Bound": source})
    for flags in ([], ["-XX:MaxRAM=100m"], ["-XX:MaxRAM=2g", "-XX:MaxRAMPercentage=60"]):
        (own,) = set(map(int, box.output("java", *flags, "Bound").split()))
        peer = box.run(system.HOTSPOT / "bin/java", *flags, "Bound").stdout.split()[0]
        assert own >= int(peer), (flags, own, peer)


def test_running_out_of_threads(box: Sandbox) -> None:
    source = """
        import java.util.*;
        import java.util.concurrent.Semaphore;

        class Crowd {
          public static void main(String[] args) throws Exception {
            var gate = new Semaphore(0);
            List<Thread> threads = new ArrayList<>();
            for (int round = 0; round < 2; round++) {
              try {
                while (true) {
                  var thread = new Thread(null, gate::acquireUninterruptibly, "waiter", Long.parseLong(args[0]));
                  thread.start();
                  threads.add(thread);
                }
              } catch (OutOfMemoryError error) {
                gate.release(threads.size());
                for (Thread thread : threads) thread.join();
                System.out.println((threads.size() > 2) + " " + error.getMessage());
                threads.clear();
              }
            }
          }
        }
    """
    box.compile(".", {"Crowd": source})
    java = box.subject.home / "bin/java"
    outcome = box.run("prlimit", f"--as={64 << 30}", java, "-Xmx32m", "Crowd", f"{1 << 30}")
    assert outcome.stdout.count("true unable to create native thread") == 2, outcome
    output = box.output("java", "-XX:MaxRAM=48m", "Crowd", "0")
    assert len(re.findall(r"true .* the stacks of \d{3,} threads", output)) == 2, output
