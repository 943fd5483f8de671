"""The `test_*` functions in the folders of tests/. Each is given a Sandbox: an empty folder and the VM."""

import importlib
import textwrap
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from tests.differential import difference
from tests.harness import OUTPUT, TESTS, Case, Subject
from tools import system
from tools.system import CheckError, Outcome

TIMEOUT = 120
# These take long or fetch outside software, so they run only when asked for.
ON_REQUEST = "systems"


class Sandbox:
    def __init__(self, subject: Subject, folder: Path) -> None:
        self.subject = subject
        self.folder = folder

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def compile(self, into: str, sources: dict[str, str], *options: str) -> None:
        """Compiles with HotSpot the sources, given by their names without `.java`."""
        files = [self.write(f"sources/{into}/{name}.java", text) for name, text in sources.items()]
        system.javac(*options, "-d", into, *files, cwd=self.folder)

    def run(self, *command: str | Path, env: dict[str, str] | None = None) -> Outcome:
        environment = self.subject.environment | (env or {})
        return system.run(command, self.folder, TIMEOUT * self.subject.timeout_factor, environment)

    def tool(self, name: str, *arguments: str, env: dict[str, str] | None = None) -> Outcome:
        """Runs a program from the bin/ of the home under test."""
        flags = [flag if name == "java" else f"-J{flag}" for flag in self.subject.flags]
        return self.run(self.subject.home / "bin" / name, *flags, *arguments, env=env)

    def output(self, name: str, *arguments: str, env: dict[str, str] | None = None) -> str:
        """The standard output of a tool that must succeed."""
        outcome = self.tool(name, *arguments, env=env)
        assert outcome.status == 0, outcome
        return outcome.stdout

    def like_hotspot(self, name: str, *arguments: str, status: int = 0, env: dict[str, str] | None = None) -> str:
        """The standard output of a tool that must end with `status` and print what it prints on HotSpot."""
        expected = system.run([system.HOTSPOT / "bin" / name, *arguments], self.folder, TIMEOUT, env)
        assert expected.status == status, f"on HotSpot: {expected}"
        actual = self.tool(name, *arguments, env=env)
        if actual != expected:
            raise CheckError(f"$ {system.quote([name, *arguments])}\n{difference(expected, actual)}")
        return actual.stdout


def in_sandbox(function: Callable[[Sandbox], None], subject: Subject, name: str) -> None:
    function(Sandbox(subject, system.empty_folder(OUTPUT / name)))


def cases(subject: Subject) -> Iterator[Case]:
    for area in ("launcher", "warm", "tooling", ON_REQUEST):
        for source in sorted((TESTS / area).glob("*.py")):
            for key, function in vars(importlib.import_module(f"tests.{area}.{source.stem}")).items():
                if key.startswith("test_"):
                    name = f"{area}/{source.stem}/{key.removeprefix('test_')}"
                    yield Case(name, partial(in_sandbox, function, subject, name))
