"""Generates random Java programs from seeds, and compares compiled code with an interpreter on them."""

import argparse
import shlex
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tests.generated import execution, program
from tests.generated.campaign import Campaign
from tests.harness import OUTPUT, Case, Subject
from tools import system
from tools.system import CheckError

FOLDER = OUTPUT / "generated"
BATCH_SIZE = 500
QUICK_SEEDS = range(1, 151)
QUICK_SEEDS_FOR_LLVM = range(1, 11)  # It takes half a second for a program.


def make_campaign(subject: Subject, oracle: str, modes: list[str], folder: Path = FOLDER) -> Campaign:
    folder.mkdir(parents=True, exist_ok=True)
    machines = [execution.machine_for_mode(mode, subject) for mode in modes]
    options = [f"--home={subject.home}", f"--oracle={oracle}"]
    options += [f"--vm-flags={shlex.join(subject.flags)}"] * bool(subject.flags)
    options += [f"--env={name}={value}" for name, value in subject.environment.items()]
    return Campaign(execution.machine_for_oracle(oracle, subject), machines, folder, options)


def quick_run(subject: Subject) -> None:
    forced = [mode for mode, flags in execution.MODES.items() if "+ForceLLVM" in flags]
    others = [mode for mode in execution.MODES if mode not in forced]
    with execution.warm_javac() as javac:
        reports = make_campaign(subject, "bytecode", others).check_batch(javac, QUICK_SEEDS)
        reports += make_campaign(subject, "bytecode", forced).check_batch(javac, QUICK_SEEDS_FOR_LLVM)
    if reports:
        raise CheckError("\n".join(reports))


def cases(subject: Subject) -> Iterator[Case]:
    """The part of ./dev test."""
    yield Case("generated/programs", partial(quick_run, subject))


def check_seeds(campaign: Campaign, seeds: range, jobs: int) -> int:
    batches = iter([seeds[start : start + BATCH_SIZE] for start in range(0, len(seeds), BATCH_SIZE)])

    def work(_: int) -> int:
        failed = 0
        with execution.warm_javac() as javac:
            for batch in batches:
                reports = campaign.check_batch(javac, batch)
                failed += len(reports)
                progress = f"seeds {batch[0]} to {batch[-1]}: {len(reports)} failed\n"
                print("\n".join([*reports, progress]), end="", flush=True)
        return failed

    with ThreadPoolExecutor(jobs) as pool:
        try:
            failed = sum(pool.map(work, range(jobs)))
        finally:
            list(batches)  # Leaves the other jobs nothing more to start after an error or an interrupt.
    return system.report_totals(len(seeds) - failed, failed)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--seed", type=system.positive, default=1, metavar="N", help="the first seed (default: 1)")
    add("--count", type=system.positive, default=2000, metavar="N", help="the number of programs (default: 2000)")
    usual = ", ".join(execution.DEFAULT_MODES)
    add("--mode", action="append", choices=execution.MODES, help=f"a mode to test (repeatable; default: {usual})")
    add("--oracle", choices=execution.ORACLES, default="bytecode", help="what to compare with (default: bytecode)")
    add("--home", type=system.java_home, help="test this home without building")
    add("--vm-flags", default="", metavar="FLAGS", help="more flags for the modes, as in --vm-flags=-XX:+VerifyIR")
    add("--env", action="append", default=[], metavar="NAME=VALUE", help="a variable for the VM under test")
    add("--jobs", type=system.positive, default=system.CORES, metavar="N", help="batches at a time (default: cores)")
    add("--timeout-factor", type=float, default=1, metavar="F", help="scales every timeout")
    add("--build", type=Path, default=system.ROOT / "build/release", help=argparse.SUPPRESS)
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--print", action="store_true", help="print the program of the first seed")
    instead("--replay", type=Path, metavar="FILE", help="check a kept program, which may have been edited")
    instead("--reduce", type=Path, metavar="FILE", help="shrink a kept program while it still fails")
    options = parser.parse_args()
    if not all("=" in setting for setting in options.env):
        parser.error("--env takes NAME=VALUE")
    return options


def carry_out(options: argparse.Namespace) -> int:
    if options.print:
        print(program.IMPORTS + program.generate(options.seed), end="")
        return 0
    environment = dict(setting.split("=", 1) for setting in options.env)
    home = options.home or options.build / "home"
    subject = Subject(home, shlex.split(options.vm_flags), environment, options.timeout_factor)
    campaign = make_campaign(subject, options.oracle, options.mode or execution.DEFAULT_MODES)
    if not options.replay and not options.reduce:
        return check_seeds(campaign, range(options.seed, options.seed + options.count), options.jobs)
    with execution.warm_javac() as javac:
        if options.reduce:
            reduced = campaign.reduce(javac, options.reduce)
            print(f"{reduced.read_text()}\nKept in {reduced}")
            return 0
        if found := campaign.check_text(javac, options.replay.read_text()):
            print(f"FAIL {found.name} [{found.machine.name}]: expected {found.expected}, got {found.actual}")
        return system.report_totals(int(not found), int(bool(found)))


def main() -> int:
    try:
        return carry_out(parse_options())
    except (CheckError, OSError) as error:
        sys.exit(f"fuzz: {error}")
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
