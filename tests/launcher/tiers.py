"""Hot code climbs the tiers, is inlined by its profile, and is profiled again when it proves that wrong."""

import re

from tests.scenarios import Sandbox

CLIMB = """
    public class Climb {
      interface Shape { int area(); }
      record Square(int side) implements Shape { public int area() { return side * side; } }
      record Line() implements Shape { public int area() { return 0; } }
      record Dot() implements Shape { public int area() { return 1; } }

      static int measure(Shape shape) { return shape.area(); }
      static int squares(Shape shape, int i) { return i < 0 ? -1 : measure(shape); }
      static int lines(Shape shape) { return measure(shape) + 1; }

      public static void main(String[] args) {
        Shape square = new Square(3), line = new Line(), dot = new Dot();
        long sum = 0;
        for (int i = 0; i < 300_000; i++) sum += squares(square, i) + lines(line);
        System.out.println("second phase");
        for (int i = 0; i < 300_000; i++) sum += squares(i % 2 == 0 ? square : dot, i - 100);
        System.out.println("result " + sum);
      }
    }
"""


def climb(box: Sandbox, *flags: str) -> str:
    if not (box.folder / "Climb.class").exists():
        box.compile(".", {"Climb": CLIMB}, "-XDstringConcat=inline")
    quiet = ["-XX:CompileCommand=quiet", "-XX:CompileCommand=exclude,Climb::main"]
    output = box.output("java", "-Xbatch", "-XX:+PrintCompilation", *quiet, *flags, "Climb")
    assert "result 4499400" in output, output
    return output


def tiers(output: str) -> str:
    return "".join(re.findall(r" (\d)  Climb::squares \(\d+ bytes\)$", output, re.MULTILINE))


def test_a_method_climbs_and_is_profiled_again(box: Sandbox) -> None:
    first, _, second = climb(box).partition("second phase")
    assert re.fullmatch("2(34)+", tiers(first)), tiers(first)
    assert re.fullmatch("(34)+", tiers(second)), tiers(second)


def test_the_highest_tier_is_obeyed(box: Sandbox) -> None:
    assert tiers(climb(box, "-XX:TieredStopAtLevel=0")) == ""
    assert tiers(climb(box, "-XX:TieredStopAtLevel=1")) == "1"
    assert tiers(climb(box, "-client")) == "1"
    assert tiers(climb(box, "-XX:TieredStopAtLevel=2")) == "2"
    assert tiers(climb(box, "-XX:TieredStopAtLevel=3")) == "23"
    assert tiers(climb(box, "-XX:-TieredCompilation")).startswith("34")


def test_shared_code_has_a_profile_for_each_caller(box: Sandbox) -> None:
    first = climb(box, "-XX:+PrintInlining").partition("second phase")[0]
    for caller, shape in [("squares", "Square"), ("lines", "Line")]:
        inlining = re.findall(rf" 4  Climb::{caller} \(\d+ bytes\)\n((?: +@ .*\n)+)", first)[-1]
        assert re.findall(r"Climb\$(\w+)\.area\(\)I   (\w+)", inlining) == [(shape, "yes")], inlining


def test_a_pruned_null_path_is_built_once_it_is_taken(box: Sandbox) -> None:
    source = """
        public class Nulls {
          static int hash(String text) { return text == null ? 1 : text.length(); }
          public static void main(String[] args) {
            for (int i = 0; i < 400_000; i++) hash(i < 300_000 ? "" : null);
          }
        }
    """
    box.compile(".", {"Nulls": source})
    output = box.output("java", "-Xbatch", "-XX:+TraceDeoptimization", "-XX:CompileOnly=Nulls::hash", "Nulls")
    assert 1 <= output.count(": unreached\n") <= 8 and "null_check" not in output, output[-500:]


def test_stress_deoptimizes_and_changes_no_result(box: Sandbox) -> None:
    output = climb(box, "-XX:DeoptimizationStressInterval=1000", "-XX:+TraceDeoptimization")
    assert output.count(": stress\n") > 300


def test_commands_choose_the_methods_to_print(box: Sandbox) -> None:
    for command, mark in (("PrintIR", "= parameter 0"), ("print", "ret")):
        output = climb(box, "-client", f"-XX:CompileCommand={command},Climb::lines")
        printed = [part for part in re.split(r"^ +\d+ +\d+ +1  ", output, flags=re.MULTILINE) if f" {mark}" in part]
        assert [part.split()[0] for part in printed] == ["Climb::lines"], output[-2000:]
