"""Damaged classes get HotSpot's verdict, and those that pass are safe to run. `--env SEED=N` chooses others."""

from tests.scenarios import Sandbox
from tests.systems.libraries import PROGRAMS
from tools import system

GUAVA = "/usr/share/java/guava.jar"
COMMAND = ["-Xmx256m", "-cp", f"classes:{GUAVA}", "Mutants", GUAVA]


def seeds(box: Sandbox, count: int) -> tuple[int, int]:
    system.javac("-d", "classes", PROGRAMS / "Mutants.java", cwd=box.folder)
    first = int(box.subject.environment.get("SEED", 0))
    return first, first + count


def test_verdicts_are_hotspots(box: Sandbox) -> None:
    arguments = [*COMMAND, *map(str, seeds(box, 100_000))]
    oracle = box.run(system.HOTSPOT / "bin/java", *system.QUICK_START, *arguments)
    assert oracle.status == 0, oracle.stderr
    pairs = list(zip(oracle.stdout.split("\n"), box.output("java", *arguments).split("\n"), strict=True))
    differences = [f"HotSpot: {a}\nCarafe:  {b}" for a, b in pairs if a.split(" ")[:2] != b.split(" ")[:2]]
    assert not differences, f"{len(differences)} verdicts differ\n" + "\n".join(differences)
    assert 10_000 < oracle.stdout.count(" linked ") < 90_000


def test_what_links_is_safe_to_run(box: Sandbox) -> None:
    for flags in (["-Xint"], ["-Xcomp", "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,com.google.*::*"]):
        seed, end = seeds(box, 20_000)
        while seed < end:
            lines = box.output("java", *flags, *COMMAND, str(seed), str(end), "run").split("\n")
            seed = int(lines[-2].split(" ")[0]) + 1
