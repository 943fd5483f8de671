"""Runs OpenJDK 17's regression tests on Carafe. They are fetched at first use, and HotSpot compiles each once."""

import argparse
import contextlib
import shlex
import sys
from collections import Counter, defaultdict
from pathlib import Path

from tests.conformance.runner import TIMEOUT, Result, Runner
from tests.conformance.suite import HERE, digest, set_up
from tools import system


def read_list(path: Path) -> list[str]:
    return [line for line in map(str.strip, path.read_text().splitlines()) if line and not line.startswith("#")]


def choose(options: argparse.Namespace, last_failed: set[str]) -> dict[str, str]:
    """Returns the tests to run, each mapped to its group."""
    known = {name: path.stem for path in sorted(HERE.glob("lists/*.txt")) for name in read_list(path)}
    chosen = {} if options.what else dict(known)
    for word in options.what:
        matches = {
            name: group
            for name, group in known.items()
            if word in (group, name, name.partition("#")[0]) or name.startswith(word.rstrip("/") + "/")
        }
        if not matches:
            sys.exit(f"No listed group, folder or test is called {word}")
        chosen.update(matches)
    if options.failed:
        chosen = {name: group for name, group in chosen.items() if name in last_failed}
    if options.sample:
        taken: Counter[str] = Counter()
        sample = set()
        for name in sorted(chosen, key=digest):
            taken[chosen[name]] += 1
            if taken[chosen[name]] <= options.sample:
                sample.add(name)
        chosen = {name: group for name, group in chosen.items() if name in sample}
    return chosen


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev conformance", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("what", nargs="*", metavar="GROUP|TEST", help="groups, tests or folders of tests (default: all)")
    add("--home", type=system.java_home, help="test this home, without building")
    add("--vm-flags", default="", metavar="FLAGS", help="flags for the VM under test, as in --vm-flags=-Xcomp")
    add("--jobs", type=system.positive, default=system.CORES, metavar="N", help="tests at a time (default: cores)")
    add("--timeout-factor", type=float, default=1, metavar="F", help=f"scales the {TIMEOUT} s each test may take")
    add("--sample", type=system.positive, metavar="N", help="only N tests of each group, the same ones every time")
    add("--failed", action="store_true", help="only tests whose latest run on this home failed")
    add("--verbose", action="store_true", help="also print each passing test, with its time")
    add("--build", type=Path, default=system.ROOT / "build/release", help=argparse.SUPPRESS)
    return parser.parse_intermixed_args()


def show(result: Result, verbose: bool) -> None:
    if result.outcome == "failed":
        print(f"FAIL {result.name} ({result.reason})\n     {result.log}", flush=True)
    elif result.outcome == "skipped":
        print(f"SKIP {result.name} ({result.reason})", flush=True)
    elif verbose:
        print(f"PASS {result.name} ({result.seconds:.1f} s)", flush=True)


def main() -> int:
    options = parse_options()
    oracle = None if system.HOTSPOT == system.OLDEST_JDK else Runner(system.HOTSPOT, [], options.timeout_factor)
    home = options.home or options.build / "home"
    runner = Runner(home.resolve(), shlex.split(options.vm_flags), options.timeout_factor, oracle)
    failed_list = runner.results / "failed.txt"
    failed = set(read_list(failed_list)) if failed_list.exists() else set()
    chosen = choose(options, failed)
    set_up()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    with contextlib.suppress(KeyboardInterrupt), contextlib.closing(runner.run_all(chosen, options.jobs)) as results:
        for result in results:
            counts[chosen[result.name]][result.outcome] += 1
            (failed.add if result.outcome == "failed" else failed.discard)(result.name)
            show(result, options.verbose)
    failed_list.parent.mkdir(parents=True, exist_ok=True)
    failed_list.write_text("".join(name + "\n" for name in sorted(failed)))
    for group, count in sorted(counts.items()):
        skipped = f", {count['skipped']} skipped" if count["skipped"] else ""
        print(f"{group:<12}{count['passed']:>5} of {count['passed'] + count['failed']} passed{skipped}")
    total = sum(counts.values(), Counter[str]())
    if total.total() < len(chosen):
        print(f"Interrupted after {total.total()} of {len(chosen)} tests", file=sys.stderr)
        return 130
    return system.report_totals(total["passed"], total["failed"])


if __name__ == "__main__":
    sys.exit(main())
