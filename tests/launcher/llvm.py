"""Tier 5: when carafe-llvm is started, what it may hold on to, and what happens when it fails."""

import contextlib
import os
import re
import signal
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tests import background
from tests.scenarios import Sandbox
from tools.system import NOT_FORCED

# It stays in one loop, or in calls of one, until the file `stop` exists.
BUSY = """
    import java.io.File;

    public class Busy {
      static volatile boolean done;

      static int count(int[] values, int bound) {
        int count = 0;
        for (int value : values) if (value > bound) count++;
        return count;
      }

      public static void main(String[] args) throws Exception {
        int[] values = new int[10_000];
        java.util.Arrays.setAll(values, i -> i * 7919 % 10_000);
        Thread watcher = new Thread(() -> {
          while (!new File("stop").exists()) java.util.concurrent.locks.LockSupport.parkNanos(10_000_000);
          done = true;
        });
        watcher.start();
        boolean isRight = true;
        for (int round = 0; round < 2000 || !done; round++) isRight &= count(values, 4999) == 5000;
        // Another attempt may be under way, which takes no longer than the timeout.
        for (int i = 0; i < 200 && ProcessHandle.current().children().count() > 0; i++) Thread.sleep(10);
        System.out.println("right: " + isRight + ", children: " + ProcessHandle.current().children().count());
      }
    }
"""
SUCCESS = "right: true, children: 0"
COMPILED = r" 5  Busy::\w+( @ \d+)? \(\d+ bytes\)\n"
ONLY_BUSY = ("-XX:CompileCommand=quiet", "-XX:CompileOnly=Busy::*")


def real_program(box: Sandbox) -> Path:
    program = box.subject.home / "lib/server/carafe-llvm"
    assert program.exists(), "This home was built without LLVM."
    return program


def linked_program(box: Sandbox) -> Path:
    """carafe-llvm under a name by which this test's own can be found."""
    link = box.folder / "own-llvm"
    link.symlink_to(real_program(box))
    return link


def processes_of(program: Path) -> list[Path]:
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (folder / "cmdline").read_bytes().startswith(bytes(program) + b"\0"):
                found.append(folder)
    return found


def wait_for(holds: Callable[[], bool], pause: float = 0.02) -> None:
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(pause)


@contextlib.contextmanager
def busy(box: Sandbox, *flags: str) -> Iterator[background.Server]:
    """The program must end well when the block does."""
    if not (box.folder / "classes").exists():
        box.compile("classes", {"Busy": BUSY})
    java = [str(box.subject.home / "bin/java"), *box.subject.flags, f"-XX:WarmCacheDir={box.folder}/cache"]
    command = [*java, "-XX:+PrintCompilation", "-XX:Tier5Threshold=50", *flags, "-cp", "classes", "Busy"]
    with background.running(command, box.folder / "log", box.subject.environment) as server:
        yield server
        stop = box.write("stop", "")
        assert server.process.wait(60) == 0, server.output()
        assert SUCCESS in server.output(), server.output()
        stop.unlink()


def wait_for_code(server: background.Server) -> None:
    server.wait_until(lambda: re.search(COMPILED, server.output()) is not None)


def test_hot_loop_is_compiled_and_stored(box: Sandbox) -> None:
    program = linked_program(box)
    with busy(box, f"-XX:LLVMProgram={program}", "-XX:LLVMIdleTime=100", "-XX:+PrintLLVM") as server:
        server.wait_for_text("define ")
        wait_for(lambda: bool(processes_of(program)))
        # One look may fall between the program's fork and its parent's end.
        wait_for(lambda: not processes_of(program) and not processes_of(program))
        assert "not compiled: carafe-llvm" not in server.output()
    with busy(box, "-XX:LLVMProgram=/missing") as server:
        server.wait_until(lambda: re.search(r" 5  Busy::.* stored", server.output()) is not None)


def test_short_program_does_not_start_it(box: Sandbox) -> None:
    box.compile("classes", {"Busy": BUSY})
    box.write("stop", "")
    log = box.output("java", "-XX:+PrintCompilation", "-XX:Tier5Threshold=5000", "-cp", "classes", "Busy")
    assert SUCCESS in log
    assert not re.search(COMPILED, log), log


def test_it_holds_nothing_and_ends_with_the_vm(box: Sandbox) -> None:
    program = linked_program(box)
    with busy(box, f"-XX:LLVMProgram={program}", "-XX:LLVMIdleTime=600000") as server:
        wait_for(lambda: any(len(list((found / "task").glob("*"))) == 2 for found in processes_of(program)))
        wait_for(lambda: len(processes_of(program)) == 1)
        [process] = processes_of(program)
        held = sorted(str(link.readlink()).partition(":")[0] for link in (process / "fd").iterdir())
        assert held == ["/dev/null", "/dev/null", "socket"], held
        assert os.getpriority(os.PRIO_PROCESS, int(process.name)) == min(os.getpriority(os.PRIO_PROCESS, 0) + 5, 19)
        assert (process / "cwd").readlink() == Path("/")
        assert (process / "environ").read_bytes() == b""
        wait_for_code(server)
    wait_for(lambda: not processes_of(program))


def test_it_is_missing(box: Sandbox) -> None:
    with busy(box, "-XX:LLVMProgram=/missing") as server:
        server.wait_for_text("not compiled: cannot run /missing: No such file or directory")


def stand_in(box: Sandbox, steps: str) -> str:
    program = box.write("stand-in", f"#!/bin/sh\n{steps}\n")
    program.chmod(0o755)
    return f"-XX:LLVMProgram={program}"


READY = r"printf 'MVLL\0\0\0\0\0\0\0\0' >&0"


def test_it_crashes(box: Sandbox) -> None:
    steps = f"ulimit -c 0; exec 3<&0; ({READY}; head -c 20; exec sh -c 'kill -SEGV $$') 0<&3 &"
    with busy(box, stand_in(box, steps)) as server:
        server.wait_for_text("not compiled: carafe-llvm ended without an answer")


def test_it_talks_nonsense(box: Sandbox) -> None:
    with busy(box, stand_in(box, "echo this is no message at all >&0")) as server:
        server.wait_for_text("not compiled: carafe-llvm ended without an answer")


def test_it_hangs(box: Sandbox) -> None:
    for steps in ("exec sleep 60", f"exec 3<&0; ({READY}; cat) 0<&3 &"):
        with busy(box, stand_in(box, steps), "-XX:LLVMTimeout=300") as server:
            server.wait_for_text("not compiled: carafe-llvm did not answer in time")


def test_it_is_killed(box: Sandbox) -> None:
    program = linked_program(box)
    with busy(box, f"-XX:LLVMProgram={program}") as server:

        def has_failed() -> bool:
            for process in processes_of(program):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(int(process.name), signal.SIGKILL)
            return "not compiled: carafe-llvm ended without an answer" in server.output()

        wait_for(has_failed, pause=0.001)


def test_forced_code_falls_back_to_tier_4(box: Sandbox) -> None:
    with busy(box, *ONLY_BUSY, "-Xbatch", "-XX:+ForceLLVM", "-XX:LLVMProgram=/missing") as server:
        server.wait_for_text("not compiled: cannot run /missing")
        server.wait_until(lambda: NOT_FORCED.search(server.output()) is not None)


# It stands between the VM and carafe-llvm, and changes a number in each module.
FORGER = """#!{python}
import os, socket, subprocess

def receive(source):
    head = source.recv(12, socket.MSG_WAITALL)
    if not head:
        os._exit(0)
    size = int.from_bytes(head[8:], "little")
    return head + (source.recv(size, socket.MSG_WAITALL) if size else b"")

if os.fork() == 0:
    vm, (llvm, its_end) = socket.socket(fileno=0), socket.socketpair()
    subprocess.run(["{program}", "60000"], stdin=its_end)
    while True:
        vm.sendall(receive(llvm))
        llvm.sendall(receive(vm).replace(b"1234567", b"7654321"))
"""
STRAIGHT = """
    public class Straight {
      static Object kept;

      static synchronized int add(Object value) {
        kept = new Object[] {value};
        try {
          return Integer.parseInt((String) value) + 1234567;
        } catch (NumberFormatException e) {
          return e.getMessage().length() * 1234567;
        }
      }

      public static void main(String[] args) {
        for (int round = 0; round < 500_000; round++) add(round % 100 == 0 ? "" : "1");
        System.out.println(add("1") - 1 + " " + add("") / 20);
      }
    }
"""


def test_method_without_a_loop_runs_its_code(box: Sandbox) -> None:
    box.compile("classes", {"Straight": STRAIGHT})
    forger = box.write("forger", FORGER.format(python=sys.executable, program=real_program(box)))
    forger.chmod(0o755)

    def sums(cache: str, *flags: str) -> list[str]:
        usual = ["-Xbatch", "-XX:-Inline", f"-XX:WarmCacheDir={cache}", "-cp", "classes"]
        return box.output("java", *usual, *flags, "Straight").split()

    assert sums("plain", f"-XX:LLVMProgram={forger}") == ["1234567", "1234567"]
    assert sums("forced", f"-XX:LLVMProgram={forger}", "-XX:+ForceLLVM") == ["7654321", "7654321"]
    # The code has been stored.
    assert sums("forced", f"-XX:LLVMProgram={real_program(box)}", "-XX:+ForceLLVM") == ["7654321", "7654321"]


TRUNCATED = """
    import java.io.RandomAccessFile;
    import java.nio.ByteBuffer;
    import java.nio.channels.FileChannel;

    public class Truncated {
      static long sum(ByteBuffer bytes) {
        long sum = 0;
        int position = 0;
        try {
          for (; position < bytes.limit(); position += 4) sum += bytes.getInt(position) + 1;
        } catch (InternalError e) {
          System.out.println("fault at " + position + " after " + sum);
        }
        return sum;
      }

      public static void main(String[] args) throws Exception {
        try (RandomAccessFile file = new RandomAccessFile("mapped", "rw")) {
          ByteBuffer bytes = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 16384);
          for (int round = 0; round < 3000; round++) sum(bytes);
          file.setLength(8192);
          sum(bytes);
        }
      }
    }
"""


def test_fault_in_a_mapped_file_is_exact(box: Sandbox) -> None:
    real_program(box)
    box.compile("classes", {"Truncated": TRUNCATED})
    log = box.output("java", "-Xbatch", "-XX:+ForceLLVM", "-XX:+PrintCompilation", "-cp", "classes", "Truncated")
    assert " 5  Truncated::sum (" in log, log
    assert "fault at 8192 after 2048" in log, log
