"""Code whose leaf declines is compiled again with a call for that case, and then traps no more."""

from tests.scenarios import Sandbox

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
