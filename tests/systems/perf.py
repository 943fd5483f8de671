"""Linux perf itself, which needs the kernel's leave: root, or kernel.perf_event_paranoid of 2 or less."""

from tests.launcher.perf import LEAF, OWN_FRAMES, map_of
from tests.scenarios import Sandbox


def test_perf_names_java_frames_and_their_callers(box: Sandbox) -> None:
    box.compile(".", {"Leaf": LEAF})
    java = (box.subject.home / "bin/java", *OWN_FRAMES, "-XX:+PreserveFramePointer", "-XX:+DumpPerfMapAtExit", "Leaf")
    outcome = box.run(
        "perf",
        "record",
        "--quiet",
        "-o",
        "perf.data",
        "--no-buildid",
        "--no-bpf-event",
        "-e",
        "cpu-clock:u",
        "-g",
        "--",
        *java,
    )
    assert outcome.status == 0, outcome
    script = box.run("perf", "script", "-i", "perf.data", "--no-inline", "--fields", "ip,sym").stdout
    map_of(outcome.stdout).unlink()
    stacks = [
        [line.split(maxsplit=1)[1] for line in sample.splitlines() if line.strip()] for sample in script.split("\n\n")
    ]
    callers = [stack[1] for stack in stacks if stack[:1] == ["long Leaf.leaf(long)"]]
    # Not all: perf misses the caller in the few instructions before and after the frame.
    assert callers.count("long Leaf.caller(long)") > 0.8 * len(callers) > 100, script[-2000:]
