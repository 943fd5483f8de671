// Functions that Math may round either way stay close to StrictMath, and give the same bits in every tier.
// flags: -Xbatch
// stress: 251
import static support.Edges.DOUBLES;

import java.util.Arrays;

public class Transcendentals {
  static double[] fast(double x) {
    return new double[] {Math.sin(x), Math.cos(x), Math.tan(x), Math.exp(x), Math.log(x), Math.log10(x), Math.pow(x, 2),
        Math.pow(x, 0.5), Math.pow(x, -3), Math.pow(1, x), Math.pow(-2, x), Math.atan2(x, -1), Math.cbrt(x),
        Math.pow(x, 0), Math.pow(-1, x)};
  }

  static double[] strict(double x) {
    return new double[] {StrictMath.sin(x), StrictMath.cos(x), StrictMath.tan(x), StrictMath.exp(x), StrictMath.log(x),
        StrictMath.log10(x), StrictMath.pow(x, 2), StrictMath.pow(x, 0.5), StrictMath.pow(x, -3), StrictMath.pow(1, x),
        StrictMath.pow(-2, x), StrictMath.atan2(x, -1), StrictMath.cbrt(x), StrictMath.pow(x, 0),
        StrictMath.pow(-1, x)};
  }

  static boolean close(double a, double b) {
    return Double.compare(a, b) == 0 || a != b && Math.abs(a - b) <= 2 * Math.ulp(b) && Double.isFinite(b);
  }

  public static void main(String[] args) {
    double[] inputs = Arrays.copyOf(DOUBLES, 160);
    for (int i = DOUBLES.length; i < inputs.length; i++) inputs[i] = (i - 80) * 0.37 * i;
    // Very near multiples of pi/2, where a short reduction loses the result; and what pow treats specially.
    double[] hard = {0x1.81ae0dffa3b33p959, 0x1.cb44e86bc192bp648, 0x1.604759040fb6fp68, 0x1.6c6cbc45dc8dep5, Math.PI,
        Math.PI / 2, -Math.PI * 1e6, Math.nextDown(0x1p24), 0x1p24, 0x1p-27,
        Double.longBitsToDouble(0x7ff0000000000001L)};
    System.arraycopy(hard, 0, inputs, inputs.length - hard.length, hard.length);
    double[][] first = new double[inputs.length][];
    long digest = 0;
    for (int round = 0; round < 10; round++) {
      for (int i = 0; i < inputs.length; i++) {
        double[] fast = fast(inputs[i]), strict = strict(inputs[i]);
        if (round == 0)
          first[i] = fast;
        if (!Arrays.equals(first[i], fast))
          System.out.println("the tiers differ at " + inputs[i]);
        for (int f = 0; f < fast.length; f++) {
          if (!close(fast[f], strict[f]))
            System.out.println("function " + f + " is off at " + inputs[i]);
          digest = support.Edges.mix(digest, strict[f]);
        }
      }
    }
    System.out.println("StrictMath: " + digest);
  }
}
