"""Stored code is reused, and is right in a run that loads, initialises and calls in another order."""

import re
import struct

from tests.scenarios import Sandbox
from tests.warm_cache import Cache

REUSED = "Compiled methods: reused"
OPTIMIZED = "Compiled methods: reused, of which optimised"
STORED = "Compiled methods: compiled in this run"

# Each argument is a phase, in which hot code takes one path or, for "all", every path. Each class says when it is
# initialised.
PHASES = """
    import java.lang.invoke.*;
    import java.util.function.*;
    public class Phases {
      static int say(String text, int value) { System.out.println(text); return value; }
      interface Shape { int area(int x); }
      static class Square implements Shape {
        static final int SCALE = say("Square", 3);
        public int area(int x) { return x * SCALE; }
      }
      static class Circle implements Shape {
        static final int[] TABLE = {say("Circle", 5), 6, 7, 8};
        public int area(int x) { return TABLE[x & 3]; }
      }
      static class Base { int weight() { return 1; } }
      static class Heavy extends Base {
        static { say("Heavy", 0); }
        int weight() { return 100; }
      }
      static final class Listener {
        static { say("Listener", 0); }
        int heard;
        int hear() { return ++heard; }
      }
      static class Broken { static final int VALUE = say("Broken", 1) / Integer.getInteger("divisor", 1); }
      static class Handles {
        static final MethodHandle CHOSEN;
        static {
          try {
            MethodType type = MethodType.methodType(int.class, int.class, int.class);
            CHOSEN = MethodHandles.lookup().findStatic(Math.class, System.getProperty("handle", "max"), type);
          } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
          }
        }
      }
      static class Pair {
        static final Object LEFT = new Object(), RIGHT = Boolean.getBoolean("same") ? LEFT : new Object();
        static final boolean IS_ON = Boolean.getBoolean("on");
        static final int LIMIT = Integer.getInteger("limit", 7);
      }
      static Shape shape;
      static Base base = new Base();
      static Listener listener;

      static int step(int path, int x) throws Throwable {
        int sum = base.weight() + (listener == null ? 0 : listener.hear()) + (shape == null ? 0 : shape.area(x));
        switch (path) {
          case 1: if (!(shape instanceof Square)) shape = new Square(); return sum;
          case 2: if (!(shape instanceof Circle)) shape = new Circle(); return sum;
          case 3: if (x == 5000) base = new Heavy(); return sum;
          case 4: if (listener == null) listener = new Listener(); return sum;
          case 5: try { return sum + Broken.VALUE; } catch (LinkageError e) { return e.getClass().getName().length(); }
          case 6: return sum + (int) Handles.CHOSEN.invokeExact(x & 15, 8);
          case 7: return sum + (Pair.LEFT == Pair.RIGHT ? 1 : 2) + (Pair.IS_ON ? 10 : 20) + x % Pair.LIMIT;
          case 8: IntUnaryOperator add = y -> y + sum; return add.applyAsInt(x) + ("x" + x).length();
          case 9: int total = sum; for (int i = 0; i < (x & 3); i++) total += Circle.TABLE[i]; return total;
          default: return sum;
        }
      }

      public static void main(String[] args) throws Throwable {
        for (String phase : args) {
          int path = phase.equals("all") ? -1 : Integer.parseInt(phase), rounds = path < 0 ? 400_000 : 6_000;
          long sum = 0;
          for (int x = 0; x < rounds; x++) sum += step(path < 0 ? x % 11 : path, x);
          System.out.println(phase + ": " + sum);
        }
      }
    }
"""

# All that flows into COPIED is constant, and yet it equals the property.
COPIES = """
    public class Copies {
      static final long COPIED, COMPUTED = Long.reverse(0x1122334455667788L);
      static {
        long copy = 0, secret = Long.getLong("secret");
        for (long bit = 1; bit != 0; bit = bit << 1) if ((secret & bit) != 0) copy = copy | bit;
        COPIED = copy;
      }
      static long mix(long value) { return (value ^ COPIED) * 31 ^ COMPUTED; }
      public static void main(String[] args) {
        long value = 0;
        for (int i = 0; i < 1_000_000; i++) value = mix(value);
        System.out.println(COMPUTED + " " + value);
      }
    }
"""
SPINS = """
    public class Spins {
      static final int DIVISOR = Integer.getInteger("divisor");
      static volatile int sink;
      static int step(int value) { return value < 0 ? 0 : value % DIVISOR; }
      public static void main(String[] args) throws Exception {
        long deadline = System.nanoTime() + 30_000_000_000L;
        while (System.in.available() == 0 && System.nanoTime() < deadline) {
          for (int i = 0; i < 1000; i++) sink = step(i);
        }
        System.out.println("result " + step(100));
      }
    }
"""
# Inlines a class that it has made, with a value of its own for the constant.
GENERATES = """
    import java.lang.invoke.MethodHandles;
    import java.nio.ByteBuffer;
    import java.nio.file.*;
    import java.util.function.LongUnaryOperator;
    public class Generates {
      public static void main(String[] args) throws Exception {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(Path.of("classes/Template.class")));
        int at = 0;
        while (bytes.getLong(at) != 0x1122334455667788L) at++;
        bytes.putLong(at, Long.getLong("secret"));
        Class<?> made = MethodHandles.lookup().defineHiddenClass(bytes.array(), true).lookupClass();
        LongUnaryOperator mix = (LongUnaryOperator) made.getDeclaredConstructor().newInstance();
        long value = 0;
        for (int i = 0; i < 2_000_001; i++) value = mix.applyAsLong(value);
        System.out.println(value);
      }
    }
    class Template implements LongUnaryOperator {
      public long applyAsLong(long value) { return value ^ 0x1122334455667788L; }
    }
"""
# Calls one method so many times, on each of the paths that it is given.
TURNS = """
    public class Turns {
      static int step(int path, int x) {
        if (path == 1) return x * 3 + Integer.bitCount(x);
        if (path == 2) return x / 7 - Integer.reverse(x);
        return -x;
      }
      public static void main(String[] args) {
        long sum = 0;
        for (int i = 1; i < args.length; i++) {
          for (int x = Integer.parseInt(args[0]); x > 0; x--) sum += step(Integer.parseInt(args[i]), x);
        }
        System.out.println(sum);
      }
    }
"""
SECRET = 0x5EC2E7A1B2C3D4E5


def trained(box: Sandbox) -> Cache:
    box.compile("classes", {"Phases": PHASES})
    cache = Cache(box)
    for _ in range(2):
        cache.run("-cp", "classes", "Phases", "3", "all")
    return cache


def run_on_copy(cache: Cache, *arguments: str) -> None:
    """Leaves the cache as it was, so that each run meets the same code."""
    before = cache.files()
    cache.run_as_cold("-cp", "classes", *arguments)
    assert cache.count(REUSED) > 0, arguments
    for path in cache.files():
        path.unlink()
    for path, content in before.items():
        path.write_bytes(content)


def test_a_repeated_run_reuses_optimised_code(box: Sandbox) -> None:
    cache = trained(box)
    log = cache.run("-XX:+PrintCompilation", "-cp", "classes", "Phases", "3", "all").stdout
    assert any(" 4  Phases::step" in line and line.endswith("stored") for line in log.splitlines()), log
    assert cache.count(OPTIMIZED) > 0
    assert cache.count(STORED) < cache.count(REUSED)


def test_paths_in_another_order(box: Sandbox) -> None:
    cache = trained(box)
    for order in ("0 9 8 7 6 5 4 3 2 1", "0 4 1 2 1 3 all", "2 0 5 8", "0"):
        run_on_copy(cache, "Phases", *order.split())


def log_of_step(cache: Cache, *arguments: str) -> list[str]:
    flags = ["-XX:+PrintCompilation", "-XX:+TraceDeoptimization", "-XX:-Inline", "-cp", "classes"]
    outcome = cache.run(*flags, *arguments)
    assert outcome.status == 0, outcome
    return [line for line in (outcome.stdout + outcome.stderr).splitlines() if re.search(r"Turns(::|\.)step", line)]


def test_profiles_add_up_and_code_recovers_from_new_behaviour(box: Sandbox) -> None:
    box.compile("classes", {"Turns": TURNS})
    cache = Cache(box)
    log_of_step(cache, "Turns", "1000000", "1")
    changed = log_of_step(cache, "Turns", "1000000", "2")
    assert changed[0].endswith("stored") and "unreached" in changed[1], changed
    # No run has taken both paths, and yet the code has them.
    [both] = log_of_step(cache, "Turns", "1000000", "1", "2")
    assert " 4  Turns::step" in both and both.endswith("stored"), both


def test_the_next_run_optimises_what_a_short_one_could_not(box: Sandbox) -> None:
    box.compile("classes", {"Turns": TURNS})
    cache = Cache(box)
    short = ("-XX:Tier3Threshold=160000", "-XX:Tier4Threshold=400000", "Turns")
    assert " 3  Turns::step" in log_of_step(cache, *short, "120000", "1")[-1]
    assert " 4  Turns::step" in log_of_step(cache, *short, "120000", "1")[-1]


def test_other_constants(box: Sandbox) -> None:
    cache = trained(box)
    for setting in ("divisor=0", "handle=min", "same=true", "on=true", "limit=3"):
        run_on_copy(cache, f"-D{setting}", "Phases", "5", "6", "7", "3", "all")


def test_only_what_the_class_file_determines_is_folded(box: Sandbox) -> None:
    box.compile("classes", {"Copies": COPIES})
    cache = Cache(box)
    computed = int(cache.run(f"-Dsecret={SECRET}", "-cp", "classes", "Copies").stdout.split()[0])
    stored = b"".join(cache.files().values())
    assert struct.pack("<q", computed) in stored
    assert struct.pack("<q", SECRET) not in stored


def test_a_long_run_gets_code_that_folds_what_the_stored_code_may_not(box: Sandbox) -> None:
    box.compile("classes", {"Spins": SPINS})
    cache = Cache(box)
    for divisor, first in ((7, ")"), (11, "stored")):
        flags = ["-XX:+PrintCompilation", "-XX:-Inline", f"-Ddivisor={divisor}"]
        with cache.start("java", *flags, "-cp", "classes", "Spins") as process:
            assert process.stdout
            optimized = (line.strip() for line in process.stdout if " 4  Spins::step" in line)
            assert next(optimized).endswith(first)
            assert next(optimized).endswith(")")
            assert f"result {100 % divisor}\n" in process.communicate("end")[0]


def test_the_constants_of_a_one_off_class_are_not_stored(box: Sandbox) -> None:
    box.compile("classes", {"Generates": GENERATES})
    cache = Cache(box)
    assert cache.run(f"-Dsecret={SECRET}", "-cp", "classes", "Generates").stdout == f"{SECRET}\n"
    assert cache.count(STORED) > 0
    assert struct.pack("<q", SECRET) not in b"".join(cache.files().values())
