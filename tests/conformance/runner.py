"""Running prepared tests on the VM under test, each step in a process of its own."""

import concurrent.futures
import os
import platform
import re
import shutil
import signal
import time
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tests.conformance.description import MissingTestError, Run, Test, expand
from tests.conformance.preparation import prepared
from tests.conformance.processes import execute, stopping
from tests.conformance.suite import CACHE, digest
from tools.system import NOT_FORCED, CheckError, locked

TIMEOUT = 120  # Seconds for all run steps of one test, before --timeout-factor.
CRASH = "killed by signal"
PASS_STATUS = 95


class Result(NamedTuple):
    name: str
    outcome: str  # passed, failed or skipped.
    reason: str
    seconds: float
    log: Path | None


class Runner:
    def __init__(self, jdk: Path, vm_flags: Sequence[str], factor: float, oracle: "Runner | None" = None) -> None:
        self.jdk, self.vm_flags, self.factor, self.timeout = jdk, list(vm_flags), factor, TIMEOUT * factor
        self.oracle = oracle
        self.results = CACHE / "results" / f"{jdk.name}-{digest(str(jdk))[:8]}"

    def judge(self, name: str) -> Result:
        """The tests are JDK 17's, so under a later library only those count that its HotSpot passes, and crashes."""
        result = self.run(name)
        may_be_excused = result.outcome == "failed" and not result.reason.startswith(CRASH)
        if may_be_excused and self.oracle and self.oracle.run(name).outcome == "failed":
            return result._replace(outcome="skipped", reason="it fails on this release's HotSpot too")
        return result

    def run(self, name: str) -> Result:
        """Runs one test in a fresh copy of its prepared folder. The copy is kept only on failure."""
        home = self.results / re.sub(r"\.java\b", "", name).replace("#", "_")
        log, start = home.with_name(home.name + ".log"), None
        home = home.with_name(home.name + ".work")
        try:
            test = Test(name)
        except MissingTestError:
            return Result(name, "skipped", "not in this OpenJDK release", 0, None)
        with locked(self.results / "locks" / digest(name)[:20]):
            shutil.rmtree(home, ignore_errors=True)
            home.parent.mkdir(parents=True, exist_ok=True)
            log.write_text(f"{test.file}\n")
            try:
                shutil.copytree(prepared(test, log), home, symlinks=True)
                start = time.monotonic()
                if not test.runs:
                    raise CheckError("no run step")
                for run in test.runs:
                    self.step(test, run, home, log, start + self.timeout - time.monotonic())
            except (CheckError, OSError) as failure:
                with open(log, "a") as out:
                    print(f"\nFailed: {failure}", file=out)
                return Result(name, "failed", str(failure), time.monotonic() - start if start else 0, log)
            seconds = time.monotonic() - start
            shutil.rmtree(home, ignore_errors=True)
            return Result(name, "passed", "", seconds, log)

    def step(self, test: Test, run: Run, home: Path, log: Path, seconds: float) -> None:
        # Some library code looks up this machine's own name. The hosts file keeps that away from DNS.
        (home / "hosts").write_text(f"127.0.0.1 localhost {platform.node()}\n")
        (home / "tmp").mkdir(exist_ok=True)
        assertions = ["-ea", "-esa"] * test.name.startswith("jdk/")  # As OpenJDK's own test runs do.
        vm_flags = [*assertions, f"-Djdk.net.hosts.file={home}/hosts", *self.vm_flags]
        properties = test.properties(home, self.jdk, vm_flags, self.factor)
        properties.update({"java.io.tmpdir": home / "tmp", "user.home": home / "tmp"})
        flags, class_path = expand(run.flags, properties), test.class_path(home)
        for index, flag in enumerate(flags):
            if flag in ("-cp", "-classpath", "--class-path"):
                flags[index + 1] += os.pathsep + class_path
        if not any(re.match(r"-(Xm[sx]|m[sx])\d", flag) for flag in vm_flags + flags):
            flags.insert(0, "-Xmx1g")
        environment: dict[str, object] = {"CLASSPATH": class_path}
        if any((home / "native").iterdir()):
            flags.insert(0, f"-Djava.library.path={home}/native")
            environment["LD_LIBRARY_PATH"] = home / "native"
        framework = {"testng": ["conformance.WithTestNG"], "junit": ["conformance.WithJUnit"]}.get(run.kind, [])
        receipt = home / "passed"
        receipt.unlink(missing_ok=True)
        status = execute(
            [
                self.jdk / "bin/java",
                *(f"-D{key}={value}" for key, value in properties.items()),
                *test.module_flags(running=True),
                *vm_flags,
                *flags,
                "conformance.Launch",
                receipt,
                *framework,
                run.main,
                *expand(run.args, properties),
            ],
            home / "scratch",
            environment,
            log,
            seconds,
        )
        if status < 0:
            raise CheckError(f"{CRASH} {-status}")
        if status != PASS_STATUS or not receipt.exists():
            raise CheckError(f"exit status {status}" + " before the test finished" * (status in (0, PASS_STATUS)))
        if unforced := NOT_FORCED.search(log.read_text(errors="replace")):
            raise CheckError(unforced[0])

    def run_all(self, names: Iterable[str], jobs: int) -> Generator[Result, None, None]:
        """Yields results as they come. Ending early stops the tests still running."""
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        with concurrent.futures.ThreadPoolExecutor(jobs) as pool:
            try:
                for future in concurrent.futures.as_completed([pool.submit(self.judge, name) for name in names]):
                    yield future.result()
            finally:
                stopping.set()
                pool.shutdown(cancel_futures=True)
                stopping.clear()
