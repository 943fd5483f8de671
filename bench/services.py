"""Compares Carafe, warm, with HotSpot on a Spark cluster and on a Spring Boot service under load."""

import argparse
import sys
import time
from pathlib import Path

from bench import downloads, servers
from bench.groups import PLAIN, Cost
from bench.launch import OUTPUT
from bench.table import Table
from tools import system
from tools.system import CheckError

WARMING_ROWS, MEASURED_ROWS = 2_000_000, 5_000_000


def spark_seconds(home: Path, folder: Path, warms: bool) -> float:
    """Each job starts a driver and two executors."""

    def run(rows: int) -> float:
        start = time.monotonic()
        if system.run_checked([*submit, str(rows)], folder).count("region") != 7:
            raise CheckError(f"The Spark job on {home} gave no result")
        return time.monotonic() - start

    with servers.spark_cluster(home, folder, {"XDG_CACHE_HOME": str(folder)}) as submit:
        for _ in range(3 if warms else 1):
            run(WARMING_ROWS)
        return run(MEASURED_ROWS)


def spring_figures(home: Path, folder: Path, seconds: int) -> tuple[float, float]:
    """The time of a request once it is steady, and the peak RSS."""
    with (
        servers.postgresql() as database,
        servers.notes_service(
            [home / "bin/java"], database, folder / "log", {"XDG_CACHE_HOME": str(folder)}
        ) as service,
    ):
        service.add_notes()
        service.requests_a_second(seconds)
        return 1e6 / service.requests_a_second(10), service.memory("VmHWM") / 2**20


def show(name: str, title: str, costs: dict[str, float]) -> None:
    Table("services", Cost(title, lambda run: None, [("Carafe", PLAIN)]), list(costs)).add_row(name, costs)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench.services", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="spark or spring")
    parser.add_argument("--home", type=system.java_home, default=system.ROOT / "build/release/home")
    parser.add_argument("--seconds", type=system.positive, default=60, help="of load before the service is measured")
    options = parser.parse_args()
    homes = {"Carafe": options.home, **{name: downloads.hotspot(int(name)) for name in PLAIN}}
    names, folder = system.select(["spark", "spring"], options.names), OUTPUT / "services"
    if "spark" in names:
        times = {vm: spark_seconds(home, system.empty_folder(folder), vm == "Carafe") for vm, home in homes.items()}
        show("spark", "s a job", times)
    if "spring" in names:
        figures = {vm: spring_figures(home, system.empty_folder(folder), options.seconds) for vm, home in homes.items()}
        for place, title in enumerate(["µs a request", "peak RSS MiB"]):
            show("spring", title, {vm: pair[place] for vm, pair in figures.items()})
    return 0


if __name__ == "__main__":
    sys.exit(main())
