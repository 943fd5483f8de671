"""`carafe record`: what a recording finds, and how the command treats its child and its files."""

import contextlib
import os
import pty
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from tests.recordings import THREAD_WITH_MARKUP, Recording, carafe_record, prepare, read_page, record
from tests.scenarios import TIMEOUT, Sandbox
from tools import system


@contextlib.contextmanager
def started(box: Sandbox, *command: str | Path, stdin: int = subprocess.PIPE) -> Iterator["subprocess.Popen[str]"]:
    """Once it has printed a line."""
    environment = system.child_environment(box.subject.environment)
    with subprocess.Popen(
        command,
        cwd=box.folder,
        env=environment,
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        try:
            assert process.stdout and process.stdout.readline()
            yield process
        finally:
            process.kill()


def check_arithmetic(recording: Recording) -> None:
    """A sampler that waits for safepoints would find neither method."""
    heavy, light = recording.own_weight("Workload.heavy"), recording.own_weight("Workload.light")
    assert heavy > light > 0 and heavy + light > 0.6 * recording.weight(lambda s: s.thread == "main"), (
        heavy,
        light,
    )
    stacks = {sample.frames for sample in recording.samples if sample.frames[-1:] == ("Workload.heavy",)}
    assert {(stack[0], stack[-2]) for stack in stacks} == {("Workload.main", "Workload.arithmetic")}, stacks


def check_objects(recording: Recording) -> None:
    method = recording.optimised("Workload.objects")
    assert method.allocations == {
        ("Workload$Point", "removed", ""),
        ("Workload$Point", "delayed", "it is stored in a static field"),
        ("Workload$Counter", "removed", ""),
        ("[J", "kept", "it is stored in a static field"),
    }, method.allocations
    assert {(kind, fate) for kind, fate, _ in method.locks} == {
        ("Workload$Counter", "removed"),
        ("Workload$Counter", "kept"),
    }
    assert ("Workload$Point.x", "yes: it is trivial") in method.calls, method.calls


def test_time_and_escapes_are_found_in_fresh_and_in_stored_code(box: Sandbox) -> None:
    arguments = ("-Xbatch", f"-XX:WarmCacheDir={box.folder}/cache", "Workload")
    fresh = record(box, *arguments, "arithmetic")
    check_arithmetic(fresh)
    assert fresh.optimised("Workload.heavy").source == "compilation"
    check_objects(record(box, *arguments, "objects", page="objects.html"))

    warm = record(box, *arguments, "arithmetic", "arithmetic", "objects", page="warm.html")
    check_arithmetic(warm)
    check_objects(warm)
    method = warm.optimised("Workload.heavy")
    assert (method.is_stored, method.source) == (True, "same code"), method
    assert "reused, of which optimised" in warm.data["warm"]["counters"]


def test_all_kinds_of_work_are_told_apart(box: Sandbox) -> None:
    work = ("native", "objects", "collect", "redeploy", "deep", "markup")
    recording = record(box, "-Xbatch", "-Dpassword=hunter2", "Workload", *work)
    assert recording.weight(
        lambda s: "java/util/zip/Deflater.deflateBytesBytes" in s.frames and "Workload.compress" in s.frames
    )
    assert recording.weight(lambda s: s.activity == "collector" and "java/lang/System.gc" in s.frames)
    compiling = record(box, "-Xcomp", "Workload", page="compiling.html")
    assert compiling.weight(lambda s: s.activity == "compiler" and "carafe::compiler::compile" in s.frames)
    assert recording.weight(lambda s: "Workload$Plugin.run" in s.frames), "frames of unloaded classes keep their names"
    assert recording.weight(lambda s: s.frames[:2] == ("", "Workload.recurse"))
    assert recording.weight(lambda s: s.thread == THREAD_WITH_MARKUP)
    data = recording.data
    assert 0.7 < recording.weight(lambda _: True) * data["sampleMillis"] / data["cpuMillis"] < 1.2
    assert [name for _, name in data["classes"]["rows"]].count("Workload$Plugin") == 4
    assert {is_full for _, _, is_full, _, _ in data["pauses"]["rows"]} == {0, 1}
    assert data["deoptimizations"]["count"] > 0 and {row[2] for row in data["code"]} >= {2, 3, 4}
    assert "java.lang.String" in [name for name, _, _ in data["memory"]["classes"]]
    assert sum(resident for _, resident, _ in data["memory"]["parts"]) > 5 * 2**20
    page = (box.folder / "page.html").read_text()
    assert "<img" not in page and "hunter2" not in page


def test_virtual(box: Sandbox) -> None:
    """A virtual thread has its whole stack, although most of that stays in the heap. JDK 17 has no such threads."""
    if system.RELEASE < 21:
        return
    stacks = {s.frames for s in record(box, "Workload", "virtual").samples if s.thread == "Virtual threads"}
    depths = {stack.count("Workload.parkDeep") for stack in stacks if "Workload.arithmetic" in stack}
    assert depths == {31}, depths


def test_a_running_process_is_recorded(box: Sandbox) -> None:
    prepare(box)
    flags = ("-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Workload::arithmetic")
    with started(box, box.subject.home / "bin/java", *flags, "Workload", "arithmetic", "ready", "serve") as server:
        outcome = box.run(*carafe_record(box, "-o", "timed.html", "--seconds", "1", str(server.pid)))
        assert outcome.status == 0, outcome
        (recording,) = read_page(box.folder / "timed.html")
        assert recording.optimised("Workload.heavy").source == "same code" and recording.own_weight("Workload.heavy")

        with started(box, *carafe_record(box, "-o", "interrupted.html", str(server.pid))) as recorder:
            second = box.run(*carafe_record(box, "-o", "second.html", str(server.pid)))
            assert second.status == 1 and "being recorded already" in second.stderr, second
            recorder.send_signal(signal.SIGINT)
            assert recorder.wait(TIMEOUT) == 0
        with started(box, *carafe_record(box, "-o", "ended.html", str(server.pid))) as recorder:
            server.communicate("stop\n", TIMEOUT)
            assert (server.returncode, recorder.wait(TIMEOUT)) == (0, 0)
    assert sorted(page.name for page in box.folder.glob("*.html") if read_page(page)) == [
        "ended.html",
        "interrupted.html",
        "timed.html",
    ]


def test_a_recording_that_nobody_waits_for_is_dropped(box: Sandbox) -> None:
    def is_recorded(process: int) -> bool:
        return "Recorder\n" in [name.read_text() for name in Path(f"/proc/{process}/task").glob("*/comm")]

    script = "java Workload ready sleep >started </dev/null 2>&1 & until [ -s started ]; do sleep 0.05; done; echo $!"
    path = {"PATH": f"{box.subject.home}/bin:/usr/bin:/bin"}
    outcome = box.run(*carafe_record(box, "--", "sh", "-c", f"{script}; cat /proc/$!/task/*/comm"), env=path)
    daemon, *threads = outcome.stdout.splitlines()
    try:
        assert "Recorder" in threads, outcome
        deadline = time.monotonic() + TIMEOUT
        while is_recorded(int(daemon)):
            assert time.monotonic() < deadline
            time.sleep(0.05)
    finally:
        os.kill(int(daemon), signal.SIGKILL)


def test_the_status_and_signals_are_passed_on(box: Sandbox) -> None:
    assert box.run(*carafe_record(box, "-o", "exit.html", "--", "java", "Workload", "exit")).status == 7
    sleeper = ("--", "java", "Workload", "ready", "sleep")
    with started(box, *carafe_record(box, "-o", "terminated.html", *sleeper)) as recorder:
        recorder.terminate()
        assert recorder.wait(TIMEOUT) == 128 + signal.SIGTERM
    keyboard, terminal = pty.openpty()
    at_terminal = ("env", "--default-signal", "setsid", "--ctty")
    with started(box, *at_terminal, *carafe_record(box, "-o", "typed.html", *sleeper), stdin=terminal) as recorder:
        os.write(keyboard, b"\x03")
        assert recorder.wait(TIMEOUT) == 128 + signal.SIGINT
    os.close(keyboard)
    os.close(terminal)
    assert all(read_page(box.folder / f"{name}.html") for name in ("exit", "terminated", "typed"))

    killed = box.run(*carafe_record(box, "-o", "killed.html", "--", "sh", "-c", "kill -KILL $$"))
    assert killed.status == -signal.SIGKILL and "There is no recording" in killed.stderr, killed
    assert box.run(*carafe_record(box, "-o", "killed.html", "--", "./absent")).status == 127
    assert not (box.folder / "killed.html").exists()


def test_a_vm_that_ends_for_lack_of_memory_leaves_its_recording(box: Sandbox) -> None:
    hoard = "class Hoard { Hoard next; public static void main(String[] a) { for (Hoard h = null;;) h = new Hoard(h); }"
    box.compile(".", {"Hoard": hoard + " Hoard(Hoard next) { this.next = next; } }"})
    for flag, status in (("Exit", 3), ("Crash", 1)):
        java = ("java", "-Xmx16m", f"-XX:+{flag}OnOutOfMemoryError", "-XX:-CreateCoredumpOnCrash", "Hoard")
        outcome = box.run(*carafe_record(box, "-o", f"{flag}.html", "--", *java))
        (recording,) = read_page(box.folder / f"{flag}.html")
        name, _, size = recording.data["memory"]["classes"][0]
        assert (outcome.status, name) == (status, "Hoard") and size > 8 << 20, outcome


def test_the_end_of_main_does_not_overtake_the_exit_for_lack_of_memory(box: Sandbox) -> None:
    source = """
        class Overtaking {
          public static void main(String[] args) throws Exception {
            Thread greedy = new Thread(() -> System.out.println(new long[1 << 26]));
            greedy.setDaemon(true);
            greedy.start();
            while (!new java.io.File("full").delete()) Thread.sleep(1);
          }
        }
    """
    box.compile(".", {"Overtaking": source})
    java = ("java", "-Xmx16m", "-XX:+ExitOnOutOfMemoryError", "-XX:OnOutOfMemoryError=touch full; sleep 0.5")
    assert box.tool(*java, "Overtaking").status == 3
    outcome = box.run(*carafe_record(box, "-o", "page.html", "--", *java, "Overtaking"))
    assert outcome.status == 3 and read_page(box.folder / "page.html"), outcome


def test_each_vm_of_a_script_is_in_the_page(box: Sandbox) -> None:
    java = box.subject.home / "bin/java"
    box.run(*carafe_record(box, "--", "sh", "-c", '"$0" Workload ready; "$0" Workload exit', str(java)))
    (page,) = box.folder.glob("carafe-*.html")
    assert [recording.data["process"]["program"] for recording in read_page(page)] == ["Workload"] * 2


def test_the_page_is_private_and_replaces_nothing(box: Sandbox) -> None:
    name = "a pagé.html"
    record(box, "Workload", page=name)
    assert (box.folder / name).stat().st_mode & 0o777 == 0o600
    (box.folder / "link.html").symlink_to("elsewhere")
    before = (box.folder / name).read_bytes()
    for taken in (name, "link.html"):
        outcome = box.run(*carafe_record(box, "-o", taken, "--", "java", "Workload", "ready"))
        assert (outcome.status, outcome.stdout) == (1, "") and "replaces no file" in outcome.stderr, outcome
    assert (box.folder / name).read_bytes() == before and not (box.folder / "elsewhere").exists()


def test_a_full_disk_is_reported_and_the_program_goes_on(box: Sandbox) -> None:
    (box.folder / "tmp").mkdir()
    command = carafe_record(box, "-o", "page.html", "--", "java", "-XX:-UsePerfData", "Workload", "ready", "exit")
    for limit, message in ((1000, "Cannot write the recording in"), (200_000, "Cannot write page.html")):
        outcome = box.run("prlimit", f"--fsize={limit}", *command, env={"TMPDIR": str(box.folder / "tmp")})
        assert (outcome.status, outcome.stdout) == (7, "ready\n") and message in outcome.stderr, outcome
        assert not (box.folder / "page.html").exists() and not list((box.folder / "tmp").iterdir())


def test_what_cannot_be_recorded_is_refused(box: Sandbox) -> None:
    prepare(box)
    with started(box, system.HOTSPOT / "bin/java", "Workload", "ready", "sleep") as hotspot:
        cases = {
            (str(hotspot.pid),): "does not run on Carafe",
            ("2147483647",): "No such process",
            ("--seconds", "1", "--", "java", "Workload"): "--seconds is for a running process",
            ("-o", "absent/page.html", "--", "java", "Workload"): "Cannot create absent/page.html",
        }
        for arguments, message in cases.items():
            outcome = box.run(*carafe_record(box, *arguments))
            assert outcome.status == 1 and message in outcome.stderr, outcome
    assert not list(box.folder.glob("*.html"))
