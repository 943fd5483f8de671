"""The benchmarks that repeat their work in one process until its time is steady: kernels, and two of the jobs."""

from functools import partial
from pathlib import Path

from bench import jobs
from bench.launch import BENCH, Benchmark, Launch, class_path, compiled, prepared, write_agent
from tools import system

TIMER = BENCH / "steady/Timer.java"
EVIDENCE = "checksum "


def window(which: str, millis: int) -> str:
    """On input A the work is done once."""
    return str(millis if which == "B" else 0)


def kernel_arguments(package: str, release: int, flags: tuple[str, ...]) -> system.Command:
    source = BENCH / package / "natives.c"

    def build(out: Path) -> None:
        system.compile_c("-O2", "-shared", "-o", out / f"lib{package}.so", source)

    natives = [f"-Djava.library.path={prepared(f'{package}-natives', [source], build)}"] if source.exists() else []
    sources = [TIMER, BENCH / "steady/Kernels.java", *(BENCH / package).glob("*.java")]
    return [*flags, *natives, "-cp", compiled(package, sources, release=release, flags=flags), f"{package}.Main"]


def kernels(package: str, release: int, window_millis: int, *flags: str) -> dict[str, Benchmark]:
    """Those in the folder of that name, which needs that release of the JDK. The flags go to javac too."""
    if release > system.RELEASE:
        return {}
    arguments = kernel_arguments(package, release, flags)

    def launch(name: str, which: str) -> Launch:
        return ["java", *arguments, name, window(which, window_millis)]

    names = system.run_checked([system.HOTSPOT / "bin/java", *arguments]).split()
    return {name: Benchmark(partial(launch, name), EVIDENCE) for name in names}


def facilities(window_millis: int) -> dict[str, Benchmark]:
    """Only retransformation runs with an agent."""

    def with_agent(plain: Benchmark, which: str) -> Launch:
        folder = prepared("facilities-agent", [], lambda out: write_agent(out, "facilities.Classes$Agent"))
        java, *arguments = plain.launch(which)
        return [java, f"-javaagent:{folder}/agent.jar", *arguments]

    return {
        name: Benchmark(partial(with_agent, plain), EVIDENCE) if name.startswith("retransform") else plain
        for name, plain in kernels("facilities", 17, window_millis).items()
    }


def repeated_jobs(window_millis: int) -> dict[str, Benchmark]:
    def launch(name: str, arguments: Launch, which: str) -> Launch:
        classes = class_path(compiled("steady", [TIMER, BENCH / "steady/Jobs.java"], jobs.H2), jobs.H2)
        return ["java", "-XX:+CITime", "-cp", classes, "steady.Jobs", name, window(which, window_millis), *arguments]

    return {
        "javac": Benchmark(lambda which: launch("javac", jobs.javac_module(which)[1:], which), EVIDENCE),
        "h2": Benchmark(lambda which: launch("h2", [jobs.JOBS / f"h2/{which}.sql"], which), EVIDENCE),
    }
