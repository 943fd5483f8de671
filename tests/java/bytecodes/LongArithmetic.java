// Every long bytecode on every pair of edge values, with variable and with constant operands.
// flags: -Xbatch
import static support.Edges.LONGS;
import static support.Edges.mix;

public class LongArithmetic {
  static final long MIN = Long.MIN_VALUE;

  static long[] results(long a, long b) {
    int count = (int) b;
    return new long[] {a + b, a - b, a * b, -a, a << count, a >> count, a >>> count, a & b, a | b, a ^ b, (int) a,
        (long) ((int) a + count), a & 0xffffffffL,
        a < b        ? 1
            : a == b ? 2
                     : 3,
        a >= b ? a : b, a > 1L << 32 ? 1 : 0, a + 0x7fffffffL, a + 0x80000000L, a - MIN, a & -0x80000001L,
        a * 0x100000001L, a * 8, a << 64, a << 32, a >> 65, a >>> 63, a >>> -1, a / -1, a / 2, a / -4, a / 7, a / 10,
        a / (1L << 32), a / MIN, a % -1, a % 2, a % -4, a % 7, a % 1000000007, a % (1L << 32), a % MIN, quotient(a, b),
        remainder(a, b), folded()};
  }

  static long quotient(long a, long b) {
    try {
      return a / b;
    } catch (ArithmeticException e) {
      return a ^ e.getMessage().hashCode();
    }
  }

  static long remainder(long a, long b) {
    try {
      return a % b;
    } catch (ArithmeticException e) {
      return ~a;
    }
  }

  // The operands are constants to a JIT, but not to javac.
  static long folded() {
    long min = MIN, minusOne = -1;
    int far = 67;
    return mix(mix(min / minusOne, min % minusOne), mix(minusOne << far, minusOne >>> far)) + (int) (min - 1);
  }

  public static void main(String[] args) {
    for (int round = 0; round < 2; round++) {
      long[] digests = results(0, 1);
      for (long a : LONGS) {
        for (long b : LONGS) {
          long[] results = results(a, b);
          for (int i = 0; i < results.length; i++) digests[i] = mix(digests[i], results[i]);
        }
      }
      for (int i = 0; i < digests.length; i++) System.out.println("result " + i + ": " + digests[i]);
    }
  }
}
