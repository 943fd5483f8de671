"""`carafe conflicts`. HotSpot runs the same class paths, to show which jar wins and what fails."""

import re
import zipfile

from tests.scenarios import Sandbox
from tools import system
from tools.system import Outcome

OLD = """
    package lib;
    public class Api {
      public static class Same {}
      public static class Text { public int size() { return 1; } private void hide() {} public void turn() {} }
      public static class Shape {}
      public static final class Base {}
      public static class Part {}
      public static abstract class Maker {}
      public interface Listener { void start(); void stop(); }
      public static sealed class Open permits Only {}
      public static final class Only extends Open {}
      public interface Named { default void name() {} }
      public static class Limit { public static final int most = "".length(); }
    }
"""
NEW = """
    package lib;
    public class Api {
      public static class Same {}
      public static class Text {
        public static int count;
        public long size() { return 2; }
        public void hide() {}
        public static void turn() {}
        public static void shout() {}
      }
      public interface Shape { static void draw() {} }
      public static class Base {}
      public static class Part extends Same {}
      public static class Maker {}
      public static class Extra {}
      public interface Listener { void start(); }
      public static class Open {}
      public static class Only extends Open {}
      public interface Named {}
      public static class Limit { public static int most; }
    }
"""
APP = """
    import lib.Api.*;
    class Size { static void run() { new Text().size(); } }
    class Count { static void run() { Text.count++; } }
    class Hide { static void run() { new Text().hide(); } }
    class Turn { static void run() { Text.turn(); } }
    class Shout { static void run() { Runnable shout = Text::shout; } }
    class Draw { static void run() { Shape.draw(); } }
    class Extend extends Base { static void run() {} }
    class Widen { static Same run() { return new Part(); } }
    class Make { static void run() { new Maker(); } }
    class Intrude extends Open { static void run() {} }
    class Raise { static void run() { Limit.most = 1; } }
    interface Own { default void name() {} }
    class Both implements Named, Own { static void run() { new Both().name(); } }
    class Listen implements Listener {
      public void start() {}
      static void run() throws Throwable {
        try { Listener.class.getMethod("stop").invoke(new Listen()); }
        catch (java.lang.reflect.InvocationTargetException e) { throw e.getCause(); }
      }
    }
    class App {
      public static void main(String[] names) {
        for (String name : names) {
          try { Class.forName(name).getDeclaredMethod("run").invoke(null); }
          catch (Throwable e) {
            System.out.println((e instanceof Error ? e : e.getCause()).getClass().getSimpleName() + " " + name);
          }
        }
      }
    }
"""
WHO = 'class Who { public static void main(String[] args) { System.out.print("%s"); } }'


def pack(box: Sandbox, jar: str, manifest: str = "", **folders: str) -> None:
    """Each keyword is a folder of the sandbox, and its value the prefix of its files in the jar."""
    (box.folder / jar).parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(box.folder / jar, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("META-INF/MANIFEST.MF", manifest)
        for folder, prefix in folders.items():
            for file in (box.folder / folder).rglob("*.class"):
                archive.write(file, prefix + str(file.relative_to(box.folder / folder)))


def conflicts(box: Sandbox, class_path: str) -> Outcome:
    return box.run(box.subject.home / "bin/carafe", "conflicts", class_path)


def on_hotspot(box: Sandbox, *arguments: str) -> str:
    return box.run(system.HOTSPOT / "bin/java", *system.QUICK_START, "-cp", *arguments).stdout


def test_each_error_is_the_one_that_hotspot_throws(box: Sandbox) -> None:
    box.compile("old", {"Api": OLD})
    box.compile("new", {"Api": NEW})
    box.compile("app", {"App": APP + "class Optional { Object extra = new Extra(); }"}, "-cp", "new")
    for name in ("old", "new", "app"):
        pack(box, f"{name}.jar", **{name: ""})
    assert conflicts(box, "app.jar:new.jar:new").stdout == "No conflicts among 29 classes.\n"

    output = conflicts(box, "app.jar:old.jar:new.jar").stdout
    different, _, failing = output.partition("References that will fail to link:\n  from app.jar to old.jar\n")
    assert different.startswith("Classes that are defined differently:\n  old.jar wins over new.jar\n"), output
    assert "    lib.Api$Text\n" in different and "Same" not in different, output
    assert "    NoSuchMethodError: long lib.Api$Text.size(), which new.jar has (in Size)\n" in failing, output
    found = {" ".join(pair) for pair in re.findall(r"^    (\w+): .* \(in (\w+)\)$", failing, re.MULTILINE)}
    thrown = set(
        on_hotspot(box, "app.jar:old.jar:new.jar", "App", *re.findall(r"class (?!App)(\w+)", APP)).splitlines()
    )
    assert found == thrown and len(found) == 13, (found ^ thrown, output)

    alone = conflicts(box, "app.jar:old.jar").stdout
    assert alone.endswith("  from app.jar\n    NoClassDefFoundError: lib.Api$Extra (in Optional)\n"), alone


def test_the_class_path_is_read_as_the_launcher_reads_it(box: Sandbox) -> None:
    for name in ("plain", "nine", "future"):
        box.compile(name, {"Who": WHO % name})
    pack(box, "my libs/plain é.jar", plain="")
    pack(
        box,
        "multi.jar",
        "multi-release: TRUE\r\n",
        plain="",
        nine="META-INF/versions/9/",
        future="META-INF/versions/99/",
    )
    pack(box, "single.jar", "\nName: Who.class\nMulti-Release: true\n", plain="", nine="META-INF/versions/9/")
    pack(box, "pointer.jar", "Class-Path: absent.jar pointer.jar future my%20libs/pla\r\n in%20%C3%A9.jar\r\n")
    pack(box, "war.jar", future="WEB-INF/classes/")
    (box.folder / "script.jar").write_bytes(b"#!/bin/sh\n" + (box.folder / "multi.jar").read_bytes())
    for class_path, printed, verdict in (
        ("pointer.jar:nine", "plain", "my libs/plain é.jar wins over nine"),
        ("nine:my libs/*", "nine", "nine wins over my libs/plain é.jar"),
        ("multi.jar:plain", "nine", "multi.jar wins over plain"),
        ("script.jar:nine", "nine", "No conflicts among 1 "),
        ("war.jar:single.jar:plain", "plain", "No conflicts among 1 "),
    ):
        outcome = conflicts(box, class_path)
        assert on_hotspot(box, class_path, "Who") == printed, class_path
        assert verdict in outcome.stdout and (outcome.status, outcome.stderr) == (0, ""), (class_path, outcome)


def test_the_jdk_wins_over_the_class_path(box: Sandbox) -> None:
    box.compile("xml", {"Node": "package org.w3c.dom; public interface Node {}"}, "--limit-modules=java.base")
    assert "  the JDK's java.xml wins over xml\n    org.w3c.dom.Node\n" in conflicts(box, "xml").stdout


def test_bad_files_are_named(box: Sandbox) -> None:
    box.write("text.jar", "no archive")
    box.write("classes/Cut.class", "no class")
    assert conflicts(box, "text.jar") == Outcome(1, "", "carafe: cannot read text.jar as a jar\n")
    assert conflicts(box, "absent.jar").status == 1
    outcome = conflicts(box, "absent.jar:classes")
    assert outcome.stderr == "carafe: warning: absent.jar does not exist\n", outcome
    assert outcome.stdout.startswith("Class files that cannot be loaded:\n  classes\n    Cut: "), outcome
    pack(box, "damaged.jar", classes="")
    whole = (box.folder / "damaged.jar").read_bytes()
    (box.folder / "damaged.jar").write_bytes(re.sub(rb"Cut\.class...", b"Cut.class\0\0\0", whole, count=1, flags=re.S))
    assert conflicts(box, "damaged.jar") == Outcome(1, "", "carafe: Cut.class in damaged.jar is damaged\n")
