"""Runs jobs and kernels on Carafe and HotSpot in turns, checks their results, and prints the ratios of their costs."""

import argparse
import difflib
import resource
import shlex
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import workloads
from bench.workloads import Launch
from tools import system
from tools.system import CheckError

TIMEOUT = 600
# A short job is repeated for this long, since one run of it says little.
LEAST_JOB_SECONDS = 1.5
COLUMNS = {"jobs": ["wall ms", "CPU ms", "peak RSS MiB"], "kernels": ["µs a round", "peak RSS MiB"]}


@dataclass(frozen=True)
class Vm:
    name: str
    home: Path
    flags: list[str]

    def command(self, launch: Launch) -> tuple[dict[str, str], system.Command]:
        tool, *arguments = launch
        environment = {"JAVA_HOME": str(self.home)}
        if tool == "groovy":
            return environment | {"JAVA_OPTS": shlex.join(self.flags)}, launch
        flags = self.flags if tool == "java" else [f"-J{flag}" for flag in self.flags]
        return environment, [self.home / "bin" / tool, *flags, *arguments]


@dataclass(frozen=True)
class Sample:
    result: str
    costs: Sequence[float]


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_job(vm: Vm, launch: Launch) -> Sample:
    folder = system.empty_folder(workloads.OUTPUT / "run" / vm.name)
    environment, command = vm.command(launch)
    # A child's peak RSS starts at its parent's, so the small program `time` stands between Python and the VM.
    timed: system.Command = ["time", "--format=%M", "--output=peak", *command]
    cpu, start = children_cpu_seconds(), time.perf_counter()
    outcome = system.run(timed, folder, TIMEOUT, environment)
    wall, cpu = time.perf_counter() - start, children_cpu_seconds() - cpu
    if outcome.status != 0:
        raise CheckError(f"on {vm.name}: {outcome}")
    peak_mib = int((folder / "peak").read_text()) / 1024
    return Sample(workloads.job_result(outcome.stdout, folder), [wall * 1000, cpu * 1000, peak_mib])


def run_kernel(vm: Vm, launch: Launch) -> Sample:
    process = run_job(vm, launch)
    checksum, _, nanoseconds = process.result.splitlines()[-1].rpartition(" ")
    return Sample(checksum, [float(nanoseconds) / 1000, process.costs[-1]])


def take_turn(vms: Sequence[Vm], run: Callable[[Vm, Launch], Sample], launch: Launch, evidence: str) -> list[Sample]:
    carafe, peer = samples = [run(vm, launch) for vm in vms]
    if evidence not in peer.result:
        raise CheckError(f"HotSpot's result lacks '{evidence}':\n{peer.result}")
    if carafe.result != peer.result:
        lines = difflib.unified_diff(peer.result.splitlines(), carafe.result.splitlines(), "HotSpot", "Carafe", n=0)
        raise CheckError("the results differ\n" + "\n".join(line.rstrip() for line in lines))
    return samples


def launch_of(name: str, which: str, options: argparse.Namespace) -> Launch:
    kind, _, short_name = name.partition("/")
    if kind == "jobs":
        return workloads.ALL_JOBS[short_name].launch(which)
    return workloads.kernel_launch(short_name, "0" if options.check else str(options.kernel_millis))


def measure(name: str, vms: Sequence[Vm], options: argparse.Namespace) -> list[list[Sample]]:
    """One pair of samples for each turn."""
    launch = launch_of(name, "B", options)
    if name.startswith("kernels/"):
        return [take_turn(vms, run_kernel, launch, "checksum") for _ in range(options.rounds)]
    evidence = workloads.ALL_JOBS[name.removeprefix("jobs/")].evidence
    take_turn(vms, run_job, launch_of(name, "A", options), evidence)
    turns: list[list[Sample]] = []
    end = time.monotonic() + (0 if options.check else LEAST_JOB_SECONDS)
    while len(turns) < options.rounds or time.monotonic() < end:
        turns.append(take_turn(vms, run_job, launch, evidence))
    return turns


def print_row(name: str, cells: Sequence[str]) -> None:
    print(f"{name:<24}" + "".join(f"{cell:>30}" for cell in cells), flush=True)


def print_costs(name: str, turns: list[list[Sample]]) -> list[float]:
    """Prints the medians and returns their ratios."""
    carafe, peer = (
        [statistics.median(column) for column in zip(*(sample.costs for sample in samples), strict=True)]
        for samples in zip(*turns, strict=True)
    )
    pairs = list(zip(carafe, peer, strict=True))
    print_row(name, [f"{ours:.1f} /{theirs:8.1f} ={ours / theirs:6.2f}" for ours, theirs in pairs])
    return [ours / theirs for ours, theirs in pairs]


def run_group(kind: str, names: list[str], vms: Sequence[Vm], options: argparse.Namespace) -> int:
    """Returns the number of failures."""
    if not options.check:
        print_row(f"\n{kind:<24}", COLUMNS[kind])
    ratios, failures = [], 0
    for name in names:
        try:
            turns = measure(name, vms, options)
        except CheckError as error:
            print("\n    ".join([f"FAIL {name}", *str(error).splitlines()[:20]]), flush=True)
            failures += 1
        else:
            if not options.check:
                ratios.append(print_costs(name.partition("/")[2], turns))
    if ratios:
        means = [f"{statistics.geometric_mean(column):.2f}" for column in zip(*ratios, strict=True)]
        print_row(f"geometric mean of {len(ratios)}", means)
    return failures


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="jobs, kernels, or one of them such as h2 (default: all)")
    add("--home", type=system.java_home, help="measure this home without building")
    add("--flags", default="", help="flags for Carafe, as in --flags=-Xint")
    add("--peer", type=system.java_home, default=system.HOTSPOT, metavar="HOME", help="the HotSpot to compare with")
    add("--peer-flags", default="", metavar="FLAGS", help="flags for HotSpot, as in --peer-flags=-Xint")
    add("--rounds", type=system.positive, default=1, metavar="N", help="turns to take the median of (default: 1)")
    add("--kernel-millis", type=system.positive, default=500, metavar="MS", help="time to warm up, and to measure")
    add("--check", action="store_true", help="only check the results, as briefly as possible")
    add("--command", choices=["A", "B"], help="only print Carafe's command line for this input")
    add("--list", action="store_true", help="print the names")
    add("--build", type=Path, default=system.ROOT / "build/release", help=argparse.SUPPRESS)
    return parser.parse_intermixed_args()


def main() -> int:
    options = parse_options()
    known = [f"jobs/{name}" for name in workloads.ALL_JOBS] + [f"kernels/{name}" for name in workloads.kernel_names()]
    chosen = system.select(known, options.names)
    names = [name for name in known if name in chosen]
    vms = [
        Vm("Carafe", options.home or options.build / "home", shlex.split(options.flags)),
        Vm("HotSpot", options.peer, shlex.split(options.peer_flags)),
    ]
    if options.list:
        print("\n".join(names))
        return 0
    if options.command:
        for name in names:
            environment, command = vms[0].command(launch_of(name, options.command, options))
            print(system.quote(["env", *(f"{key}={value}" for key, value in environment.items()), *command]))
        return 0
    print(" / ".join(f"{vm.name} ({system.quote([vm.home, *vm.flags])})" for vm in vms))
    failures = 0
    for kind in COLUMNS:
        if group := [name for name in names if name.startswith(f"{kind}/")]:
            failures += run_group(kind, group, vms, options)
    return system.report_totals(len(names) - failures, failures)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CheckError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
