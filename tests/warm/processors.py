"""Stored code is dropped on another processor only if it uses an instruction that is missing there."""

from tests.scenarios import Sandbox
from tests.warm_cache import Cache

FOREIGN = "Compiled methods: not reused: compiled for another CPU"
KINDS = """
    public class Kinds {
      static int plain(int x) { return x > 5 ? x * 31 : x + 1; }
      static double fused(double x) { return x > 5 ? Math.fma(x, 3, 1) : x; }
      public static void main(String[] args) {
        double sum = 0;
        for (int i = 0; i < 3000; i++) sum += plain(i) + fused(i);
        System.out.println("sum " + sum);
      }
    }
"""


def test_only_unfit_code_is_dropped(box: Sandbox) -> None:
    box.compile("classes", {"Kinds": KINDS}, "-XDstringConcat=inline")
    cache = Cache(box)
    total = cache.run("-cp", "classes", "Kinds").stdout

    def reused(*flags: str) -> set[str]:
        log = cache.run("-XX:+PrintCompilation", *flags, "-cp", "classes", "Kinds").stdout
        assert total in log, log
        lines = [line for line in log.splitlines() if line.endswith("stored")]
        return {name for name in ("plain", "fused") if any(f"Kinds::{name} " in line for line in lines)}

    assert reused() == {"plain", "fused"}
    assert reused("-XX:UseAVX=0") == {"plain"}
    assert cache.count(FOREIGN) > 0
