"""Running a step of a test, with its output in the test's log."""

import os
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Mapping
from pathlib import Path

from tools.system import CheckError, Command, quote

LOG_LIMIT = 64 << 20

stopping = threading.Event()


def execute(command: Command, cwd: Path, variables: Mapping[str, object], log: Path, seconds: float) -> int:
    """Runs a command in a new process group, ends that whole group, and returns the exit status."""
    environment = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "HOME": str(cwd)}
    environment |= {key: str(value) for key, value in variables.items()}
    with open(log, "a") as out:
        settings = [f"{key}={value}" for key, value in environment.items()]
        print("\n$ cd", shlex.quote(str(cwd)), "&& env -i", quote([*settings, *command]), file=out, flush=True)
        try:
            child = subprocess.Popen(
                command,
                cwd=cwd,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=out,
                start_new_session=True,
            )
        except OSError as error:
            raise CheckError(f"cannot start {command[0]}: {error.strerror}") from None
    deadline, finished = time.monotonic() + seconds, threading.Event()
    problems: list[str] = []

    def watch() -> None:
        while not problems and not finished.wait(0.2):
            checks = {
                "interrupted": stopping.is_set(),
                "timed out": time.monotonic() > deadline,
                "too much output": log.stat().st_size > LOG_LIMIT,
            }
            problems.extend(problem for problem, happened in checks.items() if happened)
        os.killpg(child.pid, signal.SIGKILL)

    watcher = threading.Thread(target=watch)
    watcher.start()
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)  # Not reaped yet, so its id cannot be reused.
    finished.set()
    watcher.join()
    status = child.wait()
    if problems:
        raise CheckError(problems[0])
    return status
