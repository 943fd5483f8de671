"""Bad input gives a message that names it and exit status 1; a crash gives a report."""

import os
import re
import signal
import subprocess
import time
import zipfile
from pathlib import Path

from tests.scenarios import Sandbox
from tools import system


def refused(box: Sandbox, *arguments: str, naming: str) -> None:
    outcome = box.tool("java", *arguments)
    assert outcome.status == 1 and naming in outcome.stdout + outcome.stderr, f"{arguments}: {outcome}"


def test_missing_main_class(box: Sandbox) -> None:
    box.compile("classes", {"Idle": "class Idle {}", "Child": "class Child extends Gone {} class Gone {}"})
    (box.folder / "classes/Gone.class").unlink()
    (box.folder / "classes/Renamed.class").write_bytes((box.folder / "classes/Idle.class").read_bytes())
    for name in ("no.Such", "Idle", "Child", "Renamed"):
        box.like_hotspot("java", "-cp", "classes", name, status=1)


def test_damaged_main_class(box: Sandbox) -> None:
    box.write("Text.class", "not a class file")
    refused(box, "Text", naming="java.lang.ClassFormatError")


def test_broken_jar(box: Sandbox) -> None:
    box.write("text.jar", "not a jar")
    with zipfile.ZipFile(box.folder / "headless.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\r\n")
    for name in ("absent.jar", "text.jar", "headless.jar"):
        box.like_hotspot("java", "-jar", name, status=1)


def test_damaged_jar_on_the_boot_class_path(box: Sandbox) -> None:
    with zipfile.ZipFile(box.folder / "boot.jar", "w", zipfile.ZIP_DEFLATED) as jar:
        jar.writestr("Main.class", bytes(range(256)))
    data = bytearray((box.folder / "boot.jar").read_bytes())
    data[data.index(b"Main.class") + len("Main.class")] = 0xFF  # No block of compressed data begins so.
    (box.folder / "boot.jar").write_bytes(data)
    refused(box, "-Xbootclasspath/a:boot.jar", "Main", naming="Main.class in boot.jar")


def test_wrong_flag(box: Sandbox) -> None:
    for flag in ("-Xnonsense", "--nonsense", "-Xmx12q", "-Xssbig"):
        refused(box, flag, "-version", naming=flag)
    refused(box, "-XX:+NoSuchFlag", "-version", naming="NoSuchFlag")
    refused(box, "-XX:MaxHeapSize=large", "-version", naming="MaxHeapSize")
    refused(box, "-XX:+MaxHeapSize", "-version", naming="MaxHeapSize")
    refused(box, "-Xms64m", "-Xmx32m", "-version", naming="heap")
    refused(box, "--add-modules", "no.such", "-version", naming="no.such")
    refused(box, f"-Dsun.boot.library.path=/{'x' * 5000}", "-version", naming="sun.boot.library.path")


def test_crash_report(box: Sandbox) -> None:
    source = "class Crash { static native void fault(); public static void main(String[] a) { %s fault(); } }"
    box.compile(".", {"Crash": source % 'System.loadLibrary("crash");'})
    native = box.write("crash.c", "void Java_Crash_fault(void) { *(volatile int*)16 = 1; }")
    system.compile_c("-shared", "-o", box.folder / "libcrash.so", native)
    outcome = box.tool("java", "-Djava.library.path=.", "Crash")
    report = outcome.stdout + outcome.stderr + "".join(log.read_text() for log in box.folder.glob("*.log"))
    assert outcome.status != 0, outcome
    for part in ("SIGSEGV", "Java_Crash_fault", "Crash.main"):
        assert part in report, f"no {part} in {report}"


def thread_writing_to_stdout(process: int) -> int:
    """Waits until a thread has been in write(1, ...) for a while."""
    earlier: set[int] = set()
    for _ in range(300):
        time.sleep(0.2)
        calls = Path(f"/proc/{process}/task").glob("*/syscall")
        writers = {int(call.parent.name) for call in calls if call.read_text().startswith("1 0x1 ")}
        if writers & earlier:
            return writers.pop()
        earlier = writers
    raise system.CheckError("no thread is writing")


def test_crash_report_names_the_method_being_compiled(box: Sandbox) -> None:
    # The compiler stops within a method once its IR has filled the pipe, which nothing reads.
    command = [str(box.subject.home / "bin/java"), "-Xcomp", "-XX:+PrintIR", "-version"]
    environment = os.environ | box.subject.environment
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=box.folder, env=environment, stdout=pipe, stderr=pipe, text=True) as java:
        try:
            os.kill(thread_writing_to_stdout(java.pid), signal.SIGILL)
            report = java.communicate(timeout=60)[1]
        finally:
            java.kill()
    assert "SIGILL" in report and re.search(r"(?i)compiling:? \S*(java|jdk|sun)[./]", report), report


def test_crash_report_outlasts_a_lock_that_is_held(box: Sandbox) -> None:
    # A pause stops with the heap's lock once its log has filled the pipe.
    box.compile(".", {"Collect": "class Collect { public static void main(String[] a) { for (;;) System.gc(); } }"})
    command = [str(box.subject.home / "bin/java"), "-Xlog:gc*", "-XX:ErrorLogTimeout=8", "Collect"]
    environment = system.child_environment(box.subject.environment)
    with subprocess.Popen(
        command, cwd=box.folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as java:
        try:
            os.kill(thread_writing_to_stdout(java.pid), signal.SIGSEGV)
            java.wait(60)
        finally:
            java.kill()
    report = (box.folder / f"hs_err_pid{java.pid}.log").read_text()
    assert report.endswith("or by ErrorLogTimeout]\n\nEND.\n") and f"Sent by process {os.getpid()}" in report, report
