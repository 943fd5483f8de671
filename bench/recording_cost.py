"""Measures what a recording costs one process, by turning it on and off while javac or H2 is repeated.

Two processes of one program differ by a few percent, which is more than there is to measure.
"""

import argparse
import signal
import statistics
import subprocess
import sys
from pathlib import Path

from bench import steady_state, turns, vms
from bench.launch import OUTPUT
from tools import system
from tools.system import CheckError

WINDOW_MILLIS, WARMING_TURNS, MEASURED_TURNS = 500, 14, 2


def nanos_a_round(player: turns.Player, home: Path) -> float:
    """A recording ends with a full collection, which speeds up the next rounds. So every stretch starts with one."""
    system.run_checked([home / "bin/jcmd", str(player.id), "GC.run"])
    player.take_turn()
    nanos, rounds = player.cpu_nanos(), player.rounds
    turns.play([player], MEASURED_TURNS)
    return (player.cpu_nanos() - nanos) / (player.rounds - rounds)


def recorded_nanos_a_round(player: turns.Player, home: Path) -> float:
    page = system.empty_folder(OUTPUT / "recording") / "page.html"
    command: system.Command = [home / "bin/carafe", "record", "-o", page, str(player.id)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as recorder:
        try:
            nanos = nanos_a_round(player, home)
        finally:
            recorder.send_signal(signal.SIGINT)
    if not page.exists():
        raise CheckError("Nothing was recorded")
    return nanos


def main() -> None:
    jobs = steady_state.repeated_jobs(WINDOW_MILLIS)
    parser = argparse.ArgumentParser(prog="python3 -m bench.recording_cost", description=__doc__)
    parser.add_argument("name", choices=jobs)
    parser.add_argument("--home", type=system.java_home, default=system.ROOT / "build/release/home")
    parser.add_argument("--pairs", type=system.positive, default=12, help="(default: 12)")
    options = parser.parse_args()
    vm, ratios = vms.named("cold", options.home, "", ""), []
    with turns.started(vm, jobs[options.name].launch("B"), OUTPUT / "turns" / vm.name) as player:
        turns.play([player], WARMING_TURNS)
        before = nanos_a_round(player, vm.home)
        for _ in range(options.pairs):
            recorded, after = recorded_nanos_a_round(player, vm.home), nanos_a_round(player, vm.home)
            ratios.append(2 * recorded / (before + after))
            before = after
    print(f"recorded, to plain: median {statistics.median(ratios):.3f}, from {min(ratios):.3f} to {max(ratios):.3f}")


if __name__ == "__main__":
    try:
        main()
    except CheckError as error:
        sys.exit(str(error))
