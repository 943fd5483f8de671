"""The maps that name generated code for Linux perf."""

import re
from pathlib import Path

from tests.scenarios import Sandbox

LEAF = """
    public class Leaf {
      static long leaf(long x) {
        for (int i = 0; i < 40; i++) x = x * x + (x >>> 7);
        return x;
      }

      static long caller(long x) {
        for (int i = 0; i < 100; i++) x = leaf(x);
        return x;
      }

      public static void main(String[] args) throws Exception {
        long x = 3, self = ProcessHandle.current().pid();
        for (int i = 0; i < 30_000; i++) x = caller(x);
        String jcmd = System.getProperty("java.home") + "/bin/jcmd";
        for (String command : args) new ProcessBuilder(jcmd, "" + self, command).start().waitFor();
        System.out.println(self);
      }
    }
"""
OWN_FRAMES = ("-Xbatch", "-XX:-Inline")


def map_of(output: str) -> Path:
    return Path(f"/tmp/perf-{int(output)}.map")


def check_maps(box: Sandbox, *arguments: str) -> None:
    path = map_of(box.output("java", *OWN_FRAMES, *arguments))
    lines = path.read_text().splitlines()
    path.unlink()
    assert all(re.fullmatch(r"[0-9a-f]+ [0-9a-f]+ \S.*", line) for line in lines), lines
    assert {"long Leaf.leaf(long)", "call_java"} <= {line.split(" ", 2)[2] for line in lines}, arguments


def test_a_map_is_written_in_each_of_the_three_ways(box: Sandbox) -> None:
    box.compile(".", {"Leaf": LEAF})
    check_maps(box, "-XX:+WritePerfMap", "Leaf", "Compiler.perfmap")
    check_maps(box, "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit", "Leaf")
    check_maps(box, "Leaf", "Compiler.perfmap", "Compiler.perfmap")
    assert not map_of(box.output("java", "Leaf")).exists()
