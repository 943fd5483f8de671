"""Dead and cold code is freed, and a full code cache stops compilation only for a while."""

import re

from tests.scenarios import Sandbox

GROUPS = range(6)
METHODS = range(60)
BODY = "for (int i = 0; i < (x & 3); i++) s = s * 31 + Integer.toString(i ^ x).length(); "
SMALL = ("-XX:InitialCodeCacheSize=64k", "-XX:ReservedCodeCacheSize=160k", "-XX:TieredStopAtLevel=1")


def phases(box: Sandbox, *flags: str) -> str:
    """Runs one group of methods after another, each for long enough that the last one grows cold."""
    if not (box.folder / "Phases.class").exists():
        source = "public class Phases {"
        for g in GROUPS:
            source += "".join(f"static int m{g}_{m}(int x) {{ int s = {m}; {BODY * 3} return s; }}" for m in METHODS)
            source += f"static int group{g}(int x) {{ return {' + '.join(f'm{g}_{m}(x)' for m in METHODS)}; }}"
        source += "public static void main(String[] args) throws Exception { long sum = 0;"
        for g in GROUPS:
            source += f"for (int i = 0; i < 1500; i++) {{ sum += group{g}(i); if (i % 100 == 0) Thread.sleep(10); }}"
        box.compile(".", {"Phases": source + 'System.out.println("sum " + sum); } }'}, "-XDstringConcat=inline")
    return box.output("java", "-Xbatch", "-XX:+PrintCompilation", "-XX:CompileOnly=Phases::m*", *flags, "Phases")


def result(output: str) -> list[str]:
    return re.findall(r"^sum .*", output, re.MULTILINE)


def installed(output: str, group: int) -> int:
    lines = re.findall(rf"::m{group}_\d+ \(\d+ bytes\)(.*)", output)
    return lines.count("") - sum("not compiled" in remark for remark in lines)


def test_cold_code_makes_room(box: Sandbox) -> None:
    swept = phases(box, *SMALL)
    assert "made not entrant: it is cold" in swept
    assert installed(swept, GROUPS[-1]) >= len(METHODS) / 2, swept[-2000:]
    unswept = phases(box, *SMALL, "-XX:-UseCodeCacheFlushing")
    assert "the code cache is full" in unswept and installed(unswept, GROUPS[-1]) == 0
    assert result(swept) == result(unswept) == result(phases(box, "-Xint")) != []


def test_replaced_code_is_freed_above_the_initial_size(box: Sandbox) -> None:
    climbing = ("-XX:Tier3Threshold=1000", "-XX:TieredStopAtLevel=3", "-XX:+PrintMethodFlushing")
    sweeps = re.findall(r"code cache swept: (\d+)K->(\d+)K", phases(box, *climbing, "-XX:InitialCodeCacheSize=300k"))
    assert int(sweeps[0][0]) >= 300 and any(int(after) < int(before) for before, after in sweeps), sweeps
    assert "swept" not in phases(box, *climbing, "-XX:InitialCodeCacheSize=100m")


def test_unloading_does_not_put_off_the_sweep_of_replaced_code(box: Sandbox) -> None:
    source = "".join(f"static int m{m}(int x) {{ int s = {m}; {BODY * 3} return s; }}" for m in METHODS)
    source += """
        static class Plugin {}
        static void unload() throws Exception {
          byte[] bytes = Steps.class.getResourceAsStream("Steps$Plugin.class").readAllBytes();
          java.lang.invoke.MethodHandles.lookup().defineHiddenClass(bytes, false);
          System.gc();
        }
        public static void main(String[] args) throws Exception {
    """
    source += "".join(f"for (int i = 0; i < 1000; i++) m{m}(i); unload();" for m in METHODS)
    box.compile(".", {"Steps": f"public class Steps {{ {source} }} }}"})
    flags = ["-XX:Tier3Threshold=1000", "-XX:TieredStopAtLevel=3", "-XX:CompileOnly=Steps::m*"]
    sizes = ["-XX:InitialCodeCacheSize=0", "-XX:ReservedCodeCacheSize=1m"]
    output = box.output("java", "-Xbatch", "-XX:+PrintMethodFlushing", *flags, *sizes, "Steps")
    assert output.count("code cache swept") >= 2, output


PACED = """
    import java.lang.management.ManagementFactory;
    import java.util.function.IntUnaryOperator;

    public class Paced {
      static void work(int micros) {
        var threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + 1000L * micros;
        while (threads.getCurrentThreadCpuTime() < end) {}
      }

      static void call(IntUnaryOperator method, int times, int pause) {
        for (int i = 0; i < times; i++) {
          method.applyAsInt(i);
          if (pause > 0) work(pause);
        }
      }

      public static void main(String[] args) throws Exception {
        if (args[0].equals("idle")) {
          call(Paced::m0, 300, 0);
          IntUnaryOperator[] others = {Paced::m1, Paced::m2, Paced::m3, Paced::m4};
          for (int round = 0; round < others.length; round++) {
            call(Paced::m5, 300, 0);
            work(700_000);
            call(others[round], 300, 0);
            if (round == 1) call(Paced::m0, 300, 0);
          }
        } else {
          call(Paced::m0, 300, 2500);
          System.out.println("faster");
          call(Paced::m0, 1000, 0);
          Thread.sleep(1000);
        }
      }
"""


def paced_source() -> str:
    methods = "".join(
        f"static int m{m}(int x) {{ int s = {m}; {'s = s * 31 + (x >> 3);' * 40} return s; }}" for m in GROUPS
    )
    return PACED + methods + "}"


def paced(box: Sandbox, scenario: str, *flags: str) -> str:
    box.compile(".", {"Paced": paced_source()})
    only = ",".join(f"Paced::m{m}" for m in GROUPS)
    return box.output("java", "-XX:+PrintCompilation", f"-XX:CompileOnly={only}", *flags, "Paced", scenario)


def test_idle_code_is_freed_once(box: Sandbox) -> None:
    output = paced(box, "idle", "-Xbatch", "-XX:InitialCodeCacheSize=0")
    assert re.findall(r"::m0 \(\d+ bytes\) *(.*)", output) == ["", "made not entrant: it is idle", ""], output
    assert re.findall(r"::m5 \(\d+ bytes\) *(.*)", output) == [""], output


def test_a_large_method_is_compiled_only_once_its_calls_come_quickly(box: Sandbox) -> None:
    slowly, quickly = paced(box, "lukewarm").split("faster")
    assert "::m0" not in slowly and "::m0" in quickly, (slowly, quickly)


def test_a_flat_profile_is_compiled_though_each_method_is_lukewarm(box: Sandbox) -> None:
    methods, body = range(600), "s = s * 31 + (x >> 3);" * 200
    source = "".join(f"static int m{m}(int x) {{ int s = {m}; {body} return s; }}" for m in methods)
    source += f"""
        public static void main(String[] args) throws Exception {{
          for (int i = 0; i < 500; i++) {{
            {"".join(f"m{m}(i);" for m in methods)}
            Paced.work(1500);
          }}
          Thread.sleep(1000);
        }}
    """
    box.compile(".", {"Flat": f"public class Flat {{ {source} }}", "Paced": paced_source()})
    output = box.output("java", "-XX:+PrintCompilation", "-XX:Tier3LoadFeedback=1000", "Flat")
    assert len(set(re.findall(r"Flat::m\d+", output))) > len(methods) / 2, output[-2000:]
