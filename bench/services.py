"""Compares Carafe, warm, with HotSpot on a Spark cluster, and on Spring Boot and Tomcat under load."""

import argparse
import contextlib
import statistics
import sys
import time
from collections.abc import Mapping
from pathlib import Path

from bench import downloads, servers, turns
from bench.groups import PLAIN, Cost
from bench.launch import OUTPUT
from bench.table import Table
from tools import system
from tools.system import CheckError

WARMING_ROWS, MEASURED_ROWS = 2_000_000, 5_000_000
MEASURED_TURNS = 10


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


def load_for_a_turn(page: servers.Page, session: str) -> tuple[float, float]:
    """A request's microseconds: of wall time, and of the server's CPU time."""
    before = turns.cpu_nanos_of(page.server.process.pid)
    load = servers.put_under_load(page.url, 1, "-H", session)
    return 1e6 / load.requests_a_second, (turns.cpu_nanos_of(page.server.process.pid) - before) / 1e3 / load.requests


def tomcat_figures(homes: Mapping[str, Path], which: str, folder: Path, seconds: int) -> dict[str, list[float]]:
    """The servers are up at once and take turns, so that what disturbs the machine slows them alike."""
    with contextlib.ExitStack() as stack:
        pages = {}
        for vm, home in homes.items():
            own = system.empty_folder(folder / vm)
            server = servers.tomcat_page([home / "bin/java"], which, own / "log", {"XDG_CACHE_HOME": str(own)})
            pages[vm] = stack.enter_context(server)
        sessions = {vm: page.fetch()[1] for vm, page in pages.items()}
        played = [
            {vm: load_for_a_turn(page, sessions[vm]) for vm, page in pages.items()}
            for _ in range(seconds + MEASURED_TURNS)
        ]
        if len({page.fetch()[0] for page in pages.values()}) != 1:
            raise CheckError(f"After the load, Tomcat's page {which} differs between the VMs")
    return {
        vm: [statistics.median(costs) for costs in zip(*(turn[vm] for turn in played[seconds:]), strict=True)]
        for vm in homes
    }


def show(name: str, title: str, costs: dict[str, float]) -> None:
    Table("services", Cost(title, lambda run: None, [("Carafe", PLAIN)]), list(costs)).add_row(name, costs)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench-services", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="spark, spring, tomcat, tomcat/A or tomcat/B")
    parser.add_argument("--home", type=system.java_home, help="measure this home without building")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--seconds", type=system.positive, default=60, help="of load before the service is measured")
    options = parser.parse_args()
    homes = {"Carafe": options.home or options.build / "home", **{name: downloads.hotspot(int(name)) for name in PLAIN}}
    names, folder = system.select(["spark", "spring", "tomcat/A", "tomcat/B"], options.names), OUTPUT / "services"
    if "spark" in names:
        # This Spark does not start on JDK 25.
        times = {vm: spark_seconds(homes[vm], system.empty_folder(folder), vm == "Carafe") for vm in ("Carafe", "17")}
        show("spark", "s a job", times)
    if "spring" in names:
        figures = {vm: spring_figures(home, system.empty_folder(folder), options.seconds) for vm, home in homes.items()}
        for place, title in enumerate(["µs a request", "peak RSS MiB"]):
            show("spring", title, {vm: pair[place] for vm, pair in figures.items()})
    for name in (name for name in names if name.startswith("tomcat/")):
        costs = tomcat_figures(homes, name.removeprefix("tomcat/"), folder, options.seconds)
        for place, title in enumerate(["µs a request", "CPU µs a request"]):
            show(name, title, {vm: pair[place] for vm, pair in costs.items()})
    return 0


if __name__ == "__main__":
    sys.exit(main())
