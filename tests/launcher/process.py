"""What the VM does as a process: signals, options files, running out of memory, and images that jlink made."""

import re
import shutil

from tests.scenarios import Sandbox
from tools import system

SIGNALLED = """
    class Signalled {
      public static void main(String[] args) throws Exception {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        synchronized (Signalled.class) {
          new ProcessBuilder("sh", "-c", "kill -" + args[0] + " $PPID").start().waitFor();
          Thread.sleep(Long.parseLong(args[1]));
        }
      }
    }
"""
GREEDY = """
    class Greedy {
      static long[] kept;

      public static void main(String[] args) {
        for (int i = 0; i < 2; i++) {
          try {
            kept = new long[10_000_000];
          } catch (OutOfMemoryError e) {
            System.out.println("caught in " + ProcessHandle.current().pid());
          }
        }
      }
    }
"""
PROPERTY = "class Property { public static void main(String[] a) { System.out.println(System.getProperty(a[0])); } }"


def test_sigterm_runs_the_hooks(box: Sandbox) -> None:
    box.compile(".", {"Signalled": SIGNALLED})
    assert box.like_hotspot("java", "Signalled", "TERM", "60000", status=143) == "hook\n"


def test_sigquit_dumps_the_threads(box: Sandbox) -> None:
    box.compile(".", {"Signalled": SIGNALLED})
    output = box.output("java", "Signalled", "QUIT", "2000")
    head = r'^"main" #\d (\[\d+\] )?prio=5 .*\n.*State: .*\n'
    main = head + r"(\t.*\n)*\tat Signalled.main\(Signalled.java:\d\)\n\t- locked <0x"
    assert re.search(main, output, re.MULTILINE) and '"Reference Handler"' in output, output
    assert output.endswith("hook\n"), output
    output = box.output("java", "-XX:-JavaMonitorsInStackTrace", "Signalled", "QUIT", "2000")
    assert "\tat Signalled.main(" in output and "\t- " not in output, output


def test_options_file(box: Sandbox) -> None:
    box.compile(".", {"Property": PROPERTY})
    box.write("öptions", "-Dkey='a b'\r\n-Xmx64m\r\n")
    assert box.like_hotspot("java", "-Dkey=first", "-XX:VMOptionsFile=öptions", "Property", "key") == "a b\n"


def test_flags_file(box: Sandbox) -> None:
    box.write("my flags", "\ufeff# It's text\r\n\r\n  +PrintCommandLineFlags\r\nMaxHeapSize=64m # more\r\n")
    box.write("options", "'-XX:Flags=my flags'\r\n")
    chosen = box.output("java", "-XX:VMOptionsFile=options", "-version").split()
    assert {"-XX:MaxHeapSize=67108864", "-XX:+PrintCommandLineFlags"} <= set(chosen), chosen
    box.write("nested", "-XX:VMOptionsFile=options")
    outcome = box.tool("java", "-XX:VMOptionsFile=nested", "-version")
    assert outcome.status == 1 and "'nested' names another" in outcome.stderr, outcome


def test_out_of_memory_actions(box: Sandbox) -> None:
    box.compile(".", {"Greedy": GREEDY})
    assert box.like_hotspot("java", "-Xmx16m", "-XX:+ExitOnOutOfMemoryError", "Greedy", status=3).startswith("Term")
    caught = box.output("java", "-Xmx16m", "-XX:OnOutOfMemoryError=echo %p >> ran", "Greedy").splitlines()[-2:]
    assert caught == [f"caught in {(box.folder / 'ran').read_text().strip()}"] * 2, caught
    dumped = box.output("java", "-Xmx16m", f"-XX:OnOutOfMemoryError='{box.subject.home}/bin/jstack' %p", "Greedy")
    assert "at Greedy.main" in dumped, dumped
    outcome = box.tool("java", "-Xmx16m", "-XX:+CrashOnOutOfMemoryError", "Greedy")
    assert outcome.status != 0 and "Java heap space" in outcome.stderr and "Greedy.main" in outcome.stderr, outcome


def test_compressed_image(box: Sandbox) -> None:
    box.compile(".", {"Property": PROPERTY})
    linked = box.run(system.HOTSPOT / "bin/jlink", "--add-modules=java.base", "--compress=2", "--output=image")
    assert linked.status == 0, linked
    shutil.copy(box.subject.home / "lib/server/libjvm.so", box.folder / "image/lib/server")
    outcome = box.run(box.folder / "image/bin/java", *box.subject.flags, "Property", "java.vm.vendor")
    assert (outcome.status, outcome.stdout) == (0, "Carafe\n"), outcome
