"""Keeps the Spring Boot service under load, with redeployments, heap spikes, thread churn and tools attaching."""

import argparse
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench import servers
from tests.harness import OUTPUT
from tools import system
from tools.system import CheckError

LOAD_SECONDS = 5
SPIKES = 2
MOST_GROWTH = 1.05
TOOLS = [["jstack"], ["jmap", "-histo"], ["jstat", "-gc"], ["jinfo", "-flags"], ["carafe", "loaders"]]


def run_round(service: servers.Service, home: Path, number: int) -> int:
    """Gives the RSS after the last load. Spikes come at fixed points before it, so that rounds can be compared."""
    folder = service.server.log.parent
    notes = service.add_notes()[1::3]
    tool, *arguments = TOOLS[number % len(TOOLS)]

    def load() -> None:
        service.requests_a_second(LOAD_SECONDS)
        if (answer := service.ask("/notes/t1")) != notes:
            raise CheckError(f"The service answers {answer}, not {notes}")

    with ThreadPoolExecutor() as beside:
        command: system.Command = [home / "bin" / tool, *arguments, str(service.server.process.pid)]
        attaching = beside.submit(system.run_checked, command)
        for _ in range(SPIKES):
            (folder / "spike").touch()
            load()
        attaching.result()
    load()
    load()
    size = service.memory("VmRSS")
    (folder / "redeploy").touch()
    service.server.wait_until(lambda: service.server.output().count("Started Notes") > number + 1)
    return size


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("--minutes", type=system.positive, default=60, help="(default: 60)")
    parser.add_argument("--home", type=system.java_home, help="run this home, without building")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    home, folder = options.home or options.build / "home", system.empty_folder(OUTPUT / "soak")
    sizes: list[int] = []
    cache = {"XDG_CACHE_HOME": str(folder)}
    with (
        servers.postgresql() as database,
        servers.notes_service([home / "bin/java"], database, folder / "log", cache, redeploys=True) as service,
    ):
        end = time.monotonic() + 60 * options.minutes
        while time.monotonic() < end:
            sizes.append(run_round(service, home, len(sizes)))
            print(f"round {len(sizes)}: {sizes[-1] >> 20} MiB", flush=True)
        errors = [line for line in service.server.output().splitlines() if " ERROR " in line or "Exception" in line]
    tenth = max(len(sizes) // 10, 1)
    growth = statistics.median(sizes[-tenth:]) / statistics.median(sizes[tenth // 2 : tenth // 2 + tenth])
    print(*errors, f"RSS at the end is {growth:.3f} of that after the first tenth", sep="\n")
    checks = [not errors, growth < MOST_GROWTH]
    return system.report_totals(checks.count(True), checks.count(False))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CheckError as error:
        sys.exit(str(error))
