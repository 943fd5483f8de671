"""What the tests of the warm cache share: a cache that lasts between runs, and a program that fills it."""

import contextlib
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from tests.scenarios import TIMEOUT, Sandbox
from tools import system

# With "wait" it stops halfway until its input ends, and loads and compiles more afterwards.
WORK = """
    import java.util.*;
    public class Work {
      interface Step { int apply(int value); }
      static class Early implements Step { public int apply(int value) { return value * 31 + 7; } }
      static class Late implements Step { public int apply(int value) { return value ^ value >>> 3 ^ 5; } }
      static int repeat(Step step) {
        int value = 1;
        for (int i = 0; i < 600_000; i++) value = step.apply(value) + i;
        return value;
      }
      public static void main(String[] args) throws Exception {
        int early = repeat(new Early());
        if (Arrays.asList(args).contains("wait")) {
          System.err.println("waiting");
          System.in.read();
        }
        System.out.println(early + repeat(new Late()));
        if (Arrays.asList(args).contains("exit")) System.exit(0);
      }
    }
"""
WORK_CLASSES = 4
REUSED = "Verified classes: reused"
OPTIMIZED = "Compiled methods: reused, of which optimised"
UNKNOWN = "Verified classes: not reused: the class is new"


class Cache:
    """The default cache of a user whose XDG_CACHE_HOME is in the sandbox."""

    def __init__(self, box: Sandbox, name: str = "xdg") -> None:
        self.box = box
        self.environment = {"XDG_CACHE_HOME": str(box.folder / name)}
        self.path = box.folder / name / "carafe"

    def run(self, *arguments: str, env: dict[str, str] | None = None) -> system.Outcome:
        return self.box.tool("java", "-Xbatch", *arguments, env=self.environment | (env or {}))

    def run_as_cold(self, *arguments: str) -> system.Outcome:
        """A run that must be just like one without the cache."""
        actual = self.run(*arguments)
        expected = self.run("-XX:-WarmCache", *arguments)
        assert actual == expected, f"$ java {system.quote(arguments)}\nwarm: {actual}\ncold: {expected}"
        return actual

    @contextlib.contextmanager
    def start(self, tool: str, *arguments: str) -> Iterator["subprocess.Popen[str]"]:
        environment = system.child_environment(self.box.subject.environment | self.environment)
        command = [str(self.box.subject.home / "bin" / tool), *arguments]
        pipe = subprocess.PIPE
        with subprocess.Popen(
            command, cwd=self.box.folder, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, text=True
        ) as process:
            try:
                yield process
            finally:
                process.kill()

    def command(self, *arguments: str) -> system.Outcome:
        return self.box.run(self.box.subject.home / "bin/carafe", "cache", *arguments, env=self.environment)

    def count(self, start: str) -> int:
        """The sum of the last run's counters whose "subject: outcome" starts so."""
        explained = self.command("explain")
        assert explained.status == 0, explained
        total, subject = 0, ""
        for line in explained.stdout.splitlines():
            if not line.startswith(" "):
                subject = line
            elif (row := re.fullmatch(r" *(\d+)  (.*)", line)) and f"{subject}: {row[2]}".startswith(start):
                total += int(row[1])
        return total

    def packs(self) -> list[Path]:
        return sorted(self.path.glob("*/*.pack"))

    def files(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in sorted(self.path.rglob("*")) if path.is_file()}


class WorkCache(Cache):
    """With the program Work compiled."""

    def __init__(self, box: Sandbox) -> None:
        super().__init__(box)
        box.compile("classes", {"Work": WORK})
        self.expected = self.run("-XX:-WarmCache", "-cp", "classes", "Work")
        assert self.expected.status == 0 and self.expected.stdout, self.expected

    def work(self, *flags: str, env: dict[str, str] | None = None) -> None:
        outcome = self.run(*flags, "-cp", "classes", "Work", env=env)
        assert outcome == self.expected, outcome

    def check_recovers(self) -> None:
        self.work()
        self.work()
        assert self.count(REUSED) == WORK_CLASSES, self.command("explain")

    @contextlib.contextmanager
    def paused_work(self) -> Iterator["subprocess.Popen[str]"]:
        with self.start("java", "-Xbatch", "-cp", "classes", "Work", "wait") as process:
            assert process.stderr and process.stderr.readline() == "waiting\n"
            yield process

    def finish(self, process: "subprocess.Popen[str]") -> None:
        streams = process.communicate(timeout=TIMEOUT)
        assert (process.returncode, *streams) == (0, self.expected.stdout, ""), (process.returncode, streams)
