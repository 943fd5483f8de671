"""A running VM for tools to look at. Its program is tests/monitoring/Watched.java."""

import contextlib
import getpass
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tests.harness import OUTPUT, TESTS
from tests.scenarios import Sandbox
from tools import system

SOURCES = TESTS / "monitoring"
PATIENCE = 30


def classes() -> Path:
    sources = [SOURCES / f"{name}.java" for name in ("Watched", "Pools", "RemoteBeans")]
    return system.cached_folder(OUTPUT / "watched", sources, lambda into: system.javac("-g", "-d", into, *sources))


def eventually(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)


class Watched:
    def __init__(self, box: Sandbox, process: "subprocess.Popen[str]") -> None:
        self.box = box
        self.process = process
        self.pid = str(process.pid)
        self.counter_file = Path(f"/tmp/hsperfdata_{getpass.getuser()}/{self.pid}")

    def do(self, line: str) -> str:
        """Gives what the program has printed since the last line."""
        assert self.process.stdin
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()
        return self.read_until("done\n")

    def read_until(self, start: str) -> str:
        assert self.process.stdout
        printed = ""
        for line in self.process.stdout:
            if line.startswith(start):
                return printed
            printed += line
        raise AssertionError(f"the program ended after: {printed}")

    def tool(self, name: str, *arguments: str) -> str:
        return self.box.output(name, *arguments, self.pid, env={"LC_ALL": "C.UTF-8"})

    def jcmd(self, *words: str) -> str:
        outcome = self.box.tool("jcmd", self.pid, *words, env={"LC_ALL": "C.UTF-8"})
        return outcome.stdout.removeprefix(f"{self.pid}:\n") + outcome.stderr


@contextlib.contextmanager
def watched(box: Sandbox, *flags: str) -> Iterator[Watched]:
    java = box.subject.home / "bin/java"
    command = [str(java), *box.subject.flags, *flags, "-cp", str(classes()), "Watched", "an argument"]
    environment = system.child_environment(box.subject.environment)
    with subprocess.Popen(
        command, cwd=box.folder, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        try:
            program = Watched(box, process)
            program.do("start")
            yield program
            if process.poll() is None:
                process.communicate(timeout=PATIENCE)
                assert process.returncode == 0, process.returncode
        finally:
            process.kill()
