"""The options that steer the compiler are obeyed, as -XX:+PrintCompilation shows."""

import re

from tests.scenarios import Sandbox

WORK = """
    public class Work {
      static int once() { return 1; }
      static int first(int i) { return i * 3; }
      static int second(int i) { return i ^ 5; }

      static int loop() {
        int sum = 0;
        for (int i = 0; i < 300_000; i++) sum += first(i) + second(i);
        return sum;
      }

      public static void main(String[] args) {
        System.out.println("result " + (once() + loop()));
      }
    }
"""


def compiled(box: Sandbox, *flags: str) -> set[str]:
    """The methods of Work that get compiled, with a leading % for on-stack replacement."""
    if not (box.folder / "Work.class").exists():
        box.compile(".", {"Work": WORK}, "-XDstringConcat=inline")
    output = box.output("java", "-XX:+PrintCompilation", "-XX:CompileCommand=quiet", *flags, "Work")
    assert "result -389226431" in output, output
    lines = re.findall(r"^ *\d+ .*? Work::\w+", output, re.MULTILINE)
    return {"%" * ("%" in line) + line.rpartition("::")[2] for line in lines}


def test_hot_methods_and_loops_are_compiled(box: Sandbox) -> None:
    methods = compiled(box, "-Xbatch")
    assert {"first", "second", "%loop"} <= methods and "once" not in methods, methods
    assert "%loop" not in compiled(box, "-Xbatch", "-XX:-UseOnStackReplacement")


def test_modes(box: Sandbox) -> None:
    assert compiled(box, "-Xint") == set()
    assert compiled(box, "-XX:+UseBytecodeInterpreter") == set()
    assert "main" in compiled(box, "-Xcomp")


def test_compile_command(box: Sandbox) -> None:
    methods = compiled(box, "-Xbatch", "-XX:CompileCommand=exclude,Work::first")
    assert "first" not in methods and "second" in methods, methods
    assert compiled(box, "-Xbatch", "-XX:CompileCommand=compileonly,*::sec*") == {"second"}
    assert compiled(box, "-Xbatch", "-XX:CompileCommand=compileonly,Work.first") == {"first"}


def test_compile_command_file(box: Sandbox) -> None:
    box.write("hïnts", "# Only two\r\n\r\ncompileonly Work first\r\n  compileonly,Work::second \r\n")
    assert compiled(box, "-Xbatch", "-XX:CompileCommandFile=hïnts") == {"first", "second"}


def test_compile_only(box: Sandbox) -> None:
    assert compiled(box, "-Xcomp", "-XX:CompileOnly=Work::once,Work::first") == {"once", "first"}
