"""Makes recordings of tests/recording/Workload.java, and reads the data in their pages."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.harness import TESTS
from tests.scenarios import Sandbox
from tools import system

THREAD_WITH_MARKUP = '</script><img src=x onerror=alert(1)> "\\ \0 \U0001f600 é'
ACTIVITIES = ("program", "compiler", "collector")
FATES = ("removed", "delayed", "in frame", "merged", "kept")
SOURCES = ("none", "compilation", "same code", "other code")


@dataclass(frozen=True)
class Sample:
    thread: str
    # The oldest first, without descriptors or parameters.
    frames: tuple[str, ...]
    weight: int
    activity: str


@dataclass(frozen=True)
class HotMethod:
    is_stored: bool
    source: str
    # Each callee with its verdict.
    calls: set[tuple[str, str]]
    # Each with its class, fate and reason.
    allocations: set[tuple[str, str, str]]
    locks: set[tuple[str, str, str]]


class Recording:
    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data
        self.names: list[str] = data["names"]
        stacks: list[tuple[str, ...]] = [()]
        for parent, name, *_ in data["nodes"][1:]:
            stacks.append((*stacks[parent], self.short_name(name)))
        self.samples = [
            Sample(self.names[thread], stacks[node], weight, ACTIVITIES[activity])
            for _, thread, node, weight, activity, *_ in data["samples"]
        ]

    def short_name(self, number: int) -> str:
        return self.names[number].partition("(")[0]

    def weight(self, is_counted: Callable[[Sample], object]) -> int:
        return sum(sample.weight for sample in self.samples if is_counted(sample))

    def own_weight(self, method: str) -> int:
        return self.weight(lambda sample: sample.frames[-1:] == (method,))

    def optimised(self, callee: str) -> HotMethod:
        """The hottest tier 4 code that is, or has inlined, that method."""

        def subjects(rows: list[list[int]]) -> set[tuple[str, str, str]]:
            return {(self.names[kind], FATES[fate], self.names[why]) for _, _, kind, fate, why in rows}

        for hot in self.data["hot"]:
            _, _, tier, is_stored, *_ = self.data["code"][hot["code"]]
            calls = {(self.short_name(method), self.names[verdict]) for _, _, method, verdict in hot["calls"]}
            if tier == 4 and any(name == callee and verdict.startswith("yes") for name, verdict in calls):
                source = SOURCES[hot["source"]]
                return HotMethod(bool(is_stored), source, calls, subjects(hot["allocations"]), subjects(hot["locks"]))
        raise AssertionError(f"no hot method has {callee}")


def read_page(page: Path) -> list[Recording]:
    (data,) = re.findall(r'<script id="data" type="application/json">(.*?)</script>', page.read_text(), re.DOTALL)
    return [Recording(each) for each in json.loads(data)]


def prepare(box: Sandbox) -> None:
    if not (box.folder / "Workload.class").exists():
        system.javac("-d", ".", TESTS / "recording/Workload.java", cwd=box.folder)


def carafe_record(box: Sandbox, *arguments: str) -> list[str | Path]:
    prepare(box)
    return [box.subject.home / "bin/carafe", "record", *arguments]


def record(box: Sandbox, *arguments: str, page: str = "page.html") -> Recording:
    """Takes the arguments of `java`."""
    outcome = box.run(*carafe_record(box, "-o", page, "--", "java", *arguments))
    assert (outcome.status, outcome.stderr) == (0, f"carafe: wrote {page}\n"), outcome
    (recording,) = read_page(box.folder / page)
    return recording
