"""Code that traps is replaced a few times, and neither keeps trapping nor keeps being compiled."""

import re

from tests.scenarios import Sandbox

TRAPS = """
    import java.lang.invoke.*;

    public class Traps {
      static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
      static final MethodHandle TARGET = SITE.dynamicInvoker();

      static int failing(int[] array) {
        try { return array[1]; } catch (RuntimeException e) { return e.getMessage().length(); }
      }
      static int unlinkable() {
        try { return new Missing().hashCode(); } catch (NoClassDefFoundError e) { return 1; }
      }
      static int retargeted() throws Throwable { return (int) TARGET.invokeExact(); }

      public static void main(String[] args) throws Throwable {
        for (int i = 0; i < 60_000; i++) {
          failing(i < 1000 ? new int[2] : i % 2 == 0 ? null : new int[0]);
          unlinkable();
          if (i % 100 == 0) SITE.setTarget(MethodHandles.constant(int.class, i));
          if (retargeted() != i / 100 * 100) throw new AssertionError("a stale target at " + i);
        }
      }
    }

    class Missing {}
"""


def test_traps_and_compilations_are_bounded(box: Sandbox) -> None:
    box.compile(".", {"Traps": TRAPS})
    (box.folder / "Missing.class").unlink()
    flags = ["-Xbatch", "-XX:+PrintCompilation", "-XX:+TraceDeoptimization", "-XX:CompileCommand=exclude,Traps::main"]
    output = box.output("java", *flags, "Traps")
    for method, most_compilations, most_traps in [("failing", 3, 4), ("unlinkable", 12, 5000), ("retargeted", 5, 0)]:
        compilations = len(re.findall(rf"Traps::{method} \(\d+ bytes\)$", output, re.MULTILINE))
        traps = output.count(f"deoptimizing int Traps.{method}(")
        assert 2 <= compilations <= most_compilations and traps <= most_traps, (method, compilations, traps)
