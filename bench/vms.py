"""The VMs that are compared, and how one is trained and run. None touches the user's own warm cache."""

import functools
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bench import downloads
from bench.launch import BENCH, OUTPUT, Launch, prepared
from tools import system
from tools.system import CheckError

TIMEOUT = 600
# The scripts that start a JVM, and the variable from which each takes its flags.
SCRIPT_FLAGS = {"groovy": "JAVA_OPTS", "mvn": "MAVEN_OPTS"}


@dataclass(frozen=True)
class Setting:
    purpose: str
    # HotSpot's release, or None for Carafe.
    release: int | None
    flags: tuple[str, ...] = ()
    runs_on_a: int = 1
    has_aot_cache: bool = False
    keeps_warm_cache: bool = False
    is_recorded: bool = False


FOR_TIME = tuple(system.QUICK_START)
FOR_SIZE = (*FOR_TIME, "-Xms8m", "-XX:+UseCompactObjectHeaders")
DEBUGGER = ("-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0",)
# Peers come first: they give the results that Carafe's must equal.
SETTINGS = {
    "17": Setting("HotSpot 17", 17),
    "17-bare": Setting("HotSpot 17 without its class archive", 17, ("-Xshare:off",), runs_on_a=0),
    "17-jdwp": Setting("HotSpot 17 with an idle debugger", 17, DEBUGGER),
    "21": Setting("HotSpot 21", 21),
    "25": Setting("HotSpot 25", 25),
    "25-aot": Setting("HotSpot 25 with an AOT cache trained on A", 25, has_aot_cache=True),
    "25-fast": Setting("the same, tuned for time", 25, FOR_TIME, has_aot_cache=True),
    "25-small": Setting("the same, tuned for size", 25, FOR_SIZE, has_aot_cache=True),
    "cold": Setting("Carafe with an empty cache", None),
    "warm": Setting("Carafe after three runs on A", None, runs_on_a=3, keeps_warm_cache=True),
    "cold-rec": Setting("cold under carafe record", None, is_recorded=True),
    "warm-rec": Setting("warm under carafe record", None, runs_on_a=3, keeps_warm_cache=True, is_recorded=True),
    "cold-jdwp": Setting("cold with an idle debugger", None, DEBUGGER),
    "warm-jdwp": Setting("warm with an idle debugger", None, DEBUGGER, runs_on_a=3, keeps_warm_cache=True),
}


@dataclass(frozen=True)
class Run:
    stdout: str
    # The next run empties it.
    folder: Path
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int


@functools.cache
def measuring_program() -> Path:
    source = BENCH / "measure.c"
    return prepared("measure", [source], lambda out: system.compile_c("-o", out / "measure", source)) / "measure"


@dataclass(frozen=True)
class Vm:
    name: str
    home: Path
    flags: tuple[str, ...]

    @property
    def setting(self) -> Setting:
        return SETTINGS[self.name]

    @property
    def learnt(self) -> Path:
        """What training left: an AOT cache or a warm cache."""
        return OUTPUT / "learnt" / self.name

    def with_flags(self, *flags: str) -> "Vm":
        return replace(self, flags=(*self.flags, *flags))

    def command(self, launch: Launch) -> tuple[dict[str, str], system.Command]:
        release = downloads.release_of(self.home)
        tool, *arguments = (word for part in launch for word in (part(release) if callable(part) else [part]))
        environment = {"JAVA_HOME": str(self.home)}
        if variable := SCRIPT_FLAGS.get(Path(tool).name):
            return environment | {variable: shlex.join(self.flags)}, [tool, *arguments]
        flags = self.flags if tool == "java" else [f"-J{flag}" for flag in self.flags]
        return environment, [self.home / "bin" / tool, *flags, *arguments]

    def train(self, launch: Launch) -> Iterator[Run]:
        """Forgets the last benchmark, and runs input A."""
        system.empty_folder(self.learnt)
        vm = self.with_flags(f"-XX:AOTCacheOutput={self.learnt}/aot") if self.setting.has_aot_cache else self
        for _ in range(self.setting.runs_on_a):
            yield vm.run(launch, self.learnt)

    def trained(self, cache: Path) -> "Vm":
        """To run over that cache with what training left, which stays as it is."""
        system.empty_folder(cache)
        if self.setting.keeps_warm_cache:
            shutil.copytree(self.learnt, cache, dirs_exist_ok=True)
        if self.setting.has_aot_cache:
            # In this mode HotSpot stops when it cannot use the cache, where by default it would go on without.
            return self.with_flags(f"-XX:AOTCache={self.learnt}/aot", "-XX:AOTMode=on")
        return self

    def measure(self, launch: Launch) -> Run:
        return self.trained(OUTPUT / "cache").run(launch, OUTPUT / "cache")

    def whole_command(self, launch: Launch, cache: Path) -> tuple[dict[str, str], system.Command]:
        environment, command = self.command(launch)
        recorder: system.Command = [self.home / "bin/carafe", "record", "--"] if self.setting.is_recorded else []
        return environment | {"XDG_CACHE_HOME": str(cache)}, [*recorder, *command]

    def run(self, launch: Launch, cache: Path) -> Run:
        folder = system.empty_folder(OUTPUT / "run")
        environment, command = self.whole_command(launch, cache)
        outcome = system.run([measuring_program(), *command], folder, TIMEOUT, environment)
        if outcome.status != 0:
            raise CheckError(f"on {self.name}: {outcome}")
        wall, cpu, peak = map(int, (folder / "costs").read_text().split())
        return Run(outcome.stdout, folder, wall / 1e9, cpu / 1e9, peak)


def named(name: str, carafe: Path, carafe_flags: str, peer_flags: str) -> Vm:
    setting = SETTINGS[name]
    if setting.release is None:
        return Vm(name, carafe, (*setting.flags, *shlex.split(carafe_flags)))
    return Vm(name, downloads.hotspot(setting.release), (*setting.flags, *shlex.split(peer_flags)))
