"""What a process gives back under each collector, and several processes under one limit."""

import os
import re
import select
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

from tests.harness import TESTS
from tests.launcher.collectors import COLLECTORS
from tests.launcher.memory import STATUS
from tests.scenarios import TIMEOUT, Sandbox
from tools import system

# Builds as much data as it is told to, drops it unless it is told to keep it, and waits for the end of its input.
TENANT = """
    class Tenant {
      static byte[][] held;

      public static void main(String[] args) throws Exception {
        try {
          held = new byte[Integer.parseInt(args[0]) * 64][1 << 14];
          for (int i = 0; i < 4 * held.length; i++) held[i % held.length] = new byte[1 << 14];
          if (args.length == 1) held = null;
          System.out.println("done");
        } catch (OutOfMemoryError error) {
          held = null;
          System.out.println(error.getMessage());
        }
        System.in.read();
      }
    }
"""

# No two of its classes have a name or a constant in common.
DISTINCT = """
    import java.nio.charset.StandardCharsets;
    import java.util.function.ToIntFunction;

    public class Distinct extends ClassLoader {
      public static class Plugin00000000 implements ToIntFunction<String> {
        int field00000000(String text) { return text.length() + "constant00000000".length(); }
        public int applyAsInt(String text) { synchronized (this) { return field00000000(text.intern()); } }
      }

      @SuppressWarnings("unchecked")
      public static void main(String[] args) throws Exception {
        byte[] model = Distinct.class.getResourceAsStream("Distinct$Plugin00000000.class").readAllBytes();
        String text = new String(model, StandardCharsets.ISO_8859_1);
        for (int i = 1; i <= 60_000; i++) {
          String number = Integer.toString(10_000_000 + i);
          byte[] bytes = text.replace("00000000", number).getBytes(StandardCharsets.ISO_8859_1);
          Class<?> type = new Distinct().defineClass(null, bytes, 0, bytes.length);
          var plugin = (ToIntFunction<String>) type.getConstructor().newInstance();
          for (int call = 0; call < 300; call++) if (plugin.applyAsInt(number) != 24) throw new Error(number);
          if (i % 20_000 == 0) System.out.println(Status.mebibytes("RssAnon"));
        }
      }
    }
"""


def spike(box: Sandbox, flags: str) -> list[int]:
    """Mebibytes at the peak and when idle, and the microseconds of CPU that follow."""
    return [int(line.split()[-1]) for line in box.output("java", "-Xmx2g", *flags.split(), "Spike").splitlines()]


def test_a_spike_goes_back_under_each_collector(box: Sandbox) -> None:
    system.javac("-d", box.folder, TESTS.parent / "bench/memory/Spike.java")
    choices = ["", *(f"-XX:+{flag}" for flag in COLLECTORS)]
    with ThreadPoolExecutor(3) as pool:
        kept = pool.submit(spike, box, "-Xms300m")
        for flags, (peak, idle, micros) in zip(choices, pool.map(lambda each: spike(box, each), choices), strict=True):
            assert peak > 1024 and idle < 100 and micros < 3000, (flags, peak, idle, micros)
        assert 300 <= kept.result()[1] < 400, kept.result()


def test_dead_classes_leave_no_names_strings_or_code(box: Sandbox) -> None:
    box.compile(".", {"Distinct": DISTINCT, "Status": STATUS})
    first, _, last = map(int, box.output("java", "-Xbatch", "Distinct").split())
    assert last <= first + 3, (first, last)


def test_redeployment_runs_in_flat_memory(box: Sandbox) -> None:
    system.javac("-d", box.folder, TESTS.parent / "bench/Redeploy.java")
    output = box.output("java", "-Xbatch", "Redeploy")
    assert float(re.findall(r"to the last: (\S+)%", output)[0]) < 5, output


class SharedLimit:
    """Stands in for a cgroup. Each VM reads the usage from a pipe, so that it is never out of date."""

    def __init__(self, box: Sandbox, mebibytes: int) -> None:
        self.box = box
        self.limit = mebibytes << 20
        self.tenants: list[subprocess.Popen[str]] = []
        self.peak = 0

    def usage(self) -> int:
        figures = [Path(f"/proc/{tenant.pid}/statm").read_text().split() for tenant in self.tenants]
        used = sum(int(pages[1]) - int(pages[2]) for pages in figures) << 12
        self.peak = max(self.peak, used)
        return used

    def serve(self, path: Path) -> None:
        """Gives each reader a pipe of its own."""
        while path.is_fifo():
            with suppress(OSError), path.open("w") as pipe:
                os.mkfifo(path.with_name("next"))
                path.with_name("next").replace(path)
                pipe.write(f"{self.usage()}\n")

    def admit(self, *arguments: str) -> str:
        """What a new tenant says."""
        folder = self.box.write(f"cgroup{len(self.tenants)}/memory.max", f"{self.limit}").parent
        os.mkfifo(folder / "memory.current")
        threading.Thread(target=self.serve, args=[folder / "memory.current"], daemon=True).start()
        java = [str(self.box.subject.home / "bin/java"), *self.box.subject.flags, f"-XX:CgroupRoot={folder}"]
        tenant = subprocess.Popen(
            [*java, "Tenant", *arguments],
            cwd=self.box.folder,
            env=system.child_environment(self.box.subject.environment),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.tenants.append(tenant)
        assert tenant.stdout and select.select([tenant.stdout], [], [], TIMEOUT)[0], "no answer"
        return str(tenant.stdout.readline())

    def close(self) -> None:
        for tenant in self.tenants:
            tenant.kill()
            tenant.communicate()


def test_several_vms_share_one_limit(box: Sandbox) -> None:
    box.compile(".", {"Tenant": TENANT})
    with closing(SharedLimit(box, 400)) as limit:
        assert limit.admit("220") == "done\n"
        # This fits only once the first has given back its garbage.
        assert limit.admit("220", "keep") == "done\n"
        refusal = limit.admit("220")
        assert re.search(r"limit of 400 MiB.* other processes [23]\d\d", refusal), refusal
        assert limit.peak < limit.limit, limit.peak
