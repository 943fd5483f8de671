"""The signals that instructions cause, and the stack's depth."""

import re
import signal
import stat

from tests.scenarios import Sandbox
from tools import system

CRASH = """
    class Crash {
      static native void fault();
      public static void main(String[] args) {
        System.loadLibrary("crash");
        fault();
      }
    }
"""
STARTED = """
    class Started {
      public static void main(String[] args) throws Exception {
        var main = Class.forName("Crash").getMethod("main", String[].class);
        new Thread(new java.util.concurrent.FutureTask<>(() -> main.invoke(null, (Object) args))).start();
      }
    }
"""
DEPTH = """
    class Depth {
      static int depth;
      static void small() { depth++; small(); }
      static void plain(int a, long b, Object c) { depth++; plain(a, b, c); }
      static long busy(int a, long b, Object c) {
        depth++;
        long x = a * 31L + b, y = b ^ a;
        return busy(a + 1, x, c) + x * y + c.hashCode();
      }
      static int reach(Runnable recursion) {
        depth = 0;
        try { recursion.run(); } catch (StackOverflowError e) {}
        return depth;
      }
      public static void main(String[] args) {
        for (Runnable recursion : new Runnable[] {Depth::small, () -> plain(0, 0, args), () -> busy(0, 0, args)}) {
          System.out.println(reach(recursion));
          for (int i = 0; i < 20; i++) reach(recursion);
          System.out.println(reach(recursion));
        }
      }
    }
"""
GREEDY = """
    class Greedy {
      public static void main(String[] args) {
        Thread.currentThread().setName("$(touch injected) %p\\n# forged");
        System.out.println(new long[10_000_000].length);
      }
    }
"""
EARLIER_HANDLER = """
    #include <signal.h>
    #include <unistd.h>
    static void handle(int number) { _exit(number == SIGSEGV ? 42 : 1); }
    __attribute__((constructor)) static void install(void) { signal(SIGSEGV, handle); }
"""


def build_crash(box: Sandbox, body: str) -> None:
    box.compile(".", {"Crash": CRASH})
    native = box.write("crash.c", f"#include <stdlib.h>\nvoid Java_Crash_fault(void) {{ {body} }}\n")
    system.compile_c("-shared", "-o", box.folder / "libcrash.so", native)


def test_each_signal_is_reported(box: Sandbox) -> None:
    faults = {
        "SIGABRT": "abort();",
        "SIGILL": "__builtin_trap();",
        "SIGFPE": "volatile int zero = 0, seven = 7; seven /= zero;",
    }
    for name, body in faults.items():
        build_crash(box, body)
        outcome = box.tool("java", "-Djava.library.path=.", "Crash")
        assert outcome.status != 0 and not outcome.stdout, outcome
        for part in (name, "libcrash.so", "Crash.fault", "Crash.main"):
            assert part in outcome.stderr, f"no {part} in {outcome}"


def test_the_report_file(box: Sandbox) -> None:
    build_crash(box, "*(volatile int*)16 = 1;")
    outcome = box.tool("java", "-Djava.library.path=.", "-Xmx48m", "-XX:OnError=cp hs_err_pid%p.log seen", "Crash")
    (file,) = box.folder.glob("hs_err_pid*.log")
    assert outcome.status == -signal.SIGABRT and file.name in outcome.stderr, outcome
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    report = (box.folder / "seen").read_text()
    for line in (
        r"#  SIGSEGV \(0xb\) at pc=0x\w+, pid=" + file.stem.removeprefix("hs_err_pid"),
        r"#  Faulting address: 0x10$",
        r"# Problematic frame:\n# C  \[libcrash\.so\+0x\w+\]  Java_Crash_fault$",
        r"j  Crash\.main\(\[Ljava/lang/String;\)V\+5  \(line 5\)$",
        r"rsp=0x00007",
        r'=> JavaThread "main" .*\n   JavaThread "Reference Handler" daemon',
        r"Command Line: .*-Xmx48m .*Crash$",
        r".* r-xp .*/libcrash\.so$",
        r" +size_t MaxHeapSize += 50331648 ",
        r" Java heap +total \d+K, used \d+K, max 49152K",
        r"END\.$",
    ):
        assert re.search(f"^{line}", report, re.MULTILINE), f"no {line} in {report}"
    assert "cut short" not in report, report


def test_where_the_report_goes(box: Sandbox) -> None:
    build_crash(box, "*(volatile int*)16 = 1;")

    def crash(flag: str) -> system.Outcome:
        quiet = ("--enable-native-access=ALL-UNNAMED", "-XX:-CreateCoredumpOnCrash")
        outcome = box.tool("java", "-Djava.library.path=.", *quiet, flag, "Crash")
        assert outcome.status == 1, outcome
        return outcome

    crash("-XX:ErrorFile=crash ü 100%%-%p.txt")
    (file,) = box.folder.glob("crash ü 100%-[0-9]*.txt")
    assert file.read_text().endswith("END.\n")
    assert crash("-XX:+ErrorFileToStdout").stdout.endswith("END.\n")
    assert crash("-XX:+ErrorFileToStderr").stderr.count("Problematic frame") == 1
    assert "room for only a part" in crash("-XX:ErrorFile=/dev/full").stderr
    assert crash("-XX:+SuppressFatalErrorMessage").stderr == ""
    assert not list(box.folder.glob("hs_err*"))
    crash("-XX:ErrorFile=absent/crash.txt")
    assert len(list(box.folder.glob("hs_err*"))) == 1


def test_names_stay_text_when_memory_runs_out(box: Sandbox) -> None:
    box.compile("a; touch injected", {"Greedy": GREEDY})
    commands = [f"-XX:{flag}=echo '%%p %t' >> ran" for flag in ("OnOutOfMemoryError", "OnError")]
    outcome = box.tool(
        "java", "-Xmx16m", "-XX:+CrashOnOutOfMemoryError", *commands, "-cp", "a; touch injected", "Greedy"
    )
    assert (box.folder / "ran").read_text() == "%p %t\n" * 2 and not (box.folder / "injected").exists(), outcome
    report = next(box.folder.glob("hs_err_pid*.log")).read_text()
    assert '"$(touch injected) %p\\x0a# forged"' in report and "OutOfMemory encountered: Java heap" in report, report


def test_native_stack_overflow_is_reported(box: Sandbox) -> None:
    build_crash(box, "for (;;) *(volatile char*)__builtin_alloca(256) = 1;")
    box.compile(".", {"Started": STARTED})
    for main in ("Crash", "Started"):
        outcome = box.tool("java", "-Djava.library.path=.", main)
        assert outcome.status != 0, outcome
        for part in ("SIGSEGV", "Java_Crash_fault", "Crash.main"):
            assert part in outcome.stderr, f"no {part} in {outcome}"


def test_an_earlier_handler_gets_its_faults(box: Sandbox) -> None:
    build_crash(box, "*(volatile int*)16 = 1;")
    library = box.folder / "libearlier.so"
    system.compile_c("-shared", "-o", library, box.write("earlier.c", EARLIER_HANDLER))
    outcome = box.tool("java", "-Djava.library.path=.", "Crash", env={"LD_PRELOAD": "./libearlier.so"})
    assert outcome.status == 42, outcome


def test_recursion_goes_as_deep_as_on_hotspot(box: Sandbox) -> None:
    box.compile(".", {"Depth": DEPTH})
    for tier in range(5):
        options = ["-Xbatch", f"-XX:TieredStopAtLevel={tier}", "Depth"]
        expected = system.run_checked([system.HOTSPOT / "bin/java", *options], box.folder).split()
        actual = box.output("java", *options).split()
        assert all(int(ours) >= int(theirs) for ours, theirs in zip(actual, expected, strict=True)), (
            tier,
            actual,
            expected,
        )


def test_a_second_thread_out_of_memory_waits_for_the_exit(box: Sandbox) -> None:
    both = """
        class Both {
          static void exhaust() { try { System.out.println(new int[1 << 28]); } catch (OutOfMemoryError e) {} }
          public static void main(String[] args) throws Exception {
            new Thread(Both::exhaust).start();
            while (!new java.io.File("begun").exists()) Thread.sleep(5);
            exhaust();
            System.exit(0);
          }
        }
    """
    box.compile(".", {"Both": both})
    actions = ["-XX:OnOutOfMemoryError=touch begun && sleep 1", "-XX:+ExitOnOutOfMemoryError"]
    assert box.tool("java", "-Xmx32m", *actions, "Both").status == 3
