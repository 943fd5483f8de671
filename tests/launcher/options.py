"""The options that choose an execution mode, size the VM, or change what a program sees."""

import re

from tests.scenarios import Sandbox
from tools import system

PROBE = """
    public class Probe {
      static int depth;

      static void recurse() {
        depth++;
        recurse();
      }

      public static void main(String[] args) throws Exception {
        for (String arg : args) {
          System.out.println(switch (arg) {
            case "heap" -> Math.round(Runtime.getRuntime().maxMemory() / 64e6);
            case "cpus" -> Runtime.getRuntime().availableProcessors();
            case "options" -> java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments();
            case "depth" -> {
              try {
                recurse();
              } catch (StackOverflowError e) {}
              yield depth;
            }
            default -> System.getProperty(arg);
          });
        }
      }
    }
"""


def test_version_shows_the_mode(box: Sandbox) -> None:
    for flags, mode in (
        ([], "mixed"),
        (["-Xint"], "interpreted"),
        (["-Xcomp"], "compiled"),
        (["-Xint", "-Xmixed"], "mixed"),
    ):
        outcome = box.tool("java", *flags, "-version")
        assert outcome.status == 0 and not outcome.stdout, outcome
        assert re.search(rf"^OpenJDK Carafe 64-Bit Server VM .*\(.*{mode} mode", outcome.stderr, re.MULTILINE), outcome


def test_home_runs_carafe_alone(box: Sandbox) -> None:
    source = """
        class Maps {
          public static void main(String[] args) throws Exception {
            System.out.println(System.getProperty("java.home"));
            java.nio.file.Files.lines(java.nio.file.Path.of("/proc/self/maps")).forEach(System.out::println);
          }
        }
    """
    box.compile(".", {"Maps": source})
    home, *maps = box.output("java", "Maps").splitlines()
    mapped = {line.split(maxsplit=5)[5] for line in maps if line.endswith(("/libjvm.so", ".jsa"))}
    assert (home, mapped) == (str(box.subject.home), {f"{home}/lib/server/libjvm.so"}), (home, mapped)


def test_hotspot_flags_are_accepted(box: Sandbox) -> None:
    box.compile(".", {"Probe": PROBE})
    for flags in (
        "-server -Xshare:auto -Xshare:off -Xrs -Xcheck:jni -XX:+UseSerialGC -XX:-UsePerfData -XX:TieredStopAtLevel=1",
        "-client -XX:+UseG1GC -XX:MaxGCPauseMillis=50 -XX:+HeapDumpOnOutOfMemoryError -XX:MaxMetaspaceSize=256m",
        "-XX:+UseParallelGC -XX:+TieredCompilation -XX:-OmitStackTraceInFastThrow -XX:ReservedCodeCacheSize=64m",
        "-XX:+UnlockDiagnosticVMOptions -XX:+UnlockExperimentalVMOptions -Xlog:gc*:file=gc.log",
        "-XX:+NoSuchFlag -Xnonsense -XX:+IgnoreUnrecognizedVMOptions",
    ):
        assert box.output("java", *flags.split(), "Probe", "java.specification.version") == f"{system.RELEASE}\n", flags


def test_sizes(box: Sandbox) -> None:
    box.compile(".", {"Probe": PROBE})
    flags = ["-Xms16M", "-Xmx1g", "-Xmx131072k", "-Xmn8m", "-XX:ActiveProcessorCount=7"]
    assert box.output("java", *flags, "Probe", "heap", "cpus") == "2\n7\n"
    small, large = (int(box.output("java", "-Xint", f"-Xss{size}", "Probe", "depth")) for size in ("512k", "8m"))
    assert large > 10 * small, (small, large)


def test_properties_and_environment(box: Sandbox) -> None:
    box.compile("dïr with space", {"Probe": PROBE})
    box.write("arguments", '-Dfile="from a file"\r\n-cp "dïr with space"\r\n')
    flags = ["-Dtwice=1", "-Dtwice=2", "-Dempty", "-Dequals=a=b", "-Dwide=世界", "@arguments"]
    keys = ["twice", "empty", "equals", "wide", "file", "tool", "last", "java.class.path", "sun.java.command"]
    environment = {"JAVA_TOOL_OPTIONS": "-Dtool='a b' -Dtwice=0", "_JAVA_OPTIONS": "-Dlast=1 -Dequals=c"}
    box.like_hotspot("java", *flags, "Probe", *keys, env=environment)
    assert "-Xmx64m, -Da=b" in box.output("java", "-Xmx64m", "-Da=b", "-cp", "dïr with space", "Probe", "options")


def test_print_flags_final(box: Sandbox) -> None:
    output = box.output("java", "-Xmx64m", "-XX:+PrintFlagsFinal", "-version")
    assert re.search(r"^ +size_t MaxHeapSize +:?= 67108864 +\{product\}", output, re.MULTILINE), output
    assert re.search(r"^ +bool UseCompressedOops +:?= true ", output, re.MULTILINE), output


def test_assertions(box: Sandbox) -> None:
    check = "public static boolean on() { boolean on = false; assert on = true; return on; }"
    main = """
        public static void main(String[] args) {
          System.out.println(on() + " " + p.A.on() + " " + p.q.B.on() + " " + String.class.desiredAssertionStatus());
        }
    """
    sources = {
        "Main": f"class Main {{ {check} {main} }}",
        "A": f"package p; public class A {{ {check} }}",
        "B": f"package p.q; public class B {{ {check} }}",
    }
    box.compile(".", sources)
    for flags in ("", "-ea", "-esa", "-ea:p...", "-ea:...", "-ea -da:p... -ea:p.q.B", "-ea:p.A -da:p.A", "-ea:java..."):
        box.like_hotspot("java", *flags.split(), "Main")


def test_verification_can_be_turned_off(box: Sandbox) -> None:
    box.compile(
        ".", {"Main": "class Main { static int f() { return 0x1234; } public static void main(String[] a) {} }"}
    )
    file = box.folder / "Main.class"
    sipush, ireturn, areturn = b"\x11\x12\x34", b"\xac", b"\xb0"
    file.write_bytes(file.read_bytes().replace(sipush + ireturn, sipush + areturn))
    assert "VerifyError" in box.tool("java", "Main").stderr
    assert box.output("java", "-Xverify:none", "Main") == ""


def test_nothing_is_frozen_between_runs(box: Sandbox) -> None:
    source = """
        class Facts {
          static final Object[] FACTS = {
            new java.util.Random().nextLong(), Runtime.getRuntime().availableProcessors(), System.getenv("TZ"),
            java.time.ZoneId.systemDefault(), java.util.Locale.getDefault(), new java.io.File("").getAbsolutePath()};

          public static void main(String[] args) {
            for (Object fact : FACTS) System.out.println(fact);
          }
        }
    """
    box.compile("classes", {"Facts": source})
    runs = []
    for cpus, zone, language in ((1, "Asia/Tokyo", "ja"), (3, "Europe/Paris", "fr")):
        elsewhere = Sandbox(box.subject, system.empty_folder(box.folder / language))
        flags = [f"-XX:ActiveProcessorCount={cpus}", f"-Duser.language={language}", "-cp", "../classes"]
        runs.append(elsewhere.output("java", *flags, "Facts", env={"TZ": zone}).splitlines())
    assert [first != second for first, second in zip(*runs, strict=True)] == [True] * 6, runs


def test_jmh_finds_compiler_blackholes(box: Sandbox) -> None:
    probe = ["-XX:CompileCommand=blackhole,some/Class.method", "-version"]
    assert box.output("java", "-Xmixed", *probe).startswith("CompileCommand: blackhole some/Class.method")
    assert box.output("java", "-Xmixed", "-XX:CompileCommand=quiet", *probe) == ""


def test_a_blackhole_keeps_its_argument_alive(box: Sandbox) -> None:
    source = """
        class Hole {
          static void consume(Object object) {}
          static void work() { consume(new long[4]); }

          public static void main(String[] args) {
            var threads = (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
            for (int i = 0; i < 2_000_000; i++) work();
            long before = threads.getCurrentThreadAllocatedBytes();
            for (int i = 0; i < 100_000; i++) work();
            System.out.println(threads.getCurrentThreadAllocatedBytes() - before >= 100_000 * 32);
          }
        }
    """
    box.compile(".", {"Hole": source})
    options = ["-Xmixed", "-Xbatch", "-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Hole.work"]
    assert box.output("java", *options, "Hole") == "false\n"
    assert box.output("java", *options, "-XX:CompileCommand=blackhole,Hole.consume", "Hole") == "true\n"


def test_nothing_is_printed_unasked(box: Sandbox) -> None:
    """Warnings, notes and errors keep off standard output, over which build tools speak their protocols."""
    noisy = ["-XX:+UseZGC", "-XX:MaxPermSize=1m", "-Xlog:cds", "-XX:StartFlightRecording", "-XX:WarmCacheDir=/dev/null"]
    for last in ("-version", "-XX:+Unknown", "-Xms1t"):
        outcome = box.tool("java", *noisy, "-Xmx64m", last, "-version", env={"JAVA_TOOL_OPTIONS": "-Xss2m"})
        assert outcome.stdout == "" and "warning" in outcome.stderr, outcome
