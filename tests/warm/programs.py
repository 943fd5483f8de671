"""A program cannot tell that it runs warm, and the cache learns nothing that the program computes."""

import secrets
import shutil
import struct

from tests.scenarios import Sandbox
from tests.warm_cache import OPTIMIZED, REUSED, UNKNOWN, WORK_CLASSES, Cache, WorkCache
from tools import system

SECRETS = """
    public class Secrets {
      static final java.security.SecureRandom RANDOM = new java.security.SecureRandom();
      static final String TEXT = System.getenv("SECRET");
      static final long VARIABLE = Long.parseLong(TEXT), PROPERTY = Long.getLong("secret"), DRAWN = RANDOM.nextLong();
      static final int NARROW = RANDOM.nextInt() | 0x01010101;
      static final Long BOXED = RANDOM.nextLong();
      record Holder(long value) {}
      static final Holder HELD = new Holder(RANDOM.nextLong());
      static long mix(long value) {
        return ((value ^ VARIABLE) * PROPERTY + DRAWN ^ BOXED) * HELD.value() + NARROW + TEXT.charAt(3);
      }
      public static void main(String[] args) {
        long value = 0;
        for (int i = 0; i < 1_000_000; i++) value = mix(value);
        System.out.println(VARIABLE + " " + PROPERTY + " " + DRAWN + " " + BOXED + " " + HELD.value() + " " + NARROW);
        System.out.println(value + " " + mix(value));
      }
    }
"""
OBEYS = """
    public class Obeys {
      static int checked;
      static int step(int value) {
        assert ++checked > 0;
        return value * 3 + Tuning.factor();
      }
      public static void main(String[] args) throws Exception {
        int value = 0;
        for (int i = 0; i < 600_000; i++) value = step(value);
        System.out.println("value " + value + ", checked " + checked);
        System.out.println("opened " + String.class.getDeclaredField("value").trySetAccessible());
        try {
          System.out.println("made " + ((Object) Maker.make()).getClass());
        } catch (VerifyError e) {
          System.out.println("refused");
        }
      }
    }
    class Tuning { static int factor() { return 0x12345678; } }
    class Maker { static Parent make() { return new Child(); } }
    class Parent {}
    class Child extends Parent {}
"""
AGENT = """
    import java.lang.instrument.*;
    import java.nio.charset.StandardCharsets;
    public class Agent implements ClassFileTransformer {
      static String replacement;
      public static void premain(String option, Instrumentation instrumentation) {
        replacement = option;
        instrumentation.addTransformer(new Agent());
      }
      public byte[] transform(ClassLoader l, String name, Class<?> c, java.security.ProtectionDomain d, byte[] bytes) {
        if (!"Tuning".equals(name)) return null;
        String text = new String(bytes, StandardCharsets.ISO_8859_1);
        return text.replace("\\u00124Vx", replacement).getBytes(StandardCharsets.ISO_8859_1);
      }
    }
"""
# Defines the classes of a folder, as many copies of Numbered000000 as it is told, and then runs Plugin.
HOST = """
    import java.nio.charset.StandardCharsets;
    import java.nio.file.*;
    public class Host extends ClassLoader {
      protected Class<?> findClass(String name) throws ClassNotFoundException {
        System.out.println("loading " + name);
        try {
          byte[] bytes = Files.readAllBytes(Path.of("plugin", name + ".class"));
          return defineClass(name, bytes, 0, bytes.length);
        } catch (java.io.IOException e) {
          throw new ClassNotFoundException(name);
        }
      }
      public static void main(String[] args) throws Exception {
        Host host = new Host();
        String template = Files.readString(Path.of("plugin/Numbered.class"), StandardCharsets.ISO_8859_1);
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
          String unique = Long.toHexString(System.nanoTime() | 1L << 62);
          byte[] bytes = template.replace("sixteen letters.", unique).getBytes(StandardCharsets.ISO_8859_1);
          new Host().defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
        System.out.println(host.loadClass("Plugin").getConstructor().newInstance());
      }
    }
"""
PLUGIN = {
    "Plugin": """
        public class Plugin {
          static Animal animal(boolean b) { return b ? new Dog() : new Cat(); }
          static Runnable task() { return new Task(); }
          void fail() throws Exception { throw new Trouble(); }
          public String toString() { return "plugin " + animal(true).getClass(); }
        }
        class Animal { static { System.out.println("initialising Animal"); } }
        class Dog extends Animal {}
        class Cat extends Animal {}
        class Task implements Runnable { public void run() {} }
        class Trouble extends Exception {}
    """,
    "Numbered": 'public class Numbered { public String toString() { return "sixteen letters."; } }',
}
PLUGIN_CLASSES_LINKED = 3
NUMBERS = """
    import java.nio.charset.StandardCharsets;
    import java.nio.file.*;
    public class Numbers extends ClassLoader {
      public static void main(String[] args) throws Exception {
        String text = Files.readString(Path.of("Made123456789012.class"), StandardCharsets.ISO_8859_1), name = null;
        for (long number : new java.util.Random().longs(500, 100_000_000_000L, 999_999_999_999L).toArray()) {
          name = "Made" + number;
          byte[] bytes = text.replace("Made123456789012", name).getBytes(StandardCharsets.ISO_8859_1);
          var constructor = new Numbers().defineClass(name, bytes, 0, bytes.length).getDeclaredConstructor();
          constructor.setAccessible(true);
          constructor.newInstance();
        }
        System.out.println(name);
      }
    }
    class Made123456789012 {
      Made123456789012() {
        Runnable task = () -> {};
        for (int i = 0; i < 300; i++) task.run();
      }
    }
"""
RENUMBERS = """
    import java.nio.charset.StandardCharsets;
    import java.nio.file.*;
    public class Renumbers {
      static Runnable made;
      public static void main(String[] args) throws Exception {
        String text = Files.readString(Path.of("Made1111.class"), StandardCharsets.ISO_8859_1);
        byte[] bytes = text.replace("Made1111", "Made" + args[0]).getBytes(StandardCharsets.ISO_8859_1);
        // Since release 21, reflection would generate classes of its own.
        Class.forName(java.lang.invoke.MethodHandles.lookup().defineClass(bytes).getName());
        made.run();
      }
    }
    class Made1111 implements Runnable {
      static { Renumbers.made = new Made1111(); }
      Made1111 self = this;
      int count;
      public void run() {
        for (int i = 0; i < 600_000; i++) self.count++;
        System.out.printf("%s %d%n", Made1111.class.getName(), count);
      }
    }
"""


def test_computed_values_are_never_stored(box: Sandbox) -> None:
    box.compile(".", {"Secrets": SECRETS})
    cache = Cache(box)
    seen: list[int] = []
    for _ in range(4):
        variable, given, argument = (secrets.randbits(62) | 1 << 62 for _ in range(3))
        outcome = cache.run(f"-Dsecret={given}", "Secrets", str(argument), env={"SECRET": str(variable)})
        *values, result, following = map(int, outcome.stdout.split())
        assert values[:2] == [variable, given], outcome
        drawn, boxed, held, narrow = values[2:]
        expected = ((result ^ variable) * given + drawn ^ boxed) * held + narrow + ord(str(variable)[3])
        assert (expected - following) % 2**64 == 0, outcome
        seen += [*values, argument]
        stored = b"".join(cache.files().values())
        for value in seen:
            width = "i" if -(2**31) <= value < 2**31 else "q"
            forms = [struct.pack(f"<{width}", value), struct.pack(f">{width}", value), str(value).encode()]
            assert not any(form in stored for form in forms), f"{value} is in the cache"
    assert len(set(seen)) == len(seen) and cache.count(OPTIMIZED) > 0


def test_each_run_obeys_its_own_flags(box: Sandbox) -> None:
    box.compile("classes", {"Obeys": OBEYS})
    box.compile("orphan", {"Child": "class Child {}"})
    cache = Cache(box)
    for flags, shows in 2 * [
        ("-Xverify:none -cp orphan:classes", "made class Child"),
        ("-cp orphan:classes", "refused"),
        ("-cp classes", "checked 0\nopened false\nmade class Child"),
        ("-cp orphan:classes", "refused"),
        ("-ea -cp classes", "checked 600000"),
        ("-XX:TieredStopAtLevel=1 --add-opens=java.base/java.lang=ALL-UNNAMED -cp classes", "opened true"),
        ("-Xint -ea:Tuning -cp classes", "checked 0\nopened false"),
    ]:
        outcome = cache.run_as_cold(*flags.split(), "Obeys")
        assert shows in outcome.stdout, f"{flags}: {outcome}"


def test_agents_alternate(box: Sandbox) -> None:
    box.compile("classes", {"Obeys": OBEYS})
    box.compile("agent", {"Agent": AGENT})
    manifest = box.write("manifest", "Premain-Class: Agent\n")
    system.run_checked([system.HOTSPOT / "bin/jar", "cfm", "agent.jar", manifest, "-C", "agent", "."], box.folder)
    cache = Cache(box)
    choices = 2 * [[], ["-javaagent:agent.jar=abcd"], ["-javaagent:agent.jar=efgh"]]
    outcomes = [cache.run_as_cold(*agent, "-cp", "classes", "Obeys") for agent in choices]
    assert len(set(outcomes)) == 3 and all(outcome.status == 0 for outcome in outcomes), outcomes


def test_both_verifiers_load_classes_in_the_same_order(box: Sandbox) -> None:
    box.compile(".", {"Host": HOST})
    box.compile("original", PLUGIN, "-XDstringConcat=inline")
    box.compile("stray", {"Cat": "class Cat {}"})
    cache = Cache(box)
    for version in (49, 52):
        plugin = system.empty_folder(box.folder / "plugin")
        for file in (box.folder / "original").iterdir():
            data = file.read_bytes()
            (plugin / file.name).write_bytes(data[:7] + bytes([version]) + data[8:])
        for _ in range(3):
            assert "loading Trouble" in cache.run_as_cold("Host", "0").stdout
        assert cache.count(UNKNOWN) == 0 and cache.count(REUSED) == PLUGIN_CLASSES_LINKED + 1
        shutil.copy(box.folder / "stray/Cat.class", plugin)
        assert "VerifyError" in cache.run_as_cold("Host", "0").stderr
        (plugin / "Cat.class").unlink()
        assert "NoClassDefFoundError: Cat" in cache.run_as_cold("Host", "0").stderr


def test_generated_classes_recur_under_new_numbers(box: Sandbox) -> None:
    box.compile(".", {"Renumbers": RENUMBERS})
    cache = Cache(box)
    for number in ("2222", "3333", "4444"):
        assert cache.run("Renumbers", number).stdout == f"Made{number} 600000\n"
        # Its code serves any number, and its other records only one.
        assert cache.count("Generated classes: not stored yet") == (2 if number == "2222" else 1)
    assert cache.count("Compiled methods: reused") > 0


def test_one_off_classes_are_not_stored(box: Sandbox) -> None:
    box.compile(".", {"Host": HOST})
    box.compile("plugin", PLUGIN)
    cache = Cache(box)
    for one_offs in (0, 0, 10_000, 10_000):
        assert cache.run("-Xint", "Host", str(one_offs)).status == 0
    assert cache.count("Files: records saved") < 100
    assert cache.count(UNKNOWN) == 0 and cache.count(REUSED) > 1


def test_classes_that_differ_only_in_their_numbers_leave_no_names(box: Sandbox) -> None:
    box.compile(".", {"Numbers": NUMBERS})
    cache = Cache(box)
    names = [cache.run("Numbers").stdout.strip() for _ in range(4)]
    assert cache.count("Files: records saved") < 100, cache.command("explain")
    stored = b"".join(cache.files().values())
    assert all(len(name) == len("Made123456789012") and name.encode() not in stored for name in names), names


def test_a_renamed_program_finds_its_records(box: Sandbox) -> None:
    cache = WorkCache(box)
    cache.work()
    # A shorter run would save nothing.
    body = "Work.main(a); Thread.sleep(20);"
    renamed = f"class Renamed {{ public static void main(String[] a) throws Exception {{ {body} }} }}"
    box.compile("renamed", {"Renamed": renamed}, "-cp", "classes")
    shutil.copytree(box.folder / "classes", box.folder / "renamed", dirs_exist_ok=True)
    for unknown in (1, 0):
        assert cache.run("-cp", "renamed", "Renamed") == cache.expected
        assert (cache.count(UNKNOWN), cache.count(REUSED)) == (unknown, WORK_CLASSES + 1 - unknown)


def test_a_changed_class_loses_only_its_own_records(box: Sandbox) -> None:
    cache = WorkCache(box)
    cache.work()
    late = box.folder / "classes/Work$Late.class"
    late.write_bytes(late.read_bytes().replace(b"Work.java", b"Work.jav2"))
    cache.work()
    assert (cache.count(UNKNOWN), cache.count(REUSED)) == (1, WORK_CLASSES - 1)
    assert "Work$Late" in cache.command("explain").stdout


def test_hotspots_archive_flags_break_no_script(box: Sandbox) -> None:
    cache = WorkCache(box)
    for makes, flags in {
        "classes.lst": "-Xshare:off -XX:DumpLoadedClassList=classes.lst",
        "dynamic.jsa": "-XX:ArchiveClassesAtExit=dynamic.jsa",
        "auto.jsa": "-XX:+AutoCreateSharedArchive -XX:SharedArchiveFile=auto.jsa",
        "app.aotconf": "-XX:AOTMode=record -XX:AOTConfiguration=app.aotconf",
        "one-step.aot": "-XX:AOTCacheOutput=one-step.aot",
    }.items():
        cache.work(*flags.split())
        assert (box.folder / makes).stat().st_size > 0
    for makes, flags in {
        "static.jsa": "-Xshare:dump -XX:SharedClassListFile=classes.lst -XX:SharedArchiveFile=static.jsa",
        "app.aot": "-XX:AOTMode=create -XX:AOTConfiguration=app.aotconf -XX:AOTCache=app.aot",
    }.items():
        assert cache.run(*flags.split(), "-cp", "classes") == system.Outcome(0, "", "")
        assert (box.folder / makes).stat().st_size > 0
    for flags in ("-Xshare:on -XX:SharedArchiveFile=static.jsa", "-XX:AOTMode=on -XX:AOTCache=app.aot", "-Xshare:off"):
        cache.work(*flags.split())
        assert cache.count(REUSED) == WORK_CLASSES
    failed = cache.run("-Xshare:dump", "-XX:SharedArchiveFile=missing/static.jsa")
    assert failed.status == 1 and "missing/static.jsa" in failed.stderr, failed
