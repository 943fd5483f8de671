"""The signals that instructions cause, and the stack's depth."""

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
      static void recurse(int a, long b, Object c) { depth++; recurse(a, b, c); }
      public static void main(String[] args) {
        try { recurse(0, 0, args); } catch (StackOverflowError e) { System.out.println(depth); }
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
    expected = int(system.run_checked([system.HOTSPOT / "bin/java", "-Xint", "Depth"], box.folder))
    actual = int(box.output("java", "-Xint", "Depth"))
    assert actual >= expected, f"{actual} frames, and {expected} on HotSpot"
