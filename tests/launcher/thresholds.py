"""When methods are compiled: at the classic policy's exact counts without tiers, and later while the queue is long."""

import re

from tests.scenarios import Sandbox

# Prints a line before each of the events that surround a threshold, so the log's lines fall between the right two.
COUNT = """
    public class Count {
      static int from;

      static void note(int count) { if (count >= from && count < from + 5) System.out.println(count); }
      static int straight(int i) { return i > 7 ? i : 7; }
      static void nineRounds() { int i = 0; do { } while (++i < 10); }
      static void loop(int end) { for (int i = 1; i < end; i++) note(i); }

      public static void main(String[] args) throws Exception {
        from = Integer.parseInt(args[1]) - 2;
        if (args[0].equals("loop")) loop(from + 5);
        for (int i = 1; !args[0].equals("loop") && i < from + 5; i++) {
          if (args.length > 2 && i == Integer.parseInt(args[2])) Thread.sleep(1500);
          note(i);
          if (args[0].equals("straight")) straight(i); else nineRounds();
        }
      }
    }
"""
SERVER = ("-server", "-XX:-TieredCompilation")


def compiled_at(box: Sandbox, flags: tuple[str, ...], method: str, expected: int, *pause_at: str) -> str:
    """Gives the number of the call or back edge that has the method compiled, and the kind of its code."""
    if not (box.folder / "Count.class").exists():
        box.compile(".", {"Count": COUNT})
    log = ["-Xbatch", "-XX:+PrintCompilation", f"-XX:CompileOnly=Count::{method}"]
    output = box.output("java", *flags, *log, "Count", method, str(expected), *pause_at)
    found = re.search(r"(?:^(\d+)\n)?^ +\d+ +\d+ (%?) +(\d)  Count::", output, re.MULTILINE)
    return f"{found[1] or 'earlier'} {found[2]}{found[3]}" if found else "later"


def test_calls_compile_at_the_classic_thresholds(box: Sandbox) -> None:
    assert compiled_at(box, ("-client",), "straight", 1500) == "1500 1"
    assert compiled_at(box, SERVER, "straight", 10000) == "10000 3"
    assert compiled_at(box, (*SERVER, "-XX:CompileThreshold=77"), "straight", 77) == "77 3"


def test_back_edges_count_as_calls(box: Sandbox) -> None:
    # A call and its nine back edges make ten, so the call after the 150th is the first to find 1,500.
    assert compiled_at(box, ("-client",), "nineRounds", 151) == "151 1"


def test_loops_are_replaced_at_the_classic_thresholds(box: Sandbox) -> None:
    # The one call counts too.
    assert compiled_at(box, ("-client",), "loop", 13994) == f"{13995 - 1} %1"
    assert compiled_at(box, SERVER, "loop", 10699) == f"{10700 - 1} %3"


def test_calls_decay_and_back_edges_do_not(box: Sandbox) -> None:
    decaying = ("-client", "-XX:CounterHalfLifeTime=1")
    assert compiled_at(box, decaying, "straight", 1500, "1001") == "later"
    assert compiled_at(box, (*decaying, "-XX:-UseCounterDecay"), "straight", 1500, "1001") == "1500 1"
    # Of 100 calls and 900 back edges, from 900 to 950 are left, however many half-lives the sleep takes.
    assert re.fullmatch(r"1(5[6-9]|60) 1", compiled_at(box, decaying, "nineRounds", 158, "101"))


def test_the_number_of_compiler_threads_is_obeyed(box: Sandbox) -> None:
    source = """
        import java.nio.file.*;
        public class Compilers {
          public static void main(String[] args) throws Exception {
            for (int i = 0; i < 100_000; i++) Integer.toString(i);
            Thread.sleep(200);
            for (Path task : Files.newDirectoryStream(Path.of("/proc/self/task")))
              System.out.print(Files.readString(task.resolve("comm")));
          }
        }
    """
    box.compile(".", {"Compilers": source})
    for count in (1, 3):
        assert box.output("java", f"-XX:CICompilerCount={count}", "Compilers").count("C1 Compiler") == count


def test_a_long_queue_raises_the_thresholds(box: Sandbox) -> None:
    methods = range(1500)
    body = "for (int i = 0; i < x; i++) s = s * 31 + (i ^ x) / 3; " * 4
    source = (
        "public class Crowd {"
        + "".join(f"static int m{i}(int x) {{ int s = {i}; {body} return s; }}" for i in methods)
        + "public static void main(String[] args) throws Exception { for (int i = 0; i < 250; i++) {"
        + "".join(f"m{i}(0);" for i in methods)
        + "} Thread.sleep(1000); } }"
    )
    box.compile(".", {"Crowd": source})

    def compiled(feedback: int) -> int:
        flags = [f"-XX:Tier3LoadFeedback={feedback}", "-XX:CICompilerCount=1", "-XX:CompileOnly=Crowd::m*"]
        return box.output("java", "-XX:+PrintCompilation", *flags, "-XX:-UseOnStackReplacement", "Crowd").count("::m")

    assert 0 < 2 * compiled(1) < compiled(1_000_000)
