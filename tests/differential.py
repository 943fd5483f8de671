"""The programs in tests/java/AREA/, whose output and exit status must equal HotSpot's in every mode.

docs/testing.md lists the settings that a test may name in its opening comment.
"""

import dataclasses
import difflib
import json
import re
import shlex
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tests.harness import OUTPUT, TESTS, Case, Subject
from tools import system
from tools.system import CheckError, Outcome

MODES = {
    "bytecode": ["-XX:+UseBytecodeInterpreter"],
    "template": ["-Xint"],
    "compiled": ["-Xcomp"],
    "mixed": [],
    "warm": ["-Xbatch", "-XX:WarmCacheDir=../warm-cache"],
    "stress": ["-XX:GCStressInterval={stress}", "-XX:+VerifyHeap"],
    "wide": ["-Xbatch", "-XX:HeapStartOffset=32g"],
}
DEFAULTS = {
    "flags": "",
    "javac": "",
    "modes": " ".join(MODES),
    "preview": "0",
    "release": "17",
    "stress": "101",
    "status": "0",
    "timeout": "60",
    "until": "99",
}
# The first run is cold. The third is the first to find generated classes, which are stored once they recur.
WARM_RUNS = 3
# Carafe keeps the message and trace of an exception from hot code, which HotSpot does only on request.
ORACLE_FLAGS = [*system.QUICK_START, "-XX:-OmitStackTraceInFastThrow"]
# A test that names one keeps it, whichever the other flags choose.
COLLECTOR = re.compile(r"-XX:\+Use(Serial|Parallel|ParallelOld|ParNew|ConcMarkSweep|G1|Z|Shenandoah|Epsilon)GC")
# JDK 25 no longer has this package, so a test gets 17's on its class path.
ASSEMBLER = "jdk/internal/org/objectweb/asm"


def extract_assembler(folder: Path) -> None:
    jdk = system.OLDEST_JDK
    only = f"--include=regex:/java.base/{ASSEMBLER}/.*"
    system.run_checked([jdk / "bin/jimage", "extract", only, f"--dir={folder}", jdk / "lib/modules"])


def read_settings(source: str) -> dict[str, str]:
    """The `// key: value` lines of the opening comment, over the defaults. A repeated key adds to its value."""
    named: dict[str, str] = {}
    for line in source.splitlines():
        if not line.startswith("//"):
            break
        if setting := re.fullmatch(r"// ([a-z]+): (.*)", line):
            key, value = setting.groups()
            if key not in DEFAULTS:
                raise CheckError(f"unknown setting '{key}'; there are {', '.join(DEFAULTS)}")
            named[key] = f"{named.get(key, '')} {value}".strip()
    if unknown := set(named.get("modes", "").split()) - set(MODES):
        raise CheckError(f"unknown mode '{unknown.pop()}'; there are {', '.join(MODES)}")
    return DEFAULTS | named


def difference(expected: Outcome, actual: Outcome) -> str:
    lines = difflib.unified_diff(str(expected).split("\n"), str(actual).split("\n"), "expected", "actual", n=1)
    return "\n".join(line.rstrip("\n") for line in lines)


class JavaTest:
    def __init__(self, source: Path) -> None:
        self.source = source
        self.native = source.with_suffix(".c")
        self.name = str(source.relative_to(TESTS / "java").with_suffix(""))
        self.folder = OUTPUT / "java" / self.name
        try:
            self.settings = read_settings(source.read_text())
        except CheckError as error:
            raise SystemExit(f"{source}: {error}") from None
        self.flags = shlex.split(self.settings["flags"])
        self.exports = [flag for flag in self.flags if flag.startswith("--add-exports=")]
        missing = [flag for flag in self.exports if system.RELEASE >= 25 and ASSEMBLER.replace("/", ".") in flag]
        self.flags = [flag for flag in self.flags if flag not in missing]
        self.lacks_assembler = bool(missing)
        self.javac_options = [*self.exports, *shlex.split(self.settings["javac"])]
        if int(self.settings["preview"]) == system.RELEASE:
            self.flags.append("--enable-preview")
            self.javac_options += ["--enable-preview", f"--source={system.RELEASE}"]

    def command(self, home: Path, flags: list[str]) -> system.Command:
        library_path = [f"-Djava.library.path={self.folder}"] if self.native.exists() else []
        if any(map(COLLECTOR.fullmatch, self.flags)):
            flags = [flag for flag in flags if not COLLECTOR.fullmatch(flag)]
        return [home / "bin/java", *flags, *self.flags, *library_path, "-cp", self.folder, self.source.stem]

    def prepare(self, folder: Path) -> None:
        """Compiles the test and records what it must print."""
        # Without invokedynamic in every string concatenation, most tests need little of the VM and start fast.
        options = ["-g", "-XDstringConcat=inline", *self.javac_options]
        jdk = system.OLDEST_JDK if self.lacks_assembler else system.HOTSPOT
        system.javac(*options, "-sourcepath", TESTS, "-d", folder, self.source, jdk=jdk)
        if self.lacks_assembler:
            extracted = system.cached_folder(OUTPUT / "assembler", [], extract_assembler)
            shutil.copytree(extracted / "java.base", folder, dirs_exist_ok=True)
        if self.native.exists():
            system.compile_c("-shared", f"-I{TESTS}", "-o", folder / f"lib{self.source.stem}.so", self.native)
        (folder / "expected.json").write_text(json.dumps(dataclasses.asdict(self.expected_outcome())))

    def expected_outcome(self) -> Outcome:
        status = int(self.settings["status"])
        if (stated := self.source.with_suffix(".expected")).exists():
            return Outcome(status, stated.read_text(), "")
        outcome = system.run(self.command(system.HOTSPOT, ORACLE_FLAGS), system.empty_folder(self.folder / "hotspot"))
        if outcome.status != status or not outcome.stdout:
            raise CheckError(f"the test fails or prints nothing on HotSpot: {outcome}")
        return outcome

    def check(self, subject: Subject, mode: str) -> None:
        inputs = [Path(__file__), *(TESTS / "support").iterdir(), *self.source.parent.glob(f"{self.source.stem}.*")]
        system.cached_folder(self.folder, inputs, self.prepare)
        expected = Outcome(**json.loads((self.folder / "expected.json").read_text()))
        command = self.command(subject.home, subject.flags + [flag.format(**self.settings) for flag in MODES[mode]])
        timeout = float(self.settings["timeout"]) * subject.timeout_factor
        if mode == "warm":
            system.empty_folder(self.folder / "warm-cache").chmod(0o700)
        for earlier_runs in range(WARM_RUNS if mode == "warm" else 1):
            actual = system.run(command, system.empty_folder(self.folder / mode), timeout, subject.environment)
            if actual != expected:
                when = f"After {earlier_runs} runs, in {self.folder / mode}:\n" if earlier_runs else ""
                raise CheckError(f"{when}$ {system.quote(command)}\n{difference(expected, actual)}")


def cases(subject: Subject) -> Iterator[Case]:
    tests = [JavaTest(source) for source in sorted((TESTS / "java").glob("*/*.java"))]
    tests = [test for test in tests if int(test.settings["release"]) <= system.RELEASE <= int(test.settings["until"])]
    for mode in MODES:
        for test in tests:
            modes = test.settings["modes"].split()
            if mode in modes or (mode == "warm" and "mixed" in modes):
                yield Case(test.name, partial(test.check, subject, mode), mode)
