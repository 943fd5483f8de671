"""A site whose leaf declines stops trapping, and the processor's features change no result."""

from tests.harness import TESTS
from tests.scenarios import Sandbox
from tools import system

DECLINING = """
    import java.math.BigInteger;

    public class Declining {
      static boolean accepts(Class<?> other) {
        try {
          return Number.class.isAssignableFrom(other);
        } catch (NullPointerException e) {
          return false;
        }
      }

      public static void main(String[] args) {
        // The leaf leaves small products to Java, by giving null.
        BigInteger small = BigInteger.ONE.shiftLeft(40);
        long sum = 0;
        for (int i = 0; i < 30000; i++) {
          sum += small.multiply(small).bitLength() + (accepts(i % 2 == 0 ? null : Long.class) ? 1 : 0);
        }
        System.out.println("sum " + sum);
      }
    }
"""


def test_a_site_that_declines_stops_trapping(box: Sandbox) -> None:
    box.compile(".", {"Declining": DECLINING}, "-XDstringConcat=inline")
    output = box.output("java", "-Xbatch", "-XX:+TraceDeoptimization", "Declining")
    assert "sum 2445000" in output, output
    assert 0 < output.count("deoptimizing ") < 100, output[-2000:]


def test_leaves_agree_whichever_instructions_they_may_use(box: Sandbox) -> None:
    programs = ["CryptoLeaves", "TextLeaves", "Sorting"]
    sources = [TESTS / "java/leaves" / f"{name}.java" for name in programs]
    system.javac("-XDstringConcat=inline", "-sourcepath", TESTS, "-d", box.folder, *sources)
    for program in programs:
        expected = box.output("java", program)
        for flags in ("-XX:UseAVX=2", "-XX:UseAVX=0 -XX:-UseAES -XX:-UseSHA -XX:-UseCLMUL"):
            assert box.output("java", *flags.split(), program) == expected, (program, flags)
