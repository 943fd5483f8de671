package kernels;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.Random;

/** Loops over numbers and primitive arrays. */
final class Numeric {
  private static final int[] VALUES = new Random(1).ints(20_000).toArray();
  private static final double[][] MATRIX = new double[80][];

  static {
    Random random = new Random(2);
    Arrays.setAll(MATRIX, row -> random.doubles(MATRIX.length).toArray());
  }

  public static long sieve() {
    boolean[] composite = new boolean[VALUES.length * 10];
    long sum = 0;
    for (int i = 2; i < composite.length; i++) {
      if (composite[i])
        continue;
      sum += i;
      for (int multiple = 2 * i; multiple < composite.length; multiple += i) composite[multiple] = true;
    }
    return sum;
  }

  public static long matrix() {
    int size = MATRIX.length;
    double[][] product = new double[size][size];
    for (int i = 0; i < size; i++) {
      for (int k = 0; k < size; k++) {
        for (int j = 0; j < size; j++) product[i][j] += MATRIX[i][k] * MATRIX[k][j];
      }
    }
    return Arrays.deepHashCode(product);
  }

  public static long gravity() {
    double[] x = MATRIX[0].clone(), y = MATRIX[1].clone(), speedX = new double[x.length], speedY = new double[x.length];
    for (int step = 0; step < 20; step++) {
      for (int i = 0; i < x.length; i++) {
        for (int j = 0; j < x.length; j++) {
          double dx = x[j] - x[i], dy = y[j] - y[i], square = dx * dx + dy * dy + 0.01;
          double pull = 1e-5 / (square * Math.sqrt(square));
          speedX[i] += dx * pull;
          speedY[i] += dy * pull;
        }
      }
      for (int i = 0; i < x.length; i++) {
        x[i] += speedX[i];
        y[i] += speedY[i];
      }
    }
    return Arrays.hashCode(x) ^ Arrays.hashCode(y);
  }

  public static long integers() {
    long state = 1;
    for (int value : VALUES) {
      int a = value >>> 16, b = value & 0xffff;
      while (b != 0) {
        int remainder = a % b;
        a = b;
        b = remainder;
      }
      state = Long.rotateLeft(state * 6364136223846793005L + a, 17) ^ Integer.bitCount(value) + value / 10;
    }
    return state;
  }

  public static long sort() {
    int[] sorted = VALUES.clone();
    Arrays.sort(sorted);
    long sum = 0;
    for (int i = 0; i < VALUES.length; i += 8) sum += (long) i * Arrays.binarySearch(sorted, VALUES[i]);
    return sum;
  }

  public static long bigIntegers() {
    BigInteger product = BigInteger.ONE;
    for (int i = 0; i < 400; i++) product = product.multiply(BigInteger.valueOf(VALUES[i] | 1));
    BigInteger modulus = BigInteger.ONE.shiftLeft(607).subtract(BigInteger.ONE);
    return product.toString().hashCode() + product.modPow(modulus.shiftRight(300), modulus).longValue();
  }
}
