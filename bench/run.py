"""Runs benchmarks on Carafe and HotSpot in turns, checks their results, and prints their costs side by side."""

import argparse
import difflib
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from bench import chart, downloads, jobs, live_code, programs, scale, steady_state, turns, vms
from bench.groups import GROUPS, Group
from bench.launch import Benchmark
from bench.table import Table
from bench.vms import SETTINGS, Run, Vm
from tools import system
from tools.system import CheckError

# For each cost of the group, the figure of each VM.
Figures = list[dict[str, float]]


class Referee:
    """Checks the runs on one input. Carafe must give the result of the HotSpot whose class library it runs."""

    def __init__(self, group: Group, benchmark: Benchmark) -> None:
        self.group, self.evidence = group, benchmark.evidence
        self.results: dict[str, str] = {}

    def check(self, vm: Vm, run: Run) -> None:
        self.results[vm.name] = result = self.group.result(run)
        if self.evidence not in result:
            raise CheckError(f"the result on {vm.name} lacks '{self.evidence}':\n{result}")
        oracle = oracle_of(vm.home)
        if vm.setting.release is None and result != self.results.get(oracle, self.evidence):
            lines = difflib.unified_diff(self.results[oracle].splitlines(), result.splitlines(), oracle, vm.name, n=0)
            raise CheckError("the results differ\n" + "\n".join(line.rstrip() for line in lines))


def oracle_of(home: Path) -> str:
    return str(downloads.release_of(home))


def measure(group: Group, benchmark: Benchmark, chosen: Sequence[Vm], options: argparse.Namespace) -> Figures:
    chosen = [vm for vm in chosen if vm.setting.release is None or not benchmark.needs_carafe]
    referee, launch = Referee(group, benchmark), benchmark.launch("A")
    for vm in chosen:
        for run in vm.train(launch):
            referee.check(vm, run)
    referee, launch = Referee(group, benchmark), benchmark.launch("B")
    samples: list[dict[str, list[float]]] = [defaultdict(list) for _ in group.costs]
    rounds, end = 0, time.monotonic() + (0 if options.check else group.least_seconds * len(chosen))
    while rounds < options.rounds or time.monotonic() < end:
        rounds += 1
        runs = turns.measure(chosen, launch, options.turns) if options.turns else (vm.measure(launch) for vm in chosen)
        for vm, run in zip(chosen, runs, strict=True):
            referee.check(vm, run)
            for cost, columns in zip(group.costs, samples, strict=True):
                if (value := cost.read(run)) is not None:
                    columns[vm.name].append(value)
    return [{name: statistics.median(values) for name, values in columns.items()} for columns in samples]


def vms_for(group: Group, options: argparse.Namespace) -> list[Vm]:
    wanted = {*(options.vms or group.vm_names), oracle_of(options.home)}
    return [vms.named(name, options.home, options.flags, options.peer_flags) for name in SETTINGS if name in wanted]


def run_group(kind: str, benchmarks: dict[str, Benchmark], options: argparse.Namespace) -> int:
    """Prints the first cost as it goes, and the others at the end. Returns the number of failures."""
    group = GROUPS[kind]
    chosen = vms_for(group, options)
    vm_names = [vm.name for vm in chosen]
    first = None if options.check else Table(kind, group.costs[0], vm_names)
    rows: dict[str, Figures] = {}
    for name, benchmark in benchmarks.items():
        try:
            rows[name] = measure(group, benchmark, chosen, options)
        except CheckError as error:
            print("\n    ".join([f"FAIL {kind}/{name}", *str(error).splitlines()[:20]]), flush=True)
        if first and name in rows:
            first.add_row(name, rows[name][0])
    if first:
        first.close()
        for index, cost in enumerate(group.costs[1:], 1):
            table = Table(kind, cost, vm_names)
            for name, figures in rows.items():
                table.add_row(name, figures[index])
            table.close()
    if options.chart:
        chart.draw(options.chart, group.costs, rows)
    return len(benchmarks) - len(rows)


def vm_list(text: str) -> list[str]:
    """An argparse type."""
    for name in text.split(","):
        if name not in SETTINGS:
            raise argparse.ArgumentTypeError(f"no VM is called '{name}'; choose from {', '.join(SETTINGS)}")
    return text.split(",")


def parse_options() -> argparse.Namespace:
    legend = "; ".join(f"{name}: {setting.purpose}" for name, setting in SETTINGS.items())
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__, epilog=legend, allow_abbrev=False)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"{', '.join(GROUPS)}, or one such as jobs/h2; some need --jdk 25")
    add("--home", type=system.java_home, help="measure this home without building")
    add("--vms", type=vm_list, metavar="A,B", help="run only these VMs, and the HotSpot that checks Carafe's results")
    add("--flags", default="", help="flags for Carafe, as in --flags=-Xint")
    add("--peer-flags", default="", metavar="FLAGS", help="flags for HotSpot, as in --peer-flags=-Xint")
    add("--rounds", type=system.positive, default=1, metavar="N", help="least runs to take the median of (default: 1)")
    add("--turns", type=system.positive, metavar="N", help="for repeated work: the VMs take turns of one window each")
    add("--kernel-millis", type=system.positive, default=300, metavar="MS", help="a kernel's window (default: 300)")
    add("--steady-millis", type=system.positive, default=2500, metavar="MS", help="a repeated job's (default: 2500)")
    add("--cycles", type=system.positive, default=1000, metavar="N", help="redeployments (default: 1000)")
    add("--chart", type=Path, metavar="FILE", help="draw the time and memory of jobs or programs into an SVG file")
    add("--check", action="store_true", help="only check the results, as briefly as possible")
    add("--command", choices=["A", "B"], help="only print Carafe's command line for this input")
    add("--list", action="store_true", help="print the names")
    add("--build", type=Path, default=system.ROOT / "build/release", help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args()
    options.home = options.home or options.build / "home"
    if options.check:
        options.vms, options.kernel_millis, options.steady_millis = options.vms or ["warm"], 0, 0
        options.cycles = 10
    return options


def main() -> int:
    options = parse_options()
    groups = {
        "jobs": jobs.ALL_JOBS,
        "programs": programs.benchmarks(),
        "scale": scale.benchmarks(),
        "kernels": steady_state.kernels("kernels", 17, options.kernel_millis),
        "facilities": steady_state.facilities(options.kernel_millis),
        "recent": steady_state.kernels("recent", 25, options.kernel_millis),
        "vectors": steady_state.kernels("vectors", 25, options.kernel_millis, "--add-modules=jdk.incubator.vector"),
        "steady": steady_state.repeated_jobs(options.steady_millis),
        **live_code.groups(options.cycles, options.steady_millis),
    }
    groups |= {f"recorded-{kind}": groups[kind] for kind in ("steady", "kernels", "jobs")}
    names = system.select([f"{kind}/{name}" for kind, group in groups.items() for name in group], options.names)
    failures = 0
    for kind, group in groups.items():
        chosen = {name: benchmark for name, benchmark in group.items() if f"{kind}/{name}" in names}
        if options.list:
            print("".join(f"{kind}/{name}\n" for name in chosen), end="")
        elif options.command:
            for benchmark in chosen.values():
                carafe = vms.named("cold", options.home, options.flags, "")
                environment, command = carafe.command(benchmark.launch(options.command))
                print(system.quote(["env", *(f"{key}={value}" for key, value in environment.items()), *command]))
        elif chosen:
            failures += run_group(kind, chosen, options)
    return 0 if options.list or options.command else system.report_totals(len(names) - failures, failures)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CheckError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
