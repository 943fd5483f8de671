"""Runs the unit tests, the Java programs that are compared with HotSpot, and the launcher and tooling tests."""

import argparse
import shlex
import sys
import time
import traceback
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tests import differential, scenarios
from tests.generated import run as generated
from tests.harness import OUTPUT, Case, Subject
from tools import system
from tools.system import CheckError

UNIT_TIMEOUT = 300
SHOWN_LINES = 24


def run_unit_test(program: Path, subject: Subject) -> None:
    timeout = UNIT_TIMEOUT * subject.timeout_factor
    outcome = system.run([program, "--gtest_brief=1"], timeout=timeout, env=subject.environment)
    if outcome.status != 0:
        raise CheckError(f"$ {program}\n{outcome}")


def unit_cases(build: Path, subject: Subject) -> Iterator[Case]:
    for layer in sorted((system.ROOT / "src").iterdir()):
        if any(layer.rglob("*_test.cpp")):
            yield Case(f"unit/{layer.name}", partial(run_unit_test, build / f"{layer.name}_test", subject))


def passes(case: Case, verbose: bool) -> bool:
    start = time.monotonic()
    try:
        case.check()
    except CheckError as error:
        report_failure(case, str(error))
        return False
    except Exception:
        report_failure(case, traceback.format_exc(limit=-2))
        return False
    if verbose:
        print(f"PASS {case} ({time.monotonic() - start:.1f} s)\n", end="", flush=True)
    return True


def report_failure(case: Case, text: str) -> None:
    lines = [line if line.startswith("$") else line[:240] for line in text.splitlines()]
    if len(lines) > SHOWN_LINES:
        log = OUTPUT / "logs" / f"{case.name}.{case.mode or 'run'}.log"
        log.parent.mkdir(parents=True, exist_ok=True)
        log.write_text(text)
        lines[SHOWN_LINES:] = [f"(the rest is in {log})"]
    print("\n    ".join([f"FAIL {case}", *lines]) + "\n", end="", flush=True)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev test", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="an area or a test, such as unit, gc or bytecodes/Switches")
    add("--all", action="store_true", help="also the tests in tests/systems, which are slow or fetch outside software")
    add("--mode", action="append", choices=differential.MODES, help="only the Java programs, in this mode (repeatable)")
    add("--home", type=system.java_home, help="test this home without building, and leave out the unit tests")
    add("--vm-flags", default="", metavar="FLAGS", help="more flags for the VM under test, as in --vm-flags=-Xbatch")
    add("--env", action="append", default=[], metavar="NAME=VALUE", help="a variable for the VM under test")
    add("--jobs", type=system.positive, default=system.CORES, metavar="N", help="tests at a time (default: cores)")
    add("--timeout-factor", type=float, default=1, metavar="F", help="scales every timeout")
    add("--list", action="store_true", help="print the names of the chosen tests")
    add("--verbose", action="store_true", help="also print each passing test, with its time")
    add("--build", type=Path, default=system.ROOT / "build/release", help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args()
    if not all("=" in setting for setting in options.env):
        parser.error("--env takes NAME=VALUE")
    return options


def choose_cases(options: argparse.Namespace) -> list[Case]:
    environment = dict(setting.split("=", 1) for setting in options.env)
    home = options.home or options.build / "home"
    subject = Subject(home, shlex.split(options.vm_flags), environment, options.timeout_factor)
    cases = [
        *([] if options.home else unit_cases(options.build, subject)),
        *differential.cases(subject),
        *scenarios.cases(subject),
        *generated.cases(subject),
    ]
    names = system.select((case.name for case in cases), options.names)
    if not options.all and not options.names:
        names = {name for name in names if not name.startswith(f"{scenarios.ON_REQUEST}/")}
    return [case for case in cases if case.name in names and (not options.mode or case.mode in options.mode)]


def main() -> int:
    options = parse_options()
    cases = choose_cases(options)
    if options.list:
        print("\n".join(sorted({case.name for case in cases})))
        return 0
    with ThreadPoolExecutor(options.jobs) as pool:
        try:
            results = list(pool.map(partial(passes, verbose=options.verbose), cases))
        except KeyboardInterrupt:
            print("Interrupted; waiting for the running tests", file=sys.stderr)
            return 130
    return system.report_totals(results.count(True), results.count(False))


if __name__ == "__main__":
    sys.exit(main())
