"""The table of flags: its reference page, its agreement with HotSpot's lists, and flags that promise a behaviour."""

import re
from pathlib import Path

from tests.scenarios import Sandbox
from tools import system

PAGE = system.ROOT / "docs/flags.md"
ROW = re.compile(r"^ *(\S+) (\S+) +:?= (\S*) +\{([^}]+)\} \{([^}]+)\}$", re.MULTILINE)
FACTS = """
    import java.nio.file.*;

    class Facts {
      static String line(String file, String start) throws Exception {
        return Files.lines(Path.of(file)).filter(line -> line.startsWith(start)).findFirst().get();
      }

      public static void main(String[] args) throws Exception {
        System.out.println(switch (args[0]) {
          case "resident" -> Long.parseLong(line("/proc/self/status", "RssAnon").replaceAll("\\\\D", "")) >> 10;
          case "files" -> line("/proc/self/limits", "Max open files").replaceAll(" +", " ");
          case "boxes" -> (Integer.valueOf(1000) == Integer.valueOf(1000)) + " " + ((Integer) 1001 == (Integer) 1001);
          case "trace" -> new Throwable().getStackTrace().length;
          case "signals" -> Long.parseUnsignedLong(line("/proc/self/status", "SigCgt").substring(8), 16) & 0x4007;
          case "unloads" -> {
            var loader = new java.lang.ref.WeakReference<>(load());
            System.gc();
            yield loader.get() == null;
          }
          default -> {
            Thread.sleep(600_000);
            yield "awake";
          }
        });
      }

      static ClassLoader load() throws Exception {
        var folder = new java.net.URL[] {Path.of(".").toUri().toURL()};
        return new java.net.URLClassLoader(folder, null).loadClass("Facts").getClassLoader();
      }
    }
"""
EVENTS = """
    import jdk.jfr.*;

    class Events {
      @Name("my.Request") @StackTrace(false)
      static class Request extends Event { @Label("Path") String path; }

      public static void main(String[] args) {
        FlightRecorder.register(Request.class);
        FlightRecorder.addPeriodicEvent(Request.class, () -> System.out.println("recorded"));
        Request request = new Request();
        request.begin();
        request.path = "/";
        request.end();
        request.commit();
        System.out.println(request.isEnabled() + " " + request.shouldCommit());
      }
    }
"""


def final_flags(output: str) -> dict[str, tuple[str, str]]:
    """The value and the origin of each."""
    return {name: (value, origin) for _, name, value, _, origin in ROW.findall(output)}


def check_against_hotspot(box: Sandbox, jdk: Path) -> None:
    """Every flag of that HotSpot is on the page and is accepted with its value there, and no product flag is hidden."""
    unlock = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+UnlockExperimentalVMOptions"]
    rows = ROW.findall(system.run_checked([jdk / "bin/java", *unlock, "-XX:+PrintFlagsFinal", "-version"]))
    products = {name for _, name, _, category, _ in rows if not re.search("diagnostic|experimental", category)}
    assert len(products) > 400, rows
    assert not {row[1] for row in rows} - set(re.findall(r"\w+", PAGE.read_text()))
    assert not products - final_flags(box.output("java", "-XX:+PrintFlagsFinal", "-version")).keys()
    sign = {"true": "+", "false": "-"}
    options = [
        f"-XX:{sign[value]}{name}" if kind == "bool" else f"-XX:{name}={value}"
        for kind, name, value, _, _ in rows
        if value and not name.startswith("PrintFlags")
    ]
    box.write("options", "\n".join(options))
    assert box.output("java", "-XX:VMOptionsFile=options", "-XX:+PrintFlagsFinal", "-version").startswith("[Global")


def test_the_reference_page_is_current(box: Sandbox) -> None:
    is_current = box.output("java", "-XX:+PrintFlagsReference") == PAGE.read_text()
    assert is_current, "run: ./dev java -XX:+PrintFlagsReference > docs/flags.md"


def test_all_flags_of_hotspot_are_known(box: Sandbox) -> None:
    check_against_hotspot(box, system.HOTSPOT)


def test_the_processors_features_read_as_they_are(box: Sandbox) -> None:
    present = Path("/proc/cpuinfo").read_text().split()
    flags = final_flags(box.output("java", "-XX:+PrintFlagsFinal", "-version"))
    assert (flags["UseFMA"][0] == "true") == ("fma" in present), flags
    assert (flags["UseAVX"][0] == "3") == (flags["MaxVectorSize"][0] == "64") == ("avx512_vbmi2" in present), flags
    flags = final_flags(box.output("java", "-XX:UseAVX=0", "-XX:+PrintFlagsFinal", "-version"))
    assert [flags[name][0] for name in ("UseFMA", "UseAVX", "MaxVectorSize")] == ["false", "0", "16"], flags


def test_values_and_their_origins(box: Sandbox) -> None:
    box.write("flags", "NewRatio=3\nSurvivorRatio=5\n")
    options = ["-XX:NewRatio=4", "-XX:Flags=flags", "-XX:TLABSize=1k", "-XX:+PrintFlagsFinal", "-version"]
    output = box.output("java", *options, env={"JAVA_TOOL_OPTIONS": "-XX:+UseSerialGC"})
    flags = final_flags(output)
    assert len(flags) == len(output.splitlines()) - 1, output
    assert flags["NewRatio"] == ("4", "command line") and flags["SurvivorRatio"] == ("5", "config file"), flags
    assert flags["UseSerialGC"] == ("true", "environment") and flags["MaxHeapSize"][1] == "ergonomic", flags
    assert flags["TLABSize"] == ("1024", "command line") and flags["ObjectAlignmentInBytes"] == ("8", "default"), flags
    assert final_flags(box.output("java", "-Xmx64m", "-XX:+PrintFlagsInitial", "Absent"))["MaxHeapSize"][0] == "0"
    assert re.search(
        r"MaxTenuringThreshold +\[ 0 +\.\.\. +16 \]", box.output("java", "-XX:+PrintFlagsRanges", "-version")
    )
    box.like_hotspot("java", "-XX:NewRatio=3", "-XX:+PrintVMOptions", "Absent", status=1)


def test_flags_that_programs_notice(box: Sandbox) -> None:
    box.compile(".", {"Facts": FACTS})
    for flag, fact, without, given in (
        ("-XX:AutoBoxCacheMax=1000", "boxes", "false false", "true false"),
        ("-XX:-StackTraceInThrowable", "trace", "1", "0"),
        ("-Xnoclassgc", "unloads", "true", "false"),
    ):
        assert box.output("java", "Facts", fact) == f"{without}\n", flag
        assert box.like_hotspot("java", flag, "Facts", fact) == f"{given}\n", flag
    assert box.like_hotspot("java", "-Xrs", "Facts", "signals") == "0\n" != box.output("java", "Facts", "signals")


def test_pre_touching(box: Sandbox) -> None:
    box.compile(".", {"Facts": FACTS})
    lazy, eager = (
        int(box.output("java", "-Xms128m", f"-XX:{sign}AlwaysPreTouch", "Facts", "resident")) for sign in "-+"
    )
    assert lazy < 64 < 120 < eager, (lazy, eager)


def test_the_limit_on_open_files_is_raised(box: Sandbox) -> None:
    box.compile(".", {"Facts": FACTS})
    for sign, limit in (("+", 512), ("-", 256)):
        java = [f"{box.subject.home}/bin/java", f"-XX:{sign}MaxFDLimit", "Facts", "files"]
        outcome = box.run("prlimit", "--nofile=256:512", *java)
        assert outcome.stdout.startswith(f"Max open files {limit} 512"), outcome


def test_self_destruction(box: Sandbox) -> None:
    box.compile(".", {"Facts": FACTS})
    outcome = box.tool("java", "-XX:SelfDestructTimer=0.005", "Facts", "sleep")
    assert (outcome.status, outcome.stdout) == (255, "VM self-destructed\n"), outcome


def test_output_can_change_streams(box: Sandbox) -> None:
    outcome = box.tool("java", "-XX:+DisplayVMOutputToStderr", "-XX:+PrintCodeCache", "-version")
    assert not outcome.stdout and "CodeCache: size=245760Kb used=" in outcome.stderr, outcome
    assert "warning" in box.output("java", "-XX:+DisplayVMOutputToStdout", "-XX:+SafepointTimeout", "-version")


def test_output_can_be_hidden(box: Sandbox) -> None:
    assert not box.tool("java", "-XX:-DisplayVMOutput", "-XX:+PrintCodeCache", "-version").stdout


def test_a_flag_that_asks_in_vain_gives_a_warning(box: Sandbox) -> None:
    vain = ["-UseSignalChaining", "hashCode=0", "+UseLargePages", "CompileCommand=log,A::b"]
    harmless = ["+UseSignalChaining", "hashCode=5", "-UseLargePages", "TLABSize=1k"]
    outcome = box.tool("java", *(f"-XX:{setting}" for setting in vain + harmless), "-version")
    assert outcome.status == 0 and re.findall(r"Ignoring option -XX:(\S+): ", outcome.stderr) == vain, outcome


def test_a_bad_word_is_refused_with_the_nearest(box: Sandbox) -> None:
    for name, typed, right in (
        ("NativeMemoryTracking", "sumary", "summary"),
        ("NativeMemoryTracking", "Detail", "detail"),
        ("NativeMemoryTracking", "everything", "<off|summary|detail>"),
        ("CompileCommand", "exclud,A::b", "exclude,A::b"),
        ("CompileCommand", "dont-inline A.b", "dontinline,A.b"),
        ("CompileCommand", "exclude", "exclude,<Class::method>"),
        ("CompileCommand", "quite", "quiet"),
    ):
        outcome = box.tool("java", f"-XX:{name}={typed}", "-version")
        assert outcome.status == 1 and f"Did you mean '-XX:{name}={right}'?" in outcome.stderr, outcome
    assert box.tool("java", "-XX:NativeMemoryTracking=detail", "-XX:CompileCommand=Exclude A.b", "-version").status == 0


def test_flight_recorder_and_jvmci_are_absent(box: Sandbox) -> None:
    box.compile(".", {"Events": EVENTS})
    assert box.like_hotspot("java", "Events") == "false false\n"
    for flag, words in (
        ("-XX:StartFlightRecording", "carafe record"),
        ("-XX:StartFlightRecording:filename=a.jfr,duration=1s", "carafe record"),
        ("-XX:StartFlightRecording=filename=a.jfr", "carafe record"),
        ("-XX:+UseJVMCICompiler", "there is no JVMCI"),
    ):
        outcome = box.tool("java", flag, "Events")
        assert (outcome.status, outcome.stdout) == (0, "false false\n") and words in outcome.stderr, outcome


def test_option_files_as_editors_save_them(box: Sandbox) -> None:
    lines = [
        "# Don't guess",
        "",
        "-Dname='Zoë #1' \\",
        "\t-Xmx64m\u00a0# small",
        "--add-opens java.base/java.io=ALL-UNNAMED",
    ]
    for encoding, newline in (("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")):
        (box.folder / "options").write_bytes(newline.join(lines).encode(encoding))
        outcome = box.tool("java", "-XX:VMOptionsFile=options", "-XshowSettings:all", "-version")
        assert outcome.status == 0 and "name = Zoë #1\n" in outcome.stderr and "64.00M" in outcome.stderr, outcome
    outcome = box.tool("java", "-XX:VMOptionsFile=.", "-version")
    assert outcome.status == 1 and "'.': Is a directory" in outcome.stderr, outcome
