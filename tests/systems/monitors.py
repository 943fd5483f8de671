"""Outside software reads what the VM says of itself."""

from bench import artifacts
from tests.scenarios import Sandbox
from tests.watched import SOURCES, watched
from tools import system

HEAP_READER = "org.graalvm.visualvm.modules:org-graalvm-visualvm-lib-jfluid-heap:2.1.4"
MICROMETER = "io.micrometer:micrometer-core:1.13.6"


def prepare(box: Sandbox, name: str, library: str) -> tuple[str, ...]:
    """Gives the arguments that run the program."""
    class_path = artifacts.class_path(library) + ":."
    box.compile(".", {name: (SOURCES / f"{name}.java").read_text()}, "-cp", class_path)
    return ("-cp", class_path, name)


def test_visualvm_finds_the_right_objects_in_a_heap_dump(box: Sandbox) -> None:
    reader = prepare(box, "ReadDump", HEAP_READER)
    for flag, population, dead in (
        ("-Xmixed", "all", 500),
        ("-Xcomp", "live", 0),
        ("-XX:-UseCompressedOops", "all", 500),
    ):
        dump = f"{flag}.hprof".lstrip("-")
        with watched(box, "-Xmn64m", flag) as program:
            program.do("drop")
            program.tool("jmap", f"-dump:{population},file={dump}")
        outcome = box.run(system.HOTSPOT / "bin/java", *system.QUICK_START, *reader, dump)
        *facts, frame = outcome.stdout.splitlines() or [""]
        assert facts == [
            "Kept 1000",
            f"Dead {dead}",
            "InFrame 1",
            "777 388.5 -2 kept 777 8364",
            "300000 102030405060708",
            "reachable true",
            "jdk.internal.loader.ClassLoaders$AppClassLoader",
        ], outcome
        assert frame.startswith("main Watched.main(Watched.java:"), outcome


def test_micrometer_reports_sane_metrics(box: Sandbox) -> None:
    program = prepare(box, "Metrics", MICROMETER)
    for collector in ([], ["-XX:+UseG1GC"], ["-XX:+UseParallelGC"]):
        lines = box.output("java", "-Xmx128m", *collector, *program).splitlines()
        metrics = {name.removeprefix("jvm."): float(value) for name, value in map(str.split, lines)}
        assert 20 <= metrics["memory.used"] <= min(30, metrics["memory.committed"]) <= 128, metrics
        assert 20 <= metrics["gc.live.data.size"] <= 30 and metrics["gc.max.data.size"] == 128, metrics
        assert 380 <= metrics["gc.memory.allocated"] <= 440, metrics
        assert metrics["minor"] >= 3 and 0 < metrics["paused"] < 10 and metrics["classes.loaded"] > 500, metrics
        assert (
            metrics["threads.live"] == metrics["threads.states"] == metrics["threads"] == metrics["threads.daemon"] + 1
        )
