// Arguments and results of every type, in registers and on the stack, between interpreted and compiled methods.
// flags: -Xbatch
import static support.Edges.mix;

public class Calls {
  interface Many {
    double call(byte a, double b, long c, float d, Object e, short f, double g, char h, long i, int j, float k,
        boolean l, double m, double n, double o, double p, float q, Object r, long s, int t);
  }

  static class Target implements Many {
    public synchronized double call(byte a, double b, long c, float d, Object e, short f, double g, char h, long i,
        int j, float k, boolean l, double m, double n, double o, double p, float q, Object r, long s, int t) {
      long[] integers = {a, c, f, h, i, j, l ? 1 : 0, s, t, ((int[]) e)[0], r.hashCode()};
      double[] fractions = {b, d, g, k, m, n, o, p, q};
      long digest = 0;
      for (long value : integers) digest = mix(digest, value);
      for (double value : fractions) digest = mix(digest, value);
      return digest;
    }
  }

  static double pass(Many target, int i) {
    return target.call((byte) i, i + 0.1, (long) i << 33, i + 0.2f, new int[] {i}, (short) -i, i + 0.3, (char) -i, ~i,
        i * 7, i + 0.4f, i % 2 == 0, i + 0.5, i + 0.6, i + 0.7, i + 0.8, i + 0.9f, "r" + i, -i * 3L, -i);
  }

  // Each call permutes the argument registers.
  static long permute(int depth, long a, long b, long c, long d, long e, long f, long g, float x, double y) {
    if (depth == 0)
      return mix(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g, x - y);
    return permute(depth - 1, b, a, g, c, d, e, f + 1, (float) y, x) ^ a;
  }

  static long ackermann(long m, long n) {
    return m == 0 ? n + 1 : n == 0 ? ackermann(m - 1, 1) : ackermann(m - 1, ackermann(m, n - 1));
  }

  public static void main(String[] args) {
    Many target = new Target();
    long digest = 0;
    for (int i = 0; i < 2000; i++) {
      digest = mix(digest, pass(target, i)) + permute(i % 9, i, 2, 3, 4, 5, 6, 7, 8.5f, 9.25);
      if (i % 250 == 0)
        System.out.println(digest);
    }
    System.out.println(ackermann(2, 300));
  }
}
