// The exactly specified functions of Math and the bit operations give the same bits, in every tier.
// flags: -Xbatch
// stress: 251
import static support.Edges.*;

public class MathBits {
  static double[] exact(double a, double b) {
    float f = (float) a, g = (float) b;
    return new double[] {Math.abs(a), Math.sqrt(a), Math.min(a, b), Math.max(a, b), Math.floor(a), Math.ceil(a),
        Math.rint(a), Math.round(a), Math.signum(a), Math.copySign(2, a), Math.fma(a, b, -a * b), Math.abs(f),
        Math.min(f, g), Math.max(f, g), Math.round(f), Math.fma(f, g, 1f), (float) Math.sqrt(f),
        Float.floatToIntBits(f / g), Float.intBitsToFloat((int) a), Double.doubleToLongBits(a / b),
        Double.longBitsToDouble((long) a), Double.compare(a, b)};
  }

  static long[] integral(long a, long b) {
    int i = (int) a, j = (int) b;
    return new long[] {Math.abs(i), Math.abs(a), Math.min(i, j), Math.max(a, b), Math.multiplyHigh(a, b),
        Integer.bitCount(i), Long.bitCount(a), Integer.numberOfLeadingZeros(i), Long.numberOfLeadingZeros(a),
        Integer.numberOfTrailingZeros(i), Long.numberOfTrailingZeros(a), Integer.reverseBytes(i), Long.reverseBytes(a),
        Short.reverseBytes((short) i), Character.reverseBytes((char) i), Integer.rotateLeft(i, j),
        Long.rotateRight(a, j), Integer.compareUnsigned(i, j), Long.divideUnsigned(a, b | 1), Math.floorMod(i, j | 1),
        overflows(i, j, a, b)};
  }

  static long overflows(int i, int j, long a, long b) {
    long result = 0;
    try {
      result = Math.addExact(i, j);
      result ^= Math.subtractExact(a, b);
      result += Math.multiplyExact(i, j);
      return result ^ Math.multiplyExact(a, b) ^ Math.negateExact(i);
    } catch (ArithmeticException e) {
      return result + e.getMessage().length();
    }
  }

  public static void main(String[] args) {
    for (int round = 0; round < 2; round++) {
      long[] digests = new long[exact(0, 0).length + integral(0, 0).length];
      for (int pair = 0; pair < DOUBLES.length * DOUBLES.length; pair++) {
        int first = pair / DOUBLES.length, second = pair % DOUBLES.length, at = 0;
        for (double result : exact(DOUBLES[first], DOUBLES[second])) digests[at] = mix(digests[at++], result);
        for (long result : integral(LONGS[first % LONGS.length], LONGS[second % LONGS.length]))
          digests[at] = mix(digests[at++], result);
      }
      for (int i = 0; i < digests.length; i++) System.out.println("result " + i + ": " + digests[i]);
    }
  }
}
