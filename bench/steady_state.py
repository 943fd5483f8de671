"""The benchmarks that repeat their work in one process until its time is steady: kernels, and two of the jobs."""

from functools import partial
from pathlib import Path

from bench import jobs
from bench.launch import BENCH, Benchmark, Launch, class_path, compiled, prepared
from tools import system

KERNELS = BENCH / "kernels"
TIMER = BENCH / "steady/Timer.java"
EVIDENCE = "checksum "


def window(which: str, millis: int) -> str:
    """On input A the work is done once."""
    return str(millis if which == "B" else 0)


def kernel_arguments() -> system.Command:
    def build(out: Path) -> None:
        system.compile_c("-O2", "-shared", "-o", out / "libkernels.so", KERNELS / "natives.c")

    natives = prepared("natives", [KERNELS / "natives.c"], build)
    classes = compiled("kernels", [TIMER, *KERNELS.glob("*.java")])
    return [f"-Djava.library.path={natives}", "-cp", classes, "kernels.Main"]


def kernels(window_millis: int) -> dict[str, Benchmark]:
    def launch(name: str, which: str) -> Launch:
        return ["java", *kernel_arguments(), name, window(which, window_millis)]

    names = system.run_checked([system.HOTSPOT / "bin/java", *kernel_arguments()]).split()
    return {name: Benchmark(partial(launch, name), EVIDENCE) for name in names}


def repeated_jobs(window_millis: int) -> dict[str, Benchmark]:
    def launch(name: str, arguments: Launch, which: str) -> Launch:
        classes = class_path(compiled("steady", [TIMER, BENCH / "steady/Jobs.java"], jobs.H2), jobs.H2)
        return ["java", "-XX:+CITime", "-cp", classes, "steady.Jobs", name, window(which, window_millis), *arguments]

    return {
        "javac": Benchmark(lambda which: launch("javac", jobs.javac_module(which)[1:], which), EVIDENCE),
        "h2": Benchmark(lambda which: launch("h2", [jobs.JOBS / f"h2/{which}.sql"], which), EVIDENCE),
    }
