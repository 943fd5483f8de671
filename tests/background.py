"""Servers that run beside a test or a benchmark, on loopback."""

import contextlib
import socket
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from tools import system
from tools.system import CheckError

LOOPBACK = "127.0.0.1"
START_SECONDS = 180


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as server:
        return int(server.getsockname()[1])


class Server:
    def __init__(self, process: "subprocess.Popen[bytes]", log: Path) -> None:
        self.process = process
        self.log = log

    def wait_until(self, is_ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not is_ready():
            if (self.process.poll() is not None and not is_ready()) or time.monotonic() > deadline:
                raise CheckError(f"The server is not ready; {self.log} ends:\n{self.output()[-3000:]}")
            time.sleep(0.05)

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def send(self, line: str) -> None:
        assert self.process.stdin
        self.process.stdin.write(f"{line}\n".encode())
        self.process.stdin.flush()

    def wait_for_text(self, text: str) -> None:
        self.wait_until(lambda: text in self.output())

    def wait_for_port(self, port: int) -> None:
        def accepts() -> bool:
            with socket.socket() as client:
                return client.connect_ex((LOOPBACK, port)) == 0

        self.wait_until(accepts)


@contextlib.contextmanager
def running(
    command: system.Command, log: Path, env: Mapping[str, str] | None = None, stdin: int = subprocess.DEVNULL
) -> Iterator[Server]:
    """It runs in the log's folder, and is killed in the end with all that it has started."""
    with (
        log.open("wb") as output,
        subprocess.Popen(
            command,
            cwd=log.parent,
            env=system.child_environment(env),
            stdin=stdin,
            stdout=output,
            stderr=output,
            process_group=0,
        ) as process,
    ):
        try:
            yield Server(process, log)
        finally:
            system.kill_group(process.pid)
