"""Redefinition that adds and removes members, by an agent's call and by -XX:+WatchClasses."""

from bench.launch import write_agent
from tests.launcher.agents import AGENT, prepare
from tests.scenarios import Sandbox
from tools.system import Outcome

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
SWAPPING = """
    import java.util.function.Supplier;

    public class Swapping {
      public static void main(String[] folders) throws Exception {
        Subject subject = new Subject();
        Supplier<String> called = subject.make(), uncalled = subject.other();
        called.get();
        for (String folder : folders) {
          Agent.swap(folder, Subject.class);
          System.out.println(subject + " " + called.get() + " " + uncalled.get() + " " + subject.make().get());
        }
      }
    }
"""
SUBJECT = """
    import java.util.function.Supplier;

    class Subject {
      %s
      Supplier<String> make() { %s return () -> "%s"; }
      Supplier<String> other() { %s return () -> "other"; }
      public String toString() { return "" + %s; }
    }
"""
PLAIN_SUBJECT = SUBJECT % ("", "", "first", "", "0")


def swap_through(box: Sandbox, *folders: str, **versions: str) -> Outcome:
    prepare(box, Swapping=SWAPPING, Subject=PLAIN_SUBJECT)
    for folder, source in versions.items():
        box.compile(folder, {"Subject": source})
    return box.tool("java", AGENT, ENHANCED, "Swapping", *folders)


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


def test_a_file_that_stays_broken_is_named(box: Sandbox) -> None:
    box.compile("my classes", {"Watched": WATCHED.replace("sleep(500)", "sleep(5000)"), "Counter": COUNTER})
    box.compile("edited", {"Counter": EDITED})
    outcome = box.tool("java", "-XX:+WatchClasses", "-cp", "my classes", "Watched")
    assert outcome.stdout == "1\n2\n12\n" and outcome.stderr.count("Cannot redefine Counter") == 1, outcome


def test_a_field_comes_and_goes_any_number_of_times(box: Sandbox) -> None:
    fields = "long wide; String text; static int shared;"
    shown = """wide++ + text + shared++ + (text = "!")"""
    outcome = swap_through(box, *["grown", "."] * 150, grown=SUBJECT % (fields, "", "first", "", shown))
    assert outcome == Outcome(0, "0null0! first other first\n0 first other first\n" * 150, ""), outcome


def test_a_lambda_never_takes_the_body_of_another(box: Sandbox) -> None:
    inserted = 'Supplier<String> unrelated = () -> "unrelated";'
    versions = {
        "edited": SUBJECT % ("", "", "second", "", "1"),
        "shifted": SUBJECT % ("", inserted, "third", inserted, "2"),
    }
    outcome = swap_through(box, "shifted", **versions)
    assert outcome.stdout == "2 first other third\n", outcome
    outcome = swap_through(box, "edited", "shifted", "edited")
    assert outcome.stdout == "1 second other second\n2 second other third\n1 second other second\n", outcome


def test_an_added_static_field_without_its_value_is_named(box: Sandbox) -> None:
    fields = "static final Object LOCK = new Object(); static final int SIZE = 3; static int plain;"
    outcome = swap_through(box, "grown", grown=SUBJECT % (fields, "", "first", "", "LOCK + SIZE"))
    assert outcome.stdout.startswith("null3 ") and outcome.stderr.count("\n") == 1, outcome
    assert "The added field Subject.LOCK stays null" in outcome.stderr, outcome


EDITING = """
    import java.nio.file.*;

    public class Editing {
      public static void main(String[] args) throws Exception {
        Edited edited = new Edited();
        System.out.println(edited.show());
        for (var file : Path.of("edited").toFile().listFiles())
          Files.copy(file.toPath(), Path.of(file.getName()), StandardCopyOption.REPLACE_EXISTING);
        for (int tries = 0; tries < Integer.parseInt(args[0]) && edited.version() == 1; tries++) Thread.sleep(10);
        System.out.println(edited.show());
      }
    }
"""
EDITED_BODY = """
    import java.util.concurrent.TimeUnit;
    import java.util.function.Supplier;
    class Edited { int version() { return %d; } %s }
"""


def edit(box: Sandbox, before: str, after: str, *flags: str, patience: int = 3000) -> Outcome:
    box.compile(".", {"Editing": EDITING, "Edited": EDITED_BODY % (1, before)})
    box.compile("edited", {"Edited": EDITED_BODY % (2, after)})
    return box.tool("java", "-XX:+WatchClasses", *flags, "Editing", str(patience))


def test_an_enum_switch_can_gain_a_case(box: Sandbox) -> None:
    body = """
        String name(TimeUnit unit) { switch (unit) { %s case SECONDS: return "s"; case DAYS: return "d"; } return "?"; }
        String show() {
          String text = "";
          for (int i = 0; i < 50_000; i++) text = name(TimeUnit.HOURS) + name(TimeUnit.SECONDS) + name(TimeUnit.DAYS);
          return text;
        }
    """
    assert edit(box, body % "", body % 'case HOURS: return "h";', "-Xbatch") == Outcome(0, "?sd\nhsd\n", "")


def test_a_first_assertion_follows_the_options(box: Sandbox) -> None:
    body = "boolean show() { boolean ran = false; %s return ran; }"
    assert edit(box, body % "", body % "assert ran = true;") == Outcome(0, "false\nfalse\n", "")
    assert edit(box, body % "", body % "assert ran = true;", "-ea") == Outcome(0, "false\ntrue\n", "")


def test_reordered_lambdas_keep_their_bodies(box: Sandbox) -> None:
    save, delete = 'Supplier<String> save = () -> "save";', 'Supplier<String> delete = () -> "delete";'
    show = "String show() { return save.get() + version(); }"
    assert edit(box, save + delete + show, delete + save + show) == Outcome(0, "save1\nsave2\n", "")


def test_an_anonymous_class_is_edited_but_not_renumbered(box: Sandbox) -> None:
    field = 'Supplier<String> %s = new Supplier<>() { public String get() { return "%s"; } };'
    save, delete = field % ("save", "save"), field % ("delete", "delete")
    show = "String show() { return save.get(); }"
    assert edit(box, save + show, field % ("save", "keep") + show) == Outcome(0, "save\nkeep\n", "")
    for before in (save, save + delete):
        outcome = edit(box, before + show, delete + save + show, patience=150)
        assert outcome.stdout == "save\nsave\n" and "anonymous classes were renumbered" in outcome.stderr, outcome


WEAVER = """
    import java.lang.instrument.*;
    import static java.nio.charset.StandardCharsets.ISO_8859_1;

    public class Weaver implements ClassFileTransformer {
      public static void premain(String options, Instrumentation vm) { vm.addTransformer(new Weaver()); }

      public byte[] transform(ClassLoader l, String name, Class<?> old, java.security.ProtectionDomain d, byte[] code) {
        if (old != null || !"Woven".equals(name)) return null;
        return new String(code, ISO_8859_1).replace("plain", "woven").getBytes(ISO_8859_1);
      }
    }
"""
WOVEN = """
    public class Woven {
      static String text() { return "plain"; }
      public static void main(String[] args) throws Exception { Thread.sleep(1000); System.out.println(text()); }
    }
"""


def test_watching_leaves_an_agents_work_alone(box: Sandbox) -> None:
    box.compile(".", {"Weaver": WEAVER, "Woven": WOVEN})
    write_agent(box.folder, "Weaver")
    assert box.output("java", "-javaagent:agent.jar", "-XX:+WatchClasses", "Woven") == "woven\n"
