"""The memory of the whole process: what it gives back, and how it keeps to a limit."""

import re

from tests.scenarios import Sandbox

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
