"""What the test and benchmark harnesses share: where things are, child processes, and cached build products."""

import argparse
import contextlib
import fcntl
import hashlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OLDEST_JDK = Path("/usr/lib/jvm/java-17-openjdk-amd64")
# The JDK under the VM that is tested; `./dev COMMAND --jdk` chooses another.
HOTSPOT = Path(os.environ.get("CARAFE_JDK", OLDEST_JDK))
RELEASE = int(re.findall(r'JAVA_VERSION="(\d+)', (HOTSPOT / "release").read_text())[0])
CORES = len(os.sched_getaffinity(0))
# The VM's warning that a run with -XX:+ForceLLVM has not tested all that it seems to have.
NOT_FORCED = re.compile(r"-XX:\+ForceLLVM leaves .*")
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]

Command = Sequence[str | Path]


class CheckError(Exception):
    """Something did not do what it should; the message says what."""


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str

    def __str__(self) -> str:
        killed = f" ({signal.strsignal(-self.status)})" if self.status < 0 else ""
        return f"exit status {self.status}{killed}\n[stdout]\n{self.stdout}[stderr]\n{self.stderr}"


def child_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """The same for every user, so that variables such as JAVA_TOOL_OPTIONS or CLASSPATH cannot change a result."""
    plain = {"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8", "HOME": str(Path.home())}
    # No warm cache can be made there, so a child VM neither uses the user's nor depends on an earlier run.
    return {**plain, "XDG_CACHE_HOME": os.devnull, **(extra or {})}


def quote(command: Command) -> str:
    return shlex.join(map(str, command))


def run(command: Command, cwd: Path = ROOT, timeout: float = 300, env: Mapping[str, str] | None = None) -> Outcome:
    """Runs a command to its end. A timeout kills it with all its children and raises CheckError.

    Its warm cache is empty unless `env` names one.
    """
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache,
        subprocess.Popen(
            command,
            cwd=cwd,
            env=child_environment({"XDG_CACHE_HOME": cache, **(env or {})}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            process_group=0,
        ) as process,
    ):
        try:
            streams = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            kill_group(process.pid)
            tail = b"".join(process.communicate())[-2000:].decode(errors="replace")
            raise CheckError(f"no end after {timeout:g} s: {quote(command)}\n{tail}") from None
        except KeyboardInterrupt:
            kill_group(process.pid)
            raise
    return Outcome(process.returncode, *(stream.decode(errors="backslashreplace") for stream in streams))


def kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


def run_checked(command: Command, cwd: Path = ROOT) -> str:
    outcome = run(command, cwd)
    if outcome.status != 0:
        raise CheckError(f"{quote(command)}\n{outcome}")
    return outcome.stdout


def javac(*arguments: str | Path, cwd: Path = ROOT, jdk: Path = HOTSPOT) -> None:
    """Compiles with HotSpot, so that preparing a program never depends on the VM under test."""
    quick = [f"-J{flag}" for flag in QUICK_START]
    run_checked([jdk / "bin/javac", *quick, "-encoding", "UTF-8", *arguments], cwd)


def compile_c(*arguments: str | Path) -> None:
    includes = [f"-I{HOTSPOT}/include", f"-I{HOTSPOT}/include/linux"]
    run_checked(["clang-22", "-O1", "-g", "-Wall", "-Werror", "-fPIC", "-pthread", *includes, *arguments])


def empty_folder(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached_folder(folder: Path, inputs: Iterable[Path], make: Callable[[Path], object], jdk: Path = HOTSPOT) -> Path:
    """Has `make` fill the folder, unless it already did so for the same inputs and the same JDK."""
    digest = hashlib.sha256()
    for path in sorted([*inputs, jdk / "release"]):
        digest.update(os.fsencode(path) + hashlib.sha256(path.read_bytes()).digest())
    stamp = folder / ".inputs"
    with locked(folder.with_name(folder.name + ".lock")):
        if not stamp.exists() or stamp.read_text() != digest.hexdigest():
            make(empty_folder(folder))
            stamp.write_text(digest.hexdigest())
    return folder


def select(names: Iterable[str], patterns: Sequence[str]) -> set[str]:
    """The names of the form GROUP/NAME that a pattern matches by whole components; all, if there is no pattern."""
    known = set(names)
    chosen = set() if patterns else known
    for pattern in patterns:
        matches = {name for name in known if f"/{pattern.strip('/')}/" in f"/{name}/"}
        if not matches:
            sys.exit(f"Nothing is called {pattern}; --list shows the names")
        chosen |= matches
    return chosen


def java_home(text: str) -> Path:
    """An argparse type."""
    if not Path(text, "bin/java").is_file():
        raise argparse.ArgumentTypeError(f"{text} has no bin/java")
    return Path(text).resolve()


def positive(text: str) -> int:
    """An argparse type."""
    if int(text) <= 0:
        raise argparse.ArgumentTypeError(f"{text} is not positive")
    return int(text)


def report_totals(passed: int, failed: int) -> int:
    """Prints the closing line that .ci/run adds up, and returns the exit status."""
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1
