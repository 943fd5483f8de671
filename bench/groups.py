"""The groups of benchmarks: on which VMs each runs, what is read from a run, and which ratios are of interest."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from bench import jobs
from bench.vms import Run

# The VM that is judged, and those whose smallest figure it is divided by.
Ratio = tuple[str, tuple[str, ...]]
PLAIN = ("17", "25")
UNTUNED = (*PLAIN, "25-aot")


@dataclass(frozen=True)
class Cost:
    """Less is better. A run may have no figure, as for the optimiser's time under -Xint."""

    title: str
    read: Callable[[Run], float | None]
    ratios: list[Ratio]


@dataclass(frozen=True)
class Group:
    result: Callable[[Run], str]
    costs: list[Cost]
    # Turns go on for this long a VM, since one run of a short job says little.
    least_seconds: float = 0

    @property
    def vm_names(self) -> set[str]:
        return {name for cost in self.costs for judged, others in cost.ratios for name in (judged, *others)}


def printed(pattern: str, convert: Callable[[float], float | None]) -> Callable[[Run], float | None]:
    def read(run: Run) -> float | None:
        match = re.search(pattern, run.stdout, re.MULTILINE)
        return convert(float(match[1])) if match else None

    return read


def checksum(run: Run) -> str:
    return "".join(re.findall(r"^checksum .*\n", run.stdout, re.MULTILINE))


def job_result(run: Run) -> str:
    return jobs.job_result(run.stdout, run.folder)


def peak_mebibytes(run: Run) -> float:
    return run.peak_bytes / 2**20


ROUND = r"^a round takes (\d+) ns"
MICROSECONDS = printed(ROUND, lambda nanos: nanos / 1e3)
MILLISECONDS = printed(ROUND, lambda nanos: nanos / 1e6)
# One KiB is added, so that the ratio of two kernels that allocate next to nothing is 1.
ALLOCATED = printed(r"allocates (\d+) bytes", lambda size: size / 1024 + 1)
OPTIMISING = printed(r"^\s*C2\b.*?([\d.]+) bytes/s", lambda speed: 1e6 / speed if speed else None)
COLD_TO_PLAIN: list[Ratio] = [("cold", PLAIN)]
TO_BEST: list[Ratio] = [("warm", UNTUNED), ("cold", UNTUNED)]
JOB_TIMES: list[Ratio] = [
    ("warm", UNTUNED),
    ("warm", ("25-fast",)),
    ("warm", ("17",)),
    ("cold", UNTUNED),
    ("cold", ("17",)),
    ("cold", ("17-bare",)),
]
JOB_SIZES: list[Ratio] = [("warm", UNTUNED), ("warm", ("25-small",)), ("cold", UNTUNED)]
DEBUGGED: list[Ratio] = [(f"{name}-jdwp", (name,)) for name in ("warm", "cold", "17")]
RECORDED: list[Ratio] = [(f"{name}-rec", (name,)) for name in ("cold", "warm")]
# Of the first tenth's, so 100 is flat.
FINAL_RSS = printed(r"^growth .*: (-?[\d.]+)%", lambda growth: 100 + growth)
SWAP = printed(r"^the longest swap takes (\d+) ns", lambda nanos: nanos / 1e3)

GROUPS = {
    "jobs": Group(
        job_result,
        [
            Cost("wall ms", lambda run: run.wall_seconds * 1000, JOB_TIMES),
            Cost("CPU ms", lambda run: run.cpu_seconds * 1000, TO_BEST),
            Cost("peak RSS MiB", peak_mebibytes, JOB_SIZES),
        ],
        least_seconds=0.75,
    ),
    "programs": Group(
        job_result,
        [
            Cost("wall ms", lambda run: run.wall_seconds * 1000, TO_BEST),
            Cost("CPU ms", lambda run: run.cpu_seconds * 1000, TO_BEST),
            Cost("peak RSS MiB", peak_mebibytes, TO_BEST),
        ],
    ),
    "scale": Group(
        checksum,
        [
            Cost("wall ms", lambda run: run.wall_seconds * 1000, COLD_TO_PLAIN),
            Cost("peak RSS MiB", peak_mebibytes, COLD_TO_PLAIN),
        ],
    ),
    "kernels": Group(
        checksum,
        [
            Cost("µs a round", MICROSECONDS, COLD_TO_PLAIN),
            Cost("KiB a round + 1", ALLOCATED, COLD_TO_PLAIN),
        ],
    ),
    "facilities": Group(checksum, [Cost("µs a round", MICROSECONDS, COLD_TO_PLAIN)]),
    "recent": Group(
        checksum,
        [
            Cost("µs a round", MICROSECONDS, [("cold", ("25",))]),
            Cost("peak RSS MiB", peak_mebibytes, [("cold", ("25",))]),
        ],
    ),
    "vectors": Group(checksum, [Cost("µs a round", MICROSECONDS, [("cold", ("25",))])]),
    "steady": Group(
        checksum,
        [
            Cost("ms a round", MILLISECONDS, [*COLD_TO_PLAIN, ("warm", ("cold",))]),
            Cost("C2 µs a byte", OPTIMISING, [("cold", ("25",))]),
            Cost("s until steady", lambda run: run.wall_seconds or None, [*COLD_TO_PLAIN, ("warm", PLAIN)]),
        ],
    ),
    "redeploy": Group(
        checksum,
        [
            Cost("wall ms", lambda run: run.wall_seconds * 1000, [*COLD_TO_PLAIN, ("warm", PLAIN)]),
            Cost("final RSS %", FINAL_RSS, COLD_TO_PLAIN),
            Cost("peak RSS MiB", peak_mebibytes, COLD_TO_PLAIN),
        ],
    ),
    "swap": Group(checksum, [Cost("µs", SWAP, COLD_TO_PLAIN)]),
    "recorded-steady": Group(checksum, [Cost("ms", MILLISECONDS, RECORDED[:1])]),
    "recorded-kernels": Group(checksum, [Cost("µs", MICROSECONDS, RECORDED[:1])]),
    # With the end of the recording, and the writing of its page.
    "recorded-jobs": Group(job_result, [Cost("ms", lambda run: run.wall_seconds * 1000, RECORDED)], least_seconds=1),
    "debugged-jobs": Group(job_result, [Cost("ms", lambda run: run.wall_seconds * 1000, DEBUGGED)], least_seconds=1),
    "debugged-steady": Group(checksum, [Cost("ms", MILLISECONDS, DEBUGGED[1:])]),
}
