"""Libraries and tools that reach into the VM or into native code."""

import dataclasses
import json
import re

from bench import artifacts
from tests import background
from tests.harness import TESTS
from tests.scenarios import Sandbox
from tools import system

PROGRAMS = TESTS / "systems/programs"
# Later releases warn of native libraries, with the paths of the jars.
NATIVE = ["--enable-native-access=ALL-UNNAMED"]


def compiled(box: Sandbox, name: str, *coordinates: str) -> list[str]:
    """The options that put the program and its libraries on the class path."""
    path = f"{box.folder / 'classes'}:{artifacts.class_path(*coordinates) if coordinates else ''}".rstrip(":")
    system.javac("-parameters", "-proc:full", "-cp", path, "-d", box.folder / "classes", PROGRAMS / f"{name}.java")
    return ["-cp", path]


def test_netty_with_its_native_transport(box: Sandbox) -> None:
    path = compiled(box, "NativeEcho", "io.netty:netty-transport-native-epoll:4.2.21.Final:linux-x86_64")
    assert "echoed" in box.like_hotspot("java", *NATIVE, *path, "NativeEcho")


def test_jna(box: Sandbox) -> None:
    path = compiled(box, "NativeAccess", "net.java.dev.jna:jna:5.19.1")
    assert "printed 7 2.50 9 2\nerrno 9\n" in box.like_hotspot("java", *NATIVE, *path, "NativeAccess")


def test_sqlite(box: Sandbox) -> None:
    path = compiled(box, "Sqlite", "org.xerial:sqlite-jdbc:3.54.1.0")
    assert "rows 997" in box.like_hotspot("java", *NATIVE, *path, "Sqlite")


def test_jol(box: Sandbox) -> None:
    path = compiled(box, "Layouts", "org.openjdk.jol:jol-core:0.17")
    output = box.output("java", "-Djdk.attach.allowAttachSelf", *path, "Layouts")
    assert "Integer 8\nString 40\nobjects 4\n" in output and "HashMap.table" in output, output


def test_jmh_with_its_allocation_profiler(box: Sandbox) -> None:
    path = compiled(box, "Measured", "org.openjdk.jmh:jmh-generator-annprocess:1.37")
    brief = ["-f", "1", "-wi", "2", "-w", "300ms", "-i", "2", "-r", "300ms", "-foe", "true"]
    output = box.output(
        "java", "-Djava.io.tmpdir=.", *path, "org.openjdk.jmh.Main", *brief, "-prof", "gc", "-rf", "json"
    )
    [result] = json.loads((box.folder / "jmh-result.json").read_text())
    assert "Carafe" in result["vmName"] and "Blackhole mode: compiler" in output, output
    assert 1000 <= result["secondaryMetrics"]["gc.alloc.rate.norm"]["score"] < 1020, output


def test_jcstress(box: Sandbox) -> None:
    path = compiled(box, "Races", "org.openjdk.jcstress:jcstress-core:0.16")
    patient = Sandbox(dataclasses.replace(box.subject, timeout_factor=10 * box.subject.timeout_factor), box.folder)
    output = patient.output("java", *path, "org.openjdk.jcstress.Main", "-m", "sanity", "-time", "300", "-v")
    assert "Failed tests: No matches" in output and "Error tests: No matches" in output, output[-4000:]
    tests = (PROGRAMS / "Races.java").read_text().count("@JCStressTest")
    assert len(set(re.findall(r"\[OK\] (races\S+)", output))) == tests, output[-4000:]


def test_swing_window(box: Sandbox) -> None:
    path = compiled(box, "Window")
    server = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24"]
    with background.running(server, box.folder / "display.log") as screen:
        screen.wait_until(lambda: bool(re.search(r"(?m)^\d+\n", screen.output())))
        display = {"DISPLAY": ":" + re.findall(r"(?m)^\d+$", screen.output())[0]}
        assert box.output("java", *path, "Window", "carafe.png", env=display) == "button 00ff00\n"
        box.run(system.HOTSPOT / "bin/java", *path, "Window", "hotspot.png", env=display)
    assert (box.folder / "carafe.png").read_bytes() == (box.folder / "hotspot.png").read_bytes()


def test_jshell(box: Sandbox) -> None:
    box.write(
        "session.jsh",
        """
        int twice(int x) { return x * 2; }
        var numbers = IntStream.range(0, 5).map(x -> twice(x)).boxed().toList();
        int twice(int x) { return x * 3; }
        System.out.println(numbers + " " + twice(5) + " " + System.getProperty("java.vm.name"));
        /exit
    """,
    )
    output = box.output("jshell", "-J-Djava.util.prefs.userRoot=.", "--startup", "DEFAULT", "session.jsh")
    assert output.startswith("[0, 2, 4, 6, 8] 15 OpenJDK Carafe"), output
