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
