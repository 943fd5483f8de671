"""Compares stalls and throughput over a heap of live, changing data with HotSpot's G1 and parallel collectors."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from bench import downloads
from bench.launch import BENCH, OUTPUT
from tools import system

# In MiB, at full size.
LIVE, HEAP = 1024, 3072
RELEASES = (17, 25)

Figures = dict[str, float]


def measure(home: Path, flags: list[str], scale: float, seconds: int, options: argparse.Namespace) -> Figures:
    arguments = [round(LIVE * scale), options.lasting, max(round(6 * scale), 8), seconds, options.rate]
    sizes = [f"{flag}{round(HEAP * scale)}m" for flag in (["-Xms", "-Xmx"] if options.fixed_heap else ["-Xmx"])]
    command: list[str | Path] = [home / "bin/java", *sizes, *flags, "-cp", OUTPUT / "memory", "Stalls"]
    output = system.run_checked([*command, *map(str, arguments)])
    return {name: float(value) for name, value in map(str.split, output.splitlines())}


def report(title: str, figure: str, runs: list[Figures], best: Callable[[list[float]], float]) -> None:
    own, *peers = (run[figure] for run in runs)
    values = "".join(f"{value:>9.1f}" for value in (own, *peers))
    print(f"{title:<36}{values}{own / best(peers):>9.2f}", flush=True)


def compare(scale: float, options: argparse.Namespace) -> None:
    def run_all(own_flags: list[str], peer_flag: str, seconds: int) -> list[Figures]:
        vms = [(options.home, own_flags), *((downloads.hotspot(release), [peer_flag]) for release in RELEASES)]
        return [measure(home, flags, scale, seconds, options) for home, flags in vms]

    title = f"{round(LIVE * scale)} MiB live"
    print(f"{title:<36}" + "".join(f"{name:>9}" for name in ("Carafe", *RELEASES, "to best")))
    runs = run_all([], "-XX:+UseG1GC", options.seconds)
    report("  p99.9 ms, no flag and G1", "p99.9", runs, min)
    report("  longest ms, no flag and G1", "longest", runs, min)
    report("  MB/s, no flag and G1", "throughput", runs, max)
    report("  MB/s, UseParallelGC", "throughput", run_all(["-XX:+UseParallelGC"], "-XX:+UseParallelGC", 0), max)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.collectors", description=__doc__)
    parser.add_argument("--home", type=system.java_home, default=system.ROOT / "build/release/home")
    parser.add_argument("--scale", type=float, nargs="+", default=[1], help="of 1 GiB live in a heap of 3 GiB")
    parser.add_argument("--rate", type=system.positive, default=200, help="MB/s allocated while stalls are measured")
    parser.add_argument("--seconds", type=system.positive, default=10, help="for which stalls are measured")
    parser.add_argument("--lasting", type=int, default=20, help="the percentage of allocation that replaces live data")
    parser.add_argument("--fixed-heap", action="store_true", help="also give every VM its heap size as -Xms")
    options = parser.parse_args()
    system.javac("-d", system.empty_folder(OUTPUT / "memory"), BENCH / "memory/Stalls.java")
    for scale in options.scale:
        compare(scale, options)
    return 0


if __name__ == "__main__":
    sys.exit(main())
