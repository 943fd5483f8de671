"""Compiles programs with HotSpot's javac, and runs them in the oracle and in the modes under test."""

import os
import re
import select
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tests.harness import OUTPUT, TESTS, Subject
from tools import system
from tools.system import HOTSPOT, CheckError, Outcome

EARLY = "-Xbatch -XX:Tier1InvocationThreshold=3 -XX:Tier1BackEdgeThreshold=200"
COMPILED = "-Xcomp -XX:CompileCommand=quiet -XX:CompileOnly=Program*::*,Harness*::*"
TIERS = f"{EARLY}  -XX:Tier3Threshold=8 -XX:Tier4Threshold=60"
FORCED = f"{COMPILED} -XX:-TieredCompilation -XX:+ForceLLVM -XX:LoopStripMiningIter=2"
MODES = {
    "early": EARLY,
    "loops": "-Xbatch -XX:Tier1InvocationThreshold=10 -XX:Tier1BackEdgeThreshold=5",
    "compiled": COMPILED,
    "inlining": f"{EARLY} -XX:MaxInlineSize=600",
    "calls": f"{EARLY} -XX:-Inline",
    "collecting": f"{EARLY} -XX:GCStressInterval=2003",
    "tiers": TIERS,
    "optimized": f"{COMPILED} -XX:-TieredCompilation",
    "narrow": f"{COMPILED} -XX:-TieredCompilation -XX:MaxVectorSize=32 -XX:LoopStripMiningIter=16",
    "deoptimizing": f"{TIERS} -XX:DeoptimizationStressInterval=300",
    "llvm": FORCED,
    "llvm-stress": f"{FORCED} -XX:GCStressInterval=211 -XX:DeoptimizationStressInterval=300",
    "llvm-tiers": f"{TIERS} -XX:+ForceLLVM",
    "template": "-Xint",
    "wide": f"{TIERS} -XX:HeapStartOffset=32g -XX:DeoptimizationStressInterval=3000",
}
DEFAULT_MODES = ["early", "loops", "compiled", "inlining", "tiers", "optimized"]
ORACLES = {"bytecode": "-XX:+UseBytecodeInterpreter", "template": "-Xint", "hotspot": "-Xint"}

SECONDS_PER_PROGRAM = 15


def support_classes() -> Path:
    sources = sorted((TESTS / "generated").glob("*.java"))
    return system.cached_folder(OUTPUT / "generated-support", sources, lambda into: system.javac("-d", into, *sources))


@dataclass(frozen=True)
class Javac:
    """The pipes to a running JarCompiler."""

    requests: IO[str]
    answers: IO[str]

    def compile(self, source: Path, text: str) -> Path:
        """Writes the source file and returns its jar."""
        source.write_text(text)
        print(source.with_suffix(""), file=self.requests, flush=True)
        if self.answers.readline() != "true\n":
            raise CheckError(f"javac refused {source}; see {source.with_suffix('.log')}")
        return source.with_suffix(".jar")


@contextmanager
def warm_javac() -> Iterator[Javac]:
    classes = support_classes()
    command: system.Command = [HOTSPOT / "bin/java", *system.QUICK_START, "-cp", classes, "JarCompiler", classes]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8", env=system.child_environment()) as javac:
        assert javac.stdin and javac.stdout
        yield Javac(javac.stdin, javac.stdout)


@dataclass(frozen=True)
class Result:
    """A program's checksum, or else how the VM ended."""

    checksum: str = ""
    crash: str = ""

    def __str__(self) -> str:
        return self.crash or f"checksum {self.checksum}"


def blame_unforced(errors: str, names: Sequence[str]) -> dict[str, str]:
    """A warning for each program with a method that LLVM did not compile. The first answers for shared methods."""
    blamed: dict[str, str] = {}
    for warning in system.NOT_FORCED.findall(errors):
        words = re.findall(r"\w+", warning)
        blamed.setdefault(next((name for name in names if name in words), names[0]), warning)
    return blamed


@dataclass(frozen=True)
class Machine:
    """A VM with its flags."""

    name: str
    subject: Subject

    def command(self, jar: Path, names: Sequence[str]) -> system.Command:
        class_path = f"{support_classes()}:{jar}"
        return [self.subject.home / "bin/java", *self.subject.flags, "-cp", class_path, "Harness", *names]

    def run(self, jar: Path, names: Sequence[str]) -> Iterator[Result]:
        """A result for each program. After a crash or a hang, a new VM takes the programs that are left."""
        while names:
            outcome = self.run_while_printing(self.command(jar, names), jar.parent)
            printed = dict(line.partition(" ")[::2] for line in outcome.stdout.splitlines())
            finished = next((index for index, name in enumerate(names) if name not in printed), len(names))
            if outcome.status == 0 and finished == len(names):
                unforced = blame_unforced(outcome.stderr, names)
                yield from (
                    Result(crash=unforced[name]) if name in unforced else Result(printed[name]) for name in names
                )
                return
            culprit = min(finished, len(names) - 1)
            yield from (Result(printed[name]) for name in names[:culprit])
            yield Result(crash=f"exit status {outcome.status}\n{outcome.stderr}")
            names = names[culprit + 1 :]

    def run_while_printing(self, command: system.Command, folder: Path) -> Outcome:
        """Times each program rather than the batch, so that a hang costs little."""
        seconds = SECONDS_PER_PROGRAM * self.subject.timeout_factor
        environment = system.child_environment(self.subject.environment)
        output = bytearray()
        with tempfile.TemporaryFile("w+", errors="backslashreplace") as errors:
            with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=errors) as vm:
                assert vm.stdout
                pipe = vm.stdout.fileno()
                while (is_alive := select.select([pipe], [], [], seconds)[0]) and (chunk := os.read(pipe, 1 << 16)):
                    output += chunk
                if not is_alive:
                    vm.kill()
            errors.seek(0)
            hang = "" if is_alive else f"no end after {seconds:g} s\n"
            return Outcome(vm.returncode, output.decode(errors="backslashreplace"), hang + errors.read())


def machine_for_mode(mode: str, subject: Subject) -> Machine:
    flags = [*MODES[mode].split(), *subject.flags]
    return Machine(mode, Subject(subject.home, flags, subject.environment, subject.timeout_factor))


def machine_for_oracle(oracle: str, subject: Subject) -> Machine:
    home, environment = (HOTSPOT, {}) if oracle == "hotspot" else (subject.home, subject.environment)
    return Machine(oracle, Subject(home, ORACLES[oracle].split(), environment, subject.timeout_factor))
