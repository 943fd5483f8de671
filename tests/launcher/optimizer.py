"""What the optimising compiler promises that only a running VM can show: allocation, safepoints, limits and logs."""

import re

from tests.harness import TESTS
from tests.scenarios import Sandbox

SHAPES = """
    import java.lang.management.ManagementFactory;
    import java.util.function.IntToLongFunction;
    import java.util.stream.IntStream;

    public class Shapes {
      record Point(int x, int y) {}
      static Object sink;

      static long never(int i) {
        Point point = new Point(i, 1);
        return point.x() + point.y();
      }

      static long rarely(int i) {
        Point point = new Point(i, 1);
        if (i % 1000 == 0) sink = point;
        return point.x();
      }

      static long indexed(int i) {
        int[] counts = new int[8];
        counts[i & 7]++;
        return counts[3];
      }

      static long streamed(int count) {
        return IntStream.range(0, count).mapToObj(i -> new Point(i, 1))
            .filter(p -> p.x() > 5).mapToLong(Point::y).sum();
      }

      // Gives the library's stages other classes to see.
      static long polluted(int count) {
        return IntStream.range(0, count).mapToObj(i -> "a").filter(s -> s.length() > 0).mapToLong(String::length).sum()
            + IntStream.range(0, count).mapToObj(i -> new int[] {i}).filter(a -> a[0] > 0).mapToLong(a -> a[0]).count()
            + IntStream.range(0, count).mapToObj(i -> (long) i).filter(n -> n > 1).mapToLong(n -> n).max().orElse(0)
            + IntStream.range(0, count).mapToObj(i -> i * 0.5).filter(d -> d > 1).mapToLong(d -> 1).map(n -> -n).sum();
      }

      static long repeat(int count, IntToLongFunction work) {
        long sum = 0;
        for (int i = 0; i < count; i++) sum += work.applyAsLong(i);
        return sum;
      }

      public static void main(String[] args) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        if (args.length > 0) {
          for (int round = 0; round < 300; round++) polluted(2000);
          for (int round = 0; round < 400_000; round++) streamed(100);
          long before = threads.getCurrentThreadAllocatedBytes();
          for (int round = 0; round < 1000; round++) streamed(1000);
          System.out.println(threads.getCurrentThreadAllocatedBytes() - before);
          return;
        }
        IntToLongFunction[] works = {
            n -> repeat(n, Shapes::never), n -> repeat(n, Shapes::rarely), n -> repeat(n, Shapes::indexed),
            Shapes::streamed};
        for (IntToLongFunction work : works) {
          for (int round = 0; round < 400; round++) work.applyAsLong(2000);
          // The first runs may still pass through the lower tiers.
          long least = Long.MAX_VALUE;
          for (int run = 0; run < 6; run++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            work.applyAsLong(1_000_000);
            least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
          }
          System.out.println(least);
        }
      }
    }
"""

GUARDED = """
    public class Guarded {
      static int scramble(int x) {
        x ^= x << 13; x ^= x >>> 17; x ^= x << 5; x ^= x << 11; x ^= x >>> 7; x ^= x << 3; x ^= x >>> 9; x ^= x << 2;
        return x;
      }

      static int step(int x) {
        synchronized (new Object()) {
          x++;
        }
        return scramble(x);
      }

      public static void main(String[] args) {
        for (int i = 0; i < 500_000; i++) step(i);
      }
    }
"""

SPIN = """
    public class Spin {
      static volatile boolean isRunning;

      static int churn(int rounds) {
        int value = 1;
        for (int i = 0; i < rounds; i++) value = value / (i | 1) + i;
        return value;
      }

      public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 1000; i++) churn(1000);
        if (args.length == 0) return;
        Thread worker = new Thread(() -> {
          isRunning = true;
          churn(Integer.MAX_VALUE);
          isRunning = false;
        });
        worker.setDaemon(true);
        worker.start();
        while (!isRunning) Thread.yield();
        Thread.sleep(20);
        System.gc();
        System.out.println("collected during the loop: " + isRunning);
      }
    }
"""


def test_objects_that_do_not_escape_are_not_allocated(box: Sandbox) -> None:
    box.compile(".", {"Shapes": SHAPES})

    def allocated(*flags: str) -> list[int]:
        return [int(line) for line in box.output("java", "-Xbatch", *flags, "Shapes").split()]

    never, rarely, indexed, streamed = allocated()
    assert never == 0 and indexed == 0, (never, indexed)
    assert 1000 * 8 <= rarely <= 1000 * 24, rarely
    assert streamed < 2000, streamed
    for flag in ("-XX:-DoEscapeAnalysis", "-XX:-EliminateAllocations"):
        brought_back = allocated(flag)
        assert min(brought_back) >= 1_000_000 * 8, (flag, brought_back)


def test_a_stream_is_specialised_after_others_have_used_its_stages(box: Sandbox) -> None:
    box.compile(".", {"Shapes": SHAPES})
    assert int(box.output("java", "-Xbatch", "Shapes", "polluted")) < 1_000_000


def test_a_class_that_comes_late_leaves_tests_before_the_loop(box: Sandbox) -> None:
    late = """
        import java.util.function.IntUnaryOperator;

        class Late {
          static int apply(IntUnaryOperator step) {
            int value = 1;
            for (int i = 0; i < 1000; i++) value = step.applyAsInt(value);
            return value;
          }

          public static void main(String[] args) {
            for (int round = 0; round < 2000; round++) apply(value -> value * 3);
            for (int round = 0; round < 200; round++) apply(value -> value * 5);
          }
        }
    """
    box.compile(".", {"Late": late})
    printing = ["-XX:CompileOnly=Late::apply", "-XX:+PrintIR", "-XX:PrintIRAfter=drop_checkpoints"]
    graphs = box.output("java", "-Xbatch", *printing, "Late").split("; Late.apply")[1:]
    last = [graph for graph in graphs if " @ " not in graph.partition("\n")[0]][-1]
    assert re.search(r"multiply %\d+ 5", last), last
    assert "else loop_class" in last.partition("loop depth")[0], last


def test_locks_and_inlining_obey_their_flags(box: Sandbox) -> None:
    box.compile(".", {"Guarded": GUARDED})

    def optimized(*flags: str) -> str:
        printing = ["-XX:CompileOnly=Guarded::step", "-XX:+PrintIR", "-XX:PrintIRAfter=elide_barriers"]
        output = box.output("java", "-Xbatch", "-XX:MaxInlineSize=20", *printing, *flags, "Guarded")
        return output.rpartition("in tier 4")[2]

    assert "return" in optimized() and not re.search("monitor_enter|call_direct", optimized())
    assert "monitor_enter" in optimized("-XX:-EliminateLocks")
    assert "call_direct" in optimized("-XX:FreqInlineSize=40")


def test_the_largest_method_is_compiled_unless_time_runs_out(box: Sandbox) -> None:
    body = "x = x * 31 + 7; if (x < 0) x >>>= 1;" * 4050
    main = """public static void main(String[] args) {
      int sum = 0;
      for (int i = 0; i < 1000; i++) sum += large(i);
      System.out.println(sum);
    }"""
    box.compile(".", {"Large": f"class Large {{ static int large(int x) {{ {body} return x; }} {main} }}"})
    expected = box.like_hotspot("java", "Large")
    watched = ["-Xbatch", "-XX:+PrintCompilation", "-XX:CompileOnly=Large::large"]
    for tier, flags in ((2, []), (4, ["-Xcomp", "-XX:-TieredCompilation"])):
        output = box.output("java", *watched, *flags, "Large")
        assert f" {tier}  Large::large" in output and "not compiled" not in output and output.endswith(expected), output
    output = box.output("java", *watched, "-XX:CompileTaskTimeout=1", "Large")
    assert "not compiled: it takes more time than CompileTaskTimeout" in output and output.endswith(expected), output


def test_long_chains_and_many_loops_compile_within_the_limits(box: Sandbox) -> None:
    bodies = {
        "web": "a &= b; b &= a;" * 40 + "return a < 7 ? 1 : 0;",
        "chain": "a &= b;" * 16000 + "return a < 7 ? 1 : 0;",
        "index": "for (int i = 0; i < a; i++) { int j = i;" + "j += b;" * 6000 + "ints[j]++; } return ints[0];",
        "loops": "for (int i = 0; i < a; i++) b += ints[i];" * 1000 + "return b;",
    }
    methods = "".join(f"static int {name}(int a, int b) {{ {body} }}" for name, body in bodies.items())
    calls = " + ".join(f"{name}(9, 0)" for name in bodies)
    main = f"""public static void main(String[] args) {{
      new Thread(null, () -> System.out.println({calls}), "small", 400 << 10).start();
    }}"""
    box.compile(".", {"Odd": f"class Odd {{ static int[] ints = new int[9]; {methods} {main} }}"})
    forced = ["-Xcomp", "-XX:-TieredCompilation", "-XX:CompileOnly=Odd::*", "-XX:+PrintCompilation"]
    output = box.output("java", *forced, "Odd")
    assert all(f" 4  Odd::{name} " in output for name in bodies) and "not compiled" not in output, output
    assert output.endswith(box.like_hotspot("java", "-Xint", "Odd")), output


def test_handlers_run_when_there_is_no_room_to_rebuild_objects(box: Sandbox) -> None:
    box.compile(".", {"NoRoomToRebuild": (TESTS / "java/compiled/NoRoomToRebuild.java").read_text()})
    output = box.output("java", "-Xbatch", "-XX:-TieredCompilation", "-Xmx16m", "NoRoomToRebuild", "count")
    assert "handled 150001" in output, output


def spin(box: Sandbox, *flags: str) -> str:
    if not (box.folder / "Spin.class").exists():
        box.compile(".", {"Spin": SPIN})
    return box.output("java", "-Xbatch", "-XX:-WarmCache", "-XX:CompileOnly=Spin::churn", *flags, "Spin")


def test_a_long_counted_loop_reaches_safepoints(box: Sandbox) -> None:
    box.compile(".", {"Spin": SPIN})
    assert "collected during the loop: true" in box.output("java", "-Xbatch", "Spin", "long")


def test_ir_and_assembly_are_printed(box: Sandbox) -> None:
    ir = spin(box, "-XX:+PrintIR", "-XX:PrintIRAfter=unroll_loops")
    assert set(re.findall(r"^; Spin.churn.* in tier (.*)", ir, re.MULTILINE)) == {"4 after unroll_loops"}, ir
    assembly = spin(box, "-XX:+PrintAssembly")
    assert "; Spin.churn(I)I in tier 4" in assembly and "idiv" in assembly, assembly
    assert "; safepoint in Spin.churn(I)I @ " in assembly, assembly


def test_the_rate_of_each_tier_is_printed(box: Sandbox) -> None:
    output = spin(box, "-XX:+CITime")
    assert re.search(r"^C2 \{speed: [1-9]\d* bytes/s", output, re.MULTILINE), output


def test_a_compilation_beyond_its_memory_says_so(box: Sandbox) -> None:
    output = spin(box, "-XX:+PrintCompilation", "-XX:CompileMemoryLimit=1")
    assert "not compiled: it takes more memory than CompileMemoryLimit" in output, output
