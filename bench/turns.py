"""Compares repeated work on VMs that are all up at once, and take short turns.

What disturbs the machine for longer than a turn then slows them alike. The figure is the processor time of all a
process's threads, also between its turns, so it counts the work of a thread that has a core to itself, and leaves out
the time for which other programs have the cores.
"""

import contextlib
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.launch import OUTPUT, Launch
from bench.vms import Run, Vm
from tools import system
from tools.system import CheckError


def cpu_nanos_of(process: int) -> int:
    # The clock that clock_getcpuclockid() gives, which Python lacks.
    return time.clock_gettime_ns(~process << 3 | 2)


class Player:
    """A process that runs one window of bench/steady/Timer.java for each line that it is sent."""

    def __init__(self, vm: Vm, process: subprocess.Popen[str], folder: Path) -> None:
        self.vm, self.process, self.folder = vm, process, folder
        self.output, self.rounds = "", 0
        self.id = self.read_number("process")

    def read_number(self, label: str) -> int:
        for line in self.process.stdout or ():
            if line.startswith(f"{label} "):
                return int(line.split()[1])
            self.output += line
        raise CheckError(f"on {self.vm.name} it took no turns:\n{self.output}")

    def take_turn(self) -> None:
        print(file=self.process.stdin, flush=True)
        self.rounds += self.read_number("rounds")

    def cpu_nanos(self) -> int:
        return cpu_nanos_of(self.id)


@contextlib.contextmanager
def started(vm: Vm, launch: Launch, home: Path) -> Iterator[Player]:
    folder, cache, pipe = system.empty_folder(home / "run"), home / "cache", subprocess.PIPE
    environment, command = vm.trained(cache).with_flags("-Dsteady.turns=true").whole_command(launch, cache)
    variables = system.child_environment(environment)
    with subprocess.Popen(
        command, cwd=folder, env=variables, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
    ) as process:
        yield Player(vm, process, folder)
        process.communicate()


def play(players: Sequence[Player], turns: int) -> None:
    for _ in range(turns):
        for player in players:
            player.take_turn()


def measure(chosen: Sequence[Vm], launch: Launch, turns: int) -> list[Run]:
    """As many turns again come first, to warm up."""
    with contextlib.ExitStack() as stack:
        players = [stack.enter_context(started(vm, launch, OUTPUT / "turns" / vm.name)) for vm in chosen]
        play(players, turns)
        before = [(player.cpu_nanos(), player.rounds) for player in players]
        play(players, turns)
        runs = []
        for player, (nanos, rounds) in zip(players, before, strict=True):
            each = (player.cpu_nanos() - nanos) // (player.rounds - rounds)
            runs.append(Run(f"{player.output}a round takes {each} ns\n", player.folder, 0, 0, 0))
        return runs
