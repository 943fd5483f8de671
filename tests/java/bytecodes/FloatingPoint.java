// Float and double arithmetic, comparisons with NaN, signed zeros, and every conversion.
// flags: -Xbatch
import static support.Edges.*;

public class FloatingPoint {
  static double[] floats(float a, float b) {
    return new double[] {a + b, a - b, a * b, a / b, a % b, -a, a * b + a, a + 0f, a - 0f, 0f - a, a * 0f, a * 1f,
        a / 2f, a / 3f, a - a, a < b ? 1 : 0, a <= b ? 1 : 0, a > b ? 1 : 0, a >= b ? 1 : 0, a == b ? 1 : 0,
        a != b ? 1 : 0, !(a < b) ? 1 : 0, !(a >= b) ? 1 : 0, a == a ? 1 : 0, a < b ? a : b, (int) a,
        mix(0, (long) a) >> 12, (byte) a, (char) a};
  }

  static double[] doubles(double a, double b) {
    return new double[] {a + b, a - b, a * b, a / b, a % b, -a, a * b + a, a + 0.0, a + -0.0, 0.0 - a, a * 0.0,
        a * -1.0, a / 4.0, a / 10.0, a / a, a < b ? 1 : 0, a <= b ? 1 : 0, a > b ? 1 : 0, a >= b ? 1 : 0,
        a == b ? 1 : 0, a != b ? 1 : 0, !(a > b) ? 1 : 0, !(a <= b) ? 1 : 0, a != a ? 1 : 0, a > 0 ? a : -a, (int) a,
        mix(0, (long) a) >> 12, (short) a, (float) a};
  }

  static double[] integers(long a, int b) {
    return new double[] {(float) a, (double) a, (float) b, (double) b, (int) (float) b, (long) (double) a - a};
  }

  // The operands are constants to a JIT, but not to javac.
  static double[] folded() {
    double nan = Double.NaN, huge = 1e300, zero = 0.0;
    float tenth = 0.1f, big = -1e30f;
    return new double[] {(int) nan, (long) nan, (int) huge, (long) -huge, (int) big, (float) huge, -zero, 1 / -zero,
        zero / zero, huge % zero, -5.5 % (zero + 2), tenth * tenth, nan < 1 ? 1 : 0, nan > 1 ? 1 : 0,
        zero == -zero ? 1 : 0};
  }

  static void add(long[] digests, double[] results) {
    for (int i = 0; i < results.length; i++) digests[i] = mix(digests[i], results[i]);
  }

  static void print(String label, long[] digests) {
    for (int i = 0; i < digests.length && digests[i] != 0; i++) System.out.println(label + i + ": " + digests[i]);
    java.util.Arrays.fill(digests, 0);
  }

  public static void main(String[] args) {
    long[] digests = new long[32];
    for (int round = 0; round < 2; round++) {
      for (float a : FLOATS) {
        for (float b : FLOATS) add(digests, floats(a, b));
      }
      print("float ", digests);
      for (double a : DOUBLES) {
        for (double b : DOUBLES) add(digests, doubles(a, b));
      }
      print("double ", digests);
      for (long a : LONGS) {
        for (int b : INTS) add(digests, integers(a, b));
      }
      print("from integer ", digests);
      for (int i = 0; i < 300; i++) add(digests, folded());
      print("folded ", digests);
    }
  }
}
