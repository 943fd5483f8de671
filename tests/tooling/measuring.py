"""What the benchmarks count of a job."""

import sys

from bench.vms import measuring_program
from tests.scenarios import Sandbox
from tools import system

# The parent ends at once. What it leaves behind fills 100 MiB and computes for 0.3 s.
DETACHING = """
import os, time
if os.fork() == 0:
    filled = b"x" * (100 << 20)
    while time.process_time() < 0.3:
        pass
"""


def test_counts_a_process_that_detaches_itself(box: Sandbox) -> None:
    system.run_checked([measuring_program(), sys.executable, "-c", DETACHING], box.folder)
    _, cpu_nanos, peak_bytes = map(int, (box.folder / "costs").read_text().split())
    assert cpu_nanos >= 300_000_000, cpu_nanos
    assert peak_bytes >= 100 << 20, peak_bytes
