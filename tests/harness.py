"""What every kind of test has in common."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools.system import RELEASE, ROOT

TESTS = ROOT / "tests"
OUTPUT = ROOT / "build/tests" / ("" if RELEASE == 17 else f"jdk-{RELEASE}")


@dataclass(frozen=True)
class Subject:
    """The VM under test."""

    home: Path
    flags: list[str]
    environment: dict[str, str]
    timeout_factor: float


@dataclass(frozen=True)
class Case:
    """One run of one test. `check` raises CheckError or AssertionError to fail."""

    name: str
    check: Callable[[], None]
    mode: str = ""

    def __str__(self) -> str:
        return f"{self.name} [{self.mode}]" if self.mode else self.name
