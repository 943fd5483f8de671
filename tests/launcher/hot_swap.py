"""Redefinition that adds and removes members, by an agent's call and by -XX:+WatchClasses."""

from tests.launcher.agents import AGENT, prepare
from tests.scenarios import Sandbox

ENHANCED = "-XX:+AllowEnhancedClassRedefinition"

FIRST = """
    interface Shape { default String show() { return "shape"; } }
    class Base implements Shape {
      int count = 5;
      String dropped = "dropped";
      public String toString() { return "base " + count; }
      String gone() { return "gone"; }
      static String report(Base base) { return "first " + base.count; }
    }
    class Derived extends Base {
      long own = 7;
      String twin() { return "derived twin"; }
    }
"""
SECOND = """
    interface Shape { default String show() { return "shape " + sides(); } default int sides() { return 0; } }
    class Base implements Shape {
      static final String CONSTANT = "constant";
      static long total;
      double weight;
      String label;
      volatile int count = 6;
      Base() {}
      Base(String label) { this.label = label; }
      public int sides() { return 3; }
      public String toString() { return "base " + count; }
      String twin() { return "base twin"; }
      static String report(Base base) {
        java.util.function.Supplier<String> lambda = () -> base.label + " " + base.weight + " " + base.twin();
        String before = lambda.get();
        base.label = new String("set");
        base.weight = 1.5;
        System.gc();
        return before + ", " + lambda.get() + ", " + base.count + " " + ++total + " " + new Base("made").label;
      }
    }
    class Derived extends Base {
      Object extra;
      long own = 7;
      String twin() { return "derived twin"; }
      public String toString() { return "derived " + own + " " + extra; }
    }
"""
GROWING = """
    import java.lang.reflect.*;
    import java.util.*;

    public class Growing {
      static int describe(Object object) { return object.toString().charAt(0); }

      public static void main(String[] args) throws Exception {
        Base base = new Base();
        Derived derived = new Derived();
        int hash = derived.hashCode();
        Method report = Base.class.getDeclaredMethod("report", Base.class);
        for (int i = 0; i < 50_000; i++) describe(derived.show() + base.gone() + describe(derived));
        Agent.swap("second", Shape.class, Derived.class, Base.class);
        System.out.println(Base.report(base));
        System.out.println(report.invoke(null, derived));
        System.out.println(derived + " " + (char) describe(derived)
            + " " + derived.show() + " " + (hash == derived.hashCode()));
        System.out.println(new TreeSet<>(Arrays.stream(Base.class.getDeclaredFields()).map(Field::getName).toList()));
        System.out.println(Base.class.getDeclaredField("CONSTANT").get(null)
            + " " + Base.class.getDeclaredField("label").get(base));
        try {
          base.gone();
        } catch (NoSuchMethodError e) {
          System.out.println(e.getMessage());
        }
        Agent.swap(".", Base.class, Derived.class, Shape.class);
        System.out.println(Base.report(derived) + " " + derived + " " + base.gone()
            + " " + base.dropped + " " + base.show());
      }
    }
"""
WATCHED = """
    import java.nio.file.*;

    public class Watched {
      public static void main(String[] args) throws Exception {
        Counter counter = new Counter();
        System.out.println(counter.next());
        byte[] edited = Files.readAllBytes(Path.of("edited/Counter.class"));
        Path file = Path.of("my classes/Counter.class");
        Files.write(file, java.util.Arrays.copyOf(edited, edited.length / 2));
        Thread.sleep(500);
        System.out.println(counter.next());
        Files.write(file, edited);
        while (!counter.toString().equals("edited")) Thread.sleep(10);
        System.out.println(counter.next());
      }
    }
"""
COUNTER = "class Counter { int count; int next() { return ++count; } }"
EDITED = """
    class Counter {
      int step;
      int count;
      int next() { return count += step += 10; }
      public String toString() { return "edited"; }
    }
"""


def test_members_come_and_go(box: Sandbox) -> None:
    prepare(box, Growing=GROWING, Base=FIRST)
    box.compile("second", {"Base": SECOND})
    assert box.output("java", AGENT, ENHANCED, "-Xbatch", "Growing").splitlines() == [
        "null 0.0 base twin, set 1.5 base twin, 5 1 made",
        "null 0.0 derived twin, set 1.5 derived twin, 5 2 made",
        "derived 7 null d shape 3 true",
        "[CONSTANT, count, label, total, weight]",
        "constant set",
        "'java.lang.String Base.gone()'",
        "first 5 base 5 gone null shape",
    ]
    box.compile("second", {"Base": SECOND.replace("double weight;", "double weight, height;")})
    cramped = box.tool("java", AGENT, ENHANCED, "-XX:RedefinitionReserve=2", "Growing")
    assert cramped.status == 1 and "no room for the field height" in cramped.stderr, cramped


def test_a_rewritten_file_is_swapped_in_once_it_is_whole(box: Sandbox) -> None:
    box.compile("my classes", {"Watched": WATCHED, "Counter": COUNTER})
    box.compile("edited", {"Counter": EDITED})
    outcome = box.tool("java", "-XX:+WatchClasses", "-cp", "my classes", "Watched")
    assert (outcome.stdout, outcome.stderr) == ("1\n2\n12\n", ""), outcome
