"""Compares the modes with the oracle on batches of programs, and keeps each program that fails."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tests.generated import program, reducer
from tests.generated.execution import Javac, Machine, Result
from tools import system
from tools.system import CheckError

REPORTED_PER_BATCH = 3
SHOWN_LINES = 12


@dataclass(frozen=True)
class Difference:
    name: str
    machine: Machine
    expected: Result
    actual: Result


@dataclass(frozen=True)
class Campaign:
    oracle: Machine
    modes: list[Machine]
    folder: Path
    options: list[str]  # What ./dev fuzz needs, besides seeds and modes, to do the same again.

    def differences(self, jar: Path, names: list[str]) -> Iterator[Difference]:
        expected = list(self.oracle.run(jar, names))
        for name, result in zip(names, expected, strict=True):
            if result.crash:
                yield Difference(name, self.oracle, Result("of any value"), result)
        for machine in self.modes:
            for name, wanted, actual in zip(names, expected, machine.run(jar, names), strict=True):
                if actual != wanted and not wanted.crash:
                    yield Difference(name, machine, wanted, actual)

    def check_batch(self, javac: Javac, seeds: range) -> list[str]:
        """A report for each program that fails, about the first mode in which it does."""
        texts = {program.class_name(seed): program.generate(seed) for seed in seeds}
        source = self.folder / f"Batch{seeds.start}.java"
        jar = javac.compile(source, program.IMPORTS + "".join(texts.values()))
        reports: dict[str, str] = {}
        for difference in self.differences(jar, list(texts)):
            name = difference.name
            if name not in reports:
                kept = self.folder / f"{name}.java"
                kept_jar = javac.compile(kept, program.IMPORTS + texts[name])
                details = self.details(difference, kept_jar, seeds) if len(reports) < REPORTED_PER_BATCH else []
                reports[name] = "\n    ".join([f"FAIL {name} [{difference.machine.name}], kept in {kept}", *details])
        for suffix in (".java", ".jar", ".log"):
            source.with_suffix(suffix).unlink()
        return list(reports.values())

    def details(self, difference: Difference, jar: Path, batch: range) -> list[str]:
        machine, name = difference.machine, difference.name
        lines = f"expected {difference.expected}, got {difference.actual}".splitlines()[:SHOWN_LINES]
        fuzz = shlex.join(["./dev", "fuzz", *self.options, *(["--mode", machine.name] * (machine in self.modes))])
        if list(machine.run(jar, [name])) == list(self.oracle.run(jar, [name])) and machine in self.modes:
            return [*lines, "it passes alone; its batch:", f"$ {fuzz} --seed {batch.start} --count {len(batch)}"]
        reduce = f"$ {fuzz} --reduce {shlex.quote(str(jar.with_suffix('.java')))}"
        return [*lines, f"$ {system.quote(machine.command(jar, [name]))}", reduce]

    def check_text(self, javac: Javac, text: str) -> Difference | None:
        """The first difference of the program in this source text."""
        declared = re.search(r"^class (\w+) extends Harness", text, re.MULTILINE)
        if not declared:
            raise CheckError("the source has no class that extends Harness")
        jar = javac.compile(system.empty_folder(self.folder / declared[1]) / "Candidate.java", text)
        return next(self.differences(jar, [declared[1]]), None)

    def reduce(self, javac: Javac, source: Path) -> Path:
        """Writes a smaller program that fails in the same way beside the source. It does so at every step."""
        text = source.read_text()
        original = self.check_text(javac, text)
        if not original:
            raise CheckError(f"{source} does not fail")
        narrowed = Campaign(self.oracle, [mode for mode in self.modes if mode == original.machine], self.folder, [])
        reduced = source.with_name(f"{source.stem}Reduced.java")
        reduced.write_text(text)

        def fails(candidate: str) -> bool:
            try:
                found = narrowed.check_text(javac, candidate)
            except CheckError:
                return False
            if not found or (found.machine, bool(found.actual.crash)) != (
                original.machine,
                bool(original.actual.crash),
            ):
                return False
            reduced.write_text(candidate)
            return True

        reducer.reduce(text, fails)
        return reduced
