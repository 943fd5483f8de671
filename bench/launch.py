"""What a benchmark is, and how its programs are prepared. HotSpot prepares everything once, under build/bench/."""

import shutil
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tools import system

BENCH = system.ROOT / "bench"
OUTPUT = system.ROOT / "build/bench"

# A tool (java, javac, groovy or a path to mvn), followed by its arguments. It runs in an empty folder, and may write
# `out*` there. A function stands for the arguments that it gives for the JDK's release.
Launch = list[str | Path | Callable[[int], system.Command]]


@dataclass(frozen=True)
class Benchmark:
    # Takes the name of an input: A to warm up on, or B to measure.
    launch: Callable[[str], Launch]
    # Text that the result of a complete run contains, so that two VMs cannot agree on a failure.
    evidence: str
    # HotSpot cannot run it, so the evidence is its whole result.
    needs_carafe: bool = False


def class_path(*entries: Path) -> str:
    return ":".join(map(str, entries))


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def prepared(name: str, sources: list[Path], make: Callable[[Path], object]) -> Path:
    return system.cached_folder(OUTPUT / name, [*BENCH.glob("*.py"), *sources], make)


def write_agent(folder: Path, main: str) -> None:
    """Writes agent.jar, whose class must be on the class path."""
    with zipfile.ZipFile(folder / "agent.jar", "w") as jar:
        abilities = "Can-Redefine-Classes: true\nCan-Retransform-Classes: true\n"
        jar.writestr("META-INF/MANIFEST.MF", f"Premain-Class: {main}\n{abilities}")


def compiled(name: str, sources: list[Path], *libraries: Path, release: int = 17, flags: tuple[str, ...] = ()) -> Path:
    """A jar, since HotSpot's AOT cache refuses a folder on the class path."""

    def build(folder: Path) -> None:
        classes = folder / "classes"
        options = [f"--release={release}", "-parameters", "-proc:none", *flags]
        system.javac(*options, "-cp", class_path(classes, *libraries), "-d", classes, *sources)
        Path(shutil.make_archive(str(classes), "zip", classes)).rename(folder / f"{name}.jar")

    return prepared(name, sources, build) / f"{name}.jar"
