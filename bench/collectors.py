"""Compares stalls and throughput over a heap of live, changing data with HotSpot's G1 and parallel collectors."""

import argparse
import sys
from pathlib import Path

from bench import downloads
from bench.launch import BENCH, OUTPUT
from tools import system

# In MiB and MB/s, at full size.
LIVE, HEAP, RATE = 1024, 3072, 200
# What is measured, whether the allocation rate is held, and the collector's flag on Carafe and on HotSpot.
TRIALS = [
    ("p99.9", True, None, "-XX:+UseG1GC"),
    ("throughput", False, None, "-XX:+UseG1GC"),
    ("throughput", False, "-XX:+UseParallelGC", "-XX:+UseParallelGC"),
]


def measure(home: Path, flag: str | None, figure: str, is_paced: bool, options: argparse.Namespace) -> float:
    live, heap, rate = (round(size * options.scale) for size in (LIVE, HEAP, RATE))
    arguments = [live, rate if is_paced else 0, options.lasting, options.seconds]
    flags = [f"-Xmx{heap}m", *([flag] if flag else [])]
    output = system.run_checked([home / "bin/java", *flags, "-cp", OUTPUT / "memory", "Stalls", *map(str, arguments)])
    return float(dict(line.split() for line in output.splitlines())[figure])


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.collectors", description=__doc__)
    parser.add_argument("--home", type=system.java_home, default=system.ROOT / "build/release/home")
    parser.add_argument("--scale", type=float, default=1, help="of 1 GiB live, a heap of 3 GiB and 200 MB/s")
    parser.add_argument("--lasting", type=int, default=20, help="the percentage of allocation that replaces live data")
    parser.add_argument("--seconds", type=system.positive, default=30, help="of each run")
    options = parser.parse_args()
    system.javac("-d", system.empty_folder(OUTPUT / "memory"), BENCH / "memory/Stalls.java")
    print(f"{'':<36}{'Carafe':>9}{'17':>9}{'25':>9}{'to best':>9}")
    for figure, is_paced, own_flag, peer_flag in TRIALS:
        own = measure(options.home, own_flag, figure, is_paced, options)
        peers = [measure(downloads.hotspot(release), peer_flag, figure, is_paced, options) for release in (17, 25)]
        ratio = own / (min(peers) if is_paced else max(peers))
        title = f"{figure} {'ms' if is_paced else 'MB/s'}, {peer_flag.removeprefix('-XX:+Use')}"
        print(f"{title:<36}" + "".join(f"{value:>9.1f}" for value in (own, *peers)) + f"{ratio:>9.2f}", flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
