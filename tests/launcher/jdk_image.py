"""The JDK image is used when it fits and withheld when it does not, and programs cannot tell."""

import os
import re
import shutil
import struct
from pathlib import Path

from tests.scenarios import Sandbox
from tools import system

USED = "The JDK image is used\n"
IMAGE = "lib/server/folder.image"

PROBE = """
    import java.lang.module.ModuleDescriptor;
    import java.net.URI;
    import java.nio.file.FileSystems;
    import java.util.*;
    import java.util.concurrent.ConcurrentHashMap;
    import java.util.function.Supplier;

    public class Probe {
      static class Lazy { static { System.out.println("Lazy is initialised"); } }

      static void trace(Runnable failing) {
        try { failing.run(); } catch (RuntimeException e) { e.printStackTrace(System.out); }
      }

      public static void main(String[] args) throws Exception {
        System.out.println(new TreeMap<>(System.getProperties()));
        System.out.println(new Thread().getName() + " " + Thread.currentThread().getId() + " " + new Thread().getId());
        System.out.println(Integer.valueOf(200) == Integer.valueOf(200));
        System.out.println(String.class.desiredAssertionStatus() + " " + HashMap.class.getName().intern());
        System.out.println("java.base" == Object.class.getModule().getName().intern());
        System.out.println(java.nio.charset.Charset.defaultCharset() + " " + Locale.getDefault());
        for (ClassLoader loader = ClassLoader.getSystemClassLoader(); loader != null; loader = loader.getParent()) {
          System.out.println(loader.getName() + " " + loader.getDefinedPackages().length + " "
              + loader.isRegisteredAsParallelCapable() + " " + (loader.getUnnamedModule().getClassLoader() == loader));
        }
        System.out.println(Probe.class.getClassLoader().getResource("Start.class"));

        TreeSet<String> modules = new TreeSet<>();
        for (Module module : ModuleLayer.boot().modules()) {
          ModuleDescriptor descriptor = module.getDescriptor();
          long transitive = descriptor.requires().stream()
              .filter(each -> each.modifiers().contains(ModuleDescriptor.Requires.Modifier.TRANSITIVE)).count();
          long visible = module.getPackages().stream().filter(module::isExported).count();
          String loader = module.getClassLoader() == null ? "" : module.getClassLoader().getName();
          modules.add(module.getName() + " " + transitive + " " + visible + " " + loader);
        }
        System.out.println(modules);
        System.gc();
        Module base = Object.class.getModule();
        System.out.println(ModuleLayer.boot().modules().contains(base) + " " + (int[].class.getModule() == base));
        System.out.println(base.isOpen("java.lang", Probe.class.getModule()));
        System.out.println(ModuleLayer.boot().parents().get(0) == ModuleLayer.empty());
        System.out.println(java.sql.Date.class.getModule().canRead(java.util.logging.Level.class.getModule()));
        System.out.println(ServiceLoader.load(java.util.spi.ToolProvider.class).stream().count());
        System.out.println(FileSystems.getFileSystem(URI.create("jrt:/")).provider().getScheme());

        trace(() -> Integer.parseInt("x"));
        trace(() -> new ConcurrentHashMap<>().put(null, 1));
        trace(() -> List.of().get(0));
        trace(() -> URI.create("a b"));
        ((Supplier<Object>) Lazy::new).get();
      }
    }
"""


def probe(box: Sandbox, *options: str, env: dict[str, str] | None = None) -> str:
    """What the VM says of the image, after checking that the program prints what it does without one."""
    if not (box.folder / "Probe.class").exists():
        box.compile(".", {"Probe": PROBE})
    outcome = box.tool("java", "-XX:+PrintJdkImage", *options, "Probe", env=env)
    assert outcome.status == 0, outcome
    assert outcome.stdout == box.output("java", "-XX:-WarmCache", *options, "Probe", env=env), outcome
    return outcome.stderr


def copy_home(box: Sandbox, name: str = "home") -> Path:
    return shutil.copytree(box.subject.home, box.folder / name, symlinks=True)


def hello(box: Sandbox, home: Path) -> str:
    """What the VM in that home says of its image."""
    outcome = box.run(home / "bin/java", "-XX:+PrintJdkImage", "-cp", home / "lib/server/training", "Start")
    assert (outcome.status, outcome.stdout) == (0, "0 arguments were given\n"), outcome
    return outcome.stderr


def make_image(box: Sandbox, home: Path, *options: str, env: dict[str, str] | None = None) -> system.Outcome:
    return box.run(
        home / "bin/java", "-XX:+MakeJdkImage", *options, "-cp", home / "lib/server/training", "Start", env=env
    )


def test_a_program_cannot_tell(box: Sandbox) -> None:
    assert probe(box, "-Dprobe=1", "-XX:AutoBoxCacheMax=300") == USED
    assert probe(box, "-Duser.language=tr", env={"LC_ALL": "C"}) == USED
    box.output("jar", "--create", "--file", "probe.jar", "Probe.class", "Probe$Lazy.class")
    assert probe(box, "-cp", "probe.jar") == USED


def test_any_engine_and_heap_can_use_it(box: Sandbox) -> None:
    for options in [
        ["-Xint", "-ea"],
        ["-XX:+UseBytecodeInterpreter"],
        ["-Xmx8m", "-XX:+VerifyHeap"],
        ["-Xmx20g", "-XX:+UseParallelGC"],
        ["-XX:+UseG1GC", "-XX:GCStressInterval=20000", "-XX:+VerifyHeap"],
    ]:
        assert probe(box, *options) == USED, options


def test_module_options_that_only_add_are_applied_to_its_layer(box: Sandbox) -> None:
    opens = ["--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED"]
    assert probe(box, *opens, "--add-reads=java.sql=jdk.compiler", "--add-modules=java.sql,java.instrument") == USED
    assert (
        probe(box, "--add-opens=absent/p=ALL-UNNAMED")
        == USED + "WARNING: Unknown module: absent specified to --add-opens\n"
    )
    assert box.tool("javac", "-J-XX:+PrintJdkImage", "-version").stderr == USED
    wrong = ["--add-opens=java.base", "Probe"]
    assert box.tool("java", *wrong).status == 1
    assert box.tool("java", *wrong) == box.tool("java", "-XX:-WarmCache", *wrong)


def test_native_access_is_granted_in_its_layer(box: Sandbox) -> None:
    source = """
        class Native {
          public static void main(String[] a) throws Exception {
            var test = Module.class.getDeclaredMethod(a[0]);
            test.setAccessible(true);
            System.out.println(test.invoke(Native.class.getModule()));
            System.out.println(test.invoke(java.sql.Date.class.getModule()));
          }
        }
    """
    box.compile(".", {"Native": source})
    method = "implIsEnableNativeAccess" if system.RELEASE == 17 else "isNativeAccessEnabled"
    program = ["--add-opens=java.base/java.lang=ALL-UNNAMED", "Native", method]
    for modules in ("ALL-UNNAMED", "java.sql,absent"):
        assert box.like_hotspot("java", f"--enable-native-access={modules}", *program).count("true") >= 1
    assert probe(box, "--enable-native-access=ALL-UNNAMED") == USED


def test_options_withhold_the_objects(box: Sandbox) -> None:
    box.compile(".", {"Own": "public class Own extends ClassLoader { public Own(ClassLoader up) { super(up); } }"})
    for option, reason in [
        ("--module-path=sources", "jdk.module.path"),
        ("--add-modules=ALL-SYSTEM", "jdk.module.addmods.0"),
        ("--limit-modules=java.sql,jdk.compiler", "jdk.module.limitmods"),
        ("--patch-module=java.sql=sources", "jdk.module.patch.0"),
        ("-Xbootclasspath/a:sources", "jdk.boot.class.path.append"),
        ("-Djava.system.class.loader=Own", "java.system.class.loader"),
    ]:
        assert f"The JDK image is used without its objects: {reason}\n" in probe(box, option), option


def test_options_withhold_the_loaded_classes(box: Sandbox) -> None:
    box.write("agent.c", "int Agent_OnLoad(void* vm, char* options, void* reserved) { return 0; }")
    system.compile_c("-shared", "-fPIC", "-o", box.folder / "libagent.so", box.folder / "agent.c")
    for option, reason in [
        ("-esa", "assertions in the JDK"),
        ("-ea:java.lang.String", "assertions in the JDK"),
        ("--patch-module=java.base=sources", "--patch-module java.base"),
        (f"-agentpath:{box.folder}/libagent.so", "an agent"),
        ("-Xlog:class+load:file=classes.log", "a log of loaded classes"),
    ]:
        assert probe(box, option) == f"The JDK image is used only for parsing: {reason}\n", option


def test_options_withhold_it_all(box: Sandbox) -> None:
    for option, reason in [
        ("-Xverify:all", "-XX:+BytecodeVerificationLocal"),
        ("-XX:-EnableContended", "it is of another build, another JDK or other layout flags"),
        ("-XX:-WarmCache", "-XX:-WarmCache"),
    ]:
        assert probe(box, option) == f"The JDK image is not used: {reason}\n", option


def test_what_differs_between_runs_still_does(box: Sandbox) -> None:
    source = """
        public class Salt {
          public static void main(String[] args) {
            System.out.println(java.util.Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17));
          }
        }
    """
    box.compile(".", {"Salt": source})
    assert len({box.output("java", "Salt") for _ in range(12)}) > 1


def test_classes_beyond_start_up_are_loaded_only_when_asked_for(box: Sandbox) -> None:
    source = """
        import java.lang.management.*;

        public class Late {
          public static void main(String[] args) throws Exception {
            ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
            for (String name : new String[] {"java.util.regex.Matcher", "java.util.regex.Matcher"}) {
              long before = classes.getTotalLoadedClassCount();
              Class.forName(name);
              System.out.println(classes.getTotalLoadedClassCount() > before);
            }
          }
        }
    """
    box.compile(".", {"Late": source})
    assert box.output("java", "Late") == "true\nfalse\n"


def test_damage_is_noticed(box: Sandbox) -> None:
    home = copy_home(box)
    assert hello(box, home) == USED
    whole = (home / IMAGE).read_bytes()
    flipped = [
        whole[:at] + bytes([whole[at] ^ 0x10]) + whole[at + 1 :] for at in (0, 9, 35, 38, 5000, 1 << 20, 3 << 20)
    ]
    for damaged in [b"", whole[:50], whole[:-1], whole[: len(whole) // 2], whole + b"x", *flipped]:
        (home / IMAGE).write_bytes(damaged)
        assert hello(box, home) == "The JDK image is not used: it is damaged\n"
    (home / IMAGE).unlink()
    assert hello(box, home) == "The JDK image is not used: the home has none\n"


def test_a_damaged_parsed_class_is_parsed_again(box: Sandbox) -> None:
    box.compile(".", {"Probe": PROBE})
    home = copy_home(box)
    whole = bytearray((home / IMAGE).read_bytes())
    # The header ends with where the parsed classes start, and their size.
    start = next(offset for offset, size in struct.iter_unpack("II", whole[:256]) if offset + size == len(whole))
    for at in range(start, len(whole), 701):
        whole[at] ^= 0x21
    (home / IMAGE).write_bytes(whole)
    outcome = box.run(home / "bin/java", "-XX:+PrintJdkImage", "Probe")
    assert (outcome.stdout, outcome.stderr) == (box.run(home / "bin/java", "-XX:-WarmCache", "Probe").stdout, USED)


def test_an_upgrade_is_noticed(box: Sandbox) -> None:
    stale = "The JDK image is not used: it is of another build, another JDK or other layout flags\n"
    home = copy_home(box)
    # Without its stamp, the home does not renew itself.
    (home / "lib/server/jdk.identity").unlink()
    modules = home / "lib/modules"
    original = modules.resolve()
    modules.unlink()
    shutil.copy2(original, modules)
    assert hello(box, home) == USED
    os.utime(modules, (1, 1))
    assert hello(box, home) == stale
    assert make_image(box, home).status == 0
    assert hello(box, home) == USED

    library = home / "lib/server/libjvm.so"
    content = bytearray(library.read_bytes())
    content[content.index(b"\x03\0\0\0GNU\0") + 8] ^= 1  # In the note that holds the linker's hash.
    library.write_bytes(content)
    assert hello(box, home) == stale
    modules.unlink()


def test_it_holds_nothing_of_the_run_that_made_it(box: Sandbox) -> None:
    """Equal bytes also show that no number was taken for a pointer, as the addresses differ from run to run."""
    images = []
    # The texts are equally long, since an object's identity hash follows from its place.
    for name, processors in [("one", 2), ("two", 7)]:
        home = copy_home(box, name)
        options = [f"-Duser.name={name}", f"-Dsecret={name}", f"-XX:ActiveProcessorCount={processors}"]
        assert make_image(box, home, *options, env={"TZ": name}).status == 0
        images.append((home / IMAGE).read_bytes())
    assert images[0] == images[1]


def test_it_is_not_made_under_options_that_it_does_not_fit(box: Sandbox) -> None:
    outcome = make_image(box, copy_home(box), "--add-opens=java.base/java.lang=ALL-UNNAMED")
    assert outcome.status == 1, outcome
    assert outcome.stderr == "Cannot make the JDK image: it is not made under jdk.module.addopens.0\n"


def test_a_trained_home_has_code_and_forms_for_an_empty_cache(box: Sandbox) -> None:
    source = """
        public class Count {
          public static void main(String[] args) throws Throwable {
            var method = String.class.getMethod("concat", String.class);
            var append = java.lang.invoke.MethodHandles.lookup().unreflect(method);
            System.out.print((String) append.invoke("counts", ": "));
            java.util.Map<Integer, Integer> counts = new java.util.TreeMap<>();
            for (int i = 0; i < 3000; i++) counts.merge(i % 7, 1, Integer::sum);
            System.out.println(counts);
          }
        }
    """
    box.compile(".", {"Count": source})
    assert box.run(box.subject.home / "bin/carafe", "install", "a home") == system.Outcome(0, "", "")
    options = ["-XX:WarmCacheDir=empty", "-Xbatch", "-XX:+PrintCompilation", "-XX:+PrintJdkImage"]
    outcome = box.run(box.folder / "a home/bin/java", *options, "Count")
    assert outcome.stderr == USED and "{0=429, 1=429, 2=429, 3=429, 4=428, 5=428, 6=428}\n" in outcome.stdout, outcome
    assert re.search(r"java\.util\.TreeMap::merge .* stored$", outcome.stdout, re.MULTILINE), outcome
    explained = box.run(box.folder / "a home/bin/carafe", "cache", "explain", "--dir", "empty").stdout
    assert re.search(r"^Method-handle forms\n +\d+  taken from the JDK image\n\S", explained, re.MULTILINE), explained
