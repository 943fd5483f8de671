"""Jobs at a usual size and at ten times that, to show how time and memory grow."""

from functools import partial
from pathlib import Path

from bench.launch import BENCH, Benchmark, Launch, class_path, compiled, prepared
from tools import system

USUAL_SIZES = {"classes": 20_000, "threads": 1000, "jars": 500, "method": 6500}


def launch(name: str, size: int, _input: str) -> Launch:
    program = compiled("scale", [BENCH / "Scale.java"])

    def write_jars(folder: Path) -> None:
        system.run_checked([system.HOTSPOT / "bin/java", "-cp", program, "Scale", "write-jars", str(size)], folder)

    jars = [prepared(f"scale-{size}", [program], write_jars) / "*"] if name == "jars" else []
    return ["java", "-cp", class_path(program, *jars), "Scale", name, str(size)]


def benchmarks() -> dict[str, Benchmark]:
    return {
        f"{name}-{size}": Benchmark(partial(launch, name, size), "checksum ")
        for name, usual in USUAL_SIZES.items()
        for size in (usual, 10 * usual)
    }
