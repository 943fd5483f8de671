"""Parsed classes, the classes of call sites and the forms of method handles are reused, and only where they fit."""

import shutil
import zipfile

from tests.scenarios import Sandbox
from tests.warm_cache import WORK_CLASSES, Cache, WorkCache

PARSED = "Parsed classes: reused"
SITES = "Classes of call sites: reused"
NEW_SITES = "Classes of call sites: not reused"
FORMS = "Method-handle forms: taken"
GENERATED_FORMS = "Method-handle forms: generated"

SITES_PROGRAM = """
    import java.io.*;
    import java.util.function.*;
    public class Sites {
      record Point(int x, String name) {}
      public static void main(String[] args) throws Exception {
        Target target = new Target();
        Action action = target::act;
        Supplier<String> text = () -> args.length + " and " + 1.5f * args.length + '!' + (long) args.length;
        System.out.println(action.run() + text.get() + new Point(1, "a") + new Point(1, "a").equals(null));
        System.out.println(action.getClass().getName() + " " + action.getClass().getDeclaredMethods().length);
        try {
          new ObjectOutputStream(new ByteArrayOutputStream()).writeObject(action);
        } catch (NotSerializableException e) {
          System.out.println(e.getMessage());
        }
      }
    }
"""
ACTION = "interface Action { String run(); }"
TARGET = 'class Target { String act() { return "own"; } }'

DEFINES = """
    import java.nio.file.*;
    import java.security.*;
    public class Defines extends SecureClassLoader {
      public static void main(String[] args) throws Exception {
        Path file = Path.of(args[1]);
        byte[] bytes = Files.readAllBytes(file);
        CodeSource source = new CodeSource(file.getParent().toUri().toURL(), (CodeSigner[]) null);
        try {
          System.out.println(new Defines().defineClass(args[0], bytes, 0, bytes.length, source));
        } catch (LinkageError e) {
          System.out.println(e);
        }
      }
    }
"""
SWAPS = """
    import java.lang.instrument.*;
    import java.nio.file.*;
    public class Swaps {
      static Instrumentation agent;
      public static void premain(String option, Instrumentation given) { agent = given; }
      public static void main(String[] args) throws Exception {
        System.out.println(Host.operator().applyAsInt(5));
        agent.redefineClasses(new ClassDefinition(Host.class, Files.readAllBytes(Path.of("later/Host.class"))));
        System.out.println(Host.operator().applyAsInt(5));
      }
    }
"""
HANDLES = """
    import static java.lang.invoke.MethodHandles.*;
    import static java.lang.invoke.MethodType.methodType;
    import java.lang.invoke.*;
    public class Handles {
      static class Shape { public String toString() { return getClass().getName(); } }
      static class Circle extends Shape {}
      public static String show(Shape shape, int size) { return shape + " " + size; }
      public static String show(Circle circle, int size) { return circle + " " + size; }
      public static void main(String[] args) throws Throwable {
        // The forms for both are alike, but for the class that they cast to.
        for (Class<?> type : new Class<?>[] {Shape.class, Circle.class}) {
          MethodType shown = methodType(String.class, type, int.class);
          MethodHandle show = insertArguments(lookup().findStatic(Handles.class, "show", shown), 1, 7);
          MethodHandle isCircle = lookup().unreflect(Class.class.getMethod("isInstance", Object.class))
              .bindTo(Circle.class).asType(methodType(boolean.class, type));
          MethodHandle choice = guardWithTest(isCircle, show, dropArguments(constant(String.class, "other"), 0, type));
          for (Object argument : new Object[] {new Shape(), new Circle(), "text"}) {
            try {
              System.out.println(choice.invokeWithArguments(argument));
              System.out.println(Handles.class.getMethod("show", type, int.class).invoke(null, argument, 1));
            } catch (ClassCastException e) {
              e.printStackTrace(System.out);
            }
          }
        }
      }
    }
"""


def test_parsed_classes_are_reused(box: Sandbox) -> None:
    cache = WorkCache(box)
    cache.work()
    assert cache.count(PARSED) == 0, cache.command("explain")
    cache.work()
    assert cache.count(PARSED) == WORK_CLASSES, cache.command("explain")


def test_a_parsed_class_is_still_refused_for_its_name_or_its_preview_features(box: Sandbox) -> None:
    box.compile("classes", {"Defines": DEFINES})
    box.compile("other", {"Plain": "class Plain {}"})
    plain = (box.folder / "other/Plain.class").read_bytes()
    (box.folder / "other/Preview.class").write_bytes(plain[:4] + b"\xff\xff" + plain[6:])
    cache = Cache(box)

    def define(name: str, file: str, *flags: str) -> str:
        return cache.run_as_cold(*flags, "-cp", "classes", "Defines", name, f"other/{file}.class").stdout

    for _ in range(3):
        assert define("Plain", "Plain") == define("Plain", "Preview", "--enable-preview") == "class Plain\n"
    assert "wrong name" in define("Other", "Plain")
    assert "--enable-preview" in define("Plain", "Preview")


def test_a_call_site_is_written_anew_only_if_what_it_links_to_has_changed(box: Sandbox) -> None:
    box.compile("classes", {"Sites": SITES_PROGRAM, "Action": ACTION, "Target": TARGET})
    cache = Cache(box)

    def run(name: str = "", source: str = "") -> str:
        if name:
            box.compile("changed", {name: source})
            shutil.copytree(box.folder / "changed", box.folder / "classes", dirs_exist_ok=True)
        outcome = cache.run_as_cold("-cp", "classes", "Sites")
        assert outcome.status == 0, outcome
        return outcome.stdout

    assert run() == run() == run()
    assert cache.count(SITES) >= 5 and cache.count(NEW_SITES) == 0, cache.command("explain")
    assert run("Target", 'class Base { String act() { return "inherited"; } } class Target extends Base {}').startswith(
        "inherited"
    )
    assert cache.count(NEW_SITES) == 1, cache.command("explain")
    assert "Non-serializable lambda" in run("Action", "interface Action extends java.io.Serializable { String run(); }")


def test_a_redefined_class_gets_no_call_site_of_its_earlier_version(box: Sandbox) -> None:
    host = "class Host { static java.util.function.IntUnaryOperator operator() { return Math::%s; } }"
    box.compile("classes", {"Swaps": SWAPS, "Host": host % "abs"})
    box.compile("later", {"Host": host % "negateExact"})
    with zipfile.ZipFile(box.folder / "agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: Swaps\nCan-Redefine-Classes: true\n")
    cache = Cache(box)
    for _ in range(3):
        assert cache.run("-javaagent:agent.jar", "-cp", "classes", "Swaps").stdout == "5\n-5\n"
    assert cache.count(SITES) >= 2, cache.command("explain")


def test_stored_forms_act_as_generated_ones(box: Sandbox) -> None:
    box.compile("classes", {"Handles": HANDLES})
    arguments = ("-cp", "classes", "Handles")
    cache = Cache(box)
    for _ in range(2):
        cache.run_as_cold(*arguments)
    lacking = cache.count(GENERATED_FORMS)
    assert lacking > 0 or cache.count(FORMS) > 0, cache.command("explain")
    cache.run("-Dcarafe.training=true", *arguments)
    assert cache.count(GENERATED_FORMS) == lacking, "a user's run stored forms"
    assert "ClassCastException" in cache.run_as_cold(*arguments).stdout
    assert cache.count(GENERATED_FORMS) == 0 and cache.count(FORMS) > 10, cache.command("explain")
    for flag in ("-esa", "-Xlog:class+load:file=loaded.log", "-Djava.lang.invoke.MethodHandle.DEBUG_NAMES=true"):
        cache.run_as_cold(flag, *arguments)
        cache.run(flag, *arguments)
        assert cache.count(FORMS) == 0, flag
