// Loops that LLVM compiles keep Java's arithmetic at its edges, and leave by each kind of exit with the right values.
// flags: -XX:+IgnoreUnrecognizedVMOptions -XX:+ForceLLVM -Xbatch -XX:-TieredCompilation -XX:CompileThreshold=500
// modes: mixed stress wide
import java.nio.ByteBuffer;
import java.util.Arrays;

public class LlvmLoops {
  static final int SIZE = 333;
  static final long[] EDGES = {
      0, 1, -1, 31, 32, 63, 64, -129, 65536, Integer.MIN_VALUE, Integer.MAX_VALUE, Long.MIN_VALUE, Long.MAX_VALUE};
  static final double[] FRACTIONS = {0.0, -0.0, 0.5, -1.5, 2.5, 0x1p31, -0x1p31 - 1, 0x1p63, -0x1p64, 1e-310,
      Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};
  static final long[] LEFT = new long[SIZE];
  static final long[] RIGHT = new long[SIZE];
  static final double[] X = new double[SIZE];
  static final double[] Y = new double[SIZE];
  static Object sink;

  static {
    Arrays.setAll(LEFT, i -> EDGES[i % 13]);
    Arrays.setAll(RIGHT, i -> EDGES[i / 13 % 13]);
    Arrays.setAll(X, i -> FRACTIONS[i % 13]);
    Arrays.setAll(Y, i -> FRACTIONS[i / 13 % 13]);
  }

  static Object integers() {
    long[] out = new long[SIZE];
    for (int i = 0; i < SIZE; i++) {
      long a = LEFT[i];
      long b = RIGHT[i];
      int c = (int) a;
      int d = (int) b;
      out[i] = (a << d) + 3 * (a >> d) + 5 * (a >>> d) + 7L * (c << d) + 11L * (c >> d) + 13L * (c >>> d)
          + Long.rotateLeft(a, d) + Integer.rotateRight(c, d) + Long.numberOfLeadingZeros(a) * 17
          + Integer.numberOfTrailingZeros(d) * 19 + Long.bitCount(b) + Long.reverseBytes(a) + Math.multiplyHigh(a, b)
          + (byte) c + (char) d + (short) (c * d) - Math.abs(c);
    }
    return Arrays.hashCode(out);
  }

  static Object quotients() {
    long hash = 0;
    for (int i = 0; i < SIZE; i++) {
      long a = LEFT[i];
      long b = RIGHT[i];
      if ((int) b != 0)
        hash = hash * 31 + a / b + 3 * (a % b) + 5L * ((int) a / (int) b) + 7L * ((int) a % (int) b) + a / 7;
    }
    return hash;
  }

  static Object conversions() {
    int[] ints = new int[SIZE];
    long[] longs = new long[SIZE];
    float[] floats = new float[SIZE];
    for (int i = 0; i < SIZE; i++) ints[i] = (int) X[i] + 3 * (int) (float) Y[i];
    for (int i = 0; i < SIZE; i++) longs[i] = (long) X[i] + 3 * (long) (float) Y[i];
    for (int i = 0; i < SIZE; i++) floats[i] = LEFT[i] + (float) (int) RIGHT[i];
    return Arrays.hashCode(ints) + " " + Arrays.hashCode(longs) + " " + Arrays.hashCode(floats);
  }

  static Object fractions() {
    double[][] out = new double[4][SIZE];
    for (int i = 0; i < SIZE; i++) out[0][i] = X[i] < Y[i] ? Math.min(X[i], -Y[i]) : Math.max(X[i], Y[i]);
    for (int i = 0; i < SIZE; i++) out[1][i] = !(X[i] >= Y[i]) ? Math.floor(X[i]) : Math.rint(Y[i]);
    for (int i = 0; i < SIZE; i++) out[2][i] = X[i] != Y[i] ? Math.sqrt(Math.abs(X[i])) / Y[i] : Math.ceil(X[i]);
    for (int i = 0; i < SIZE; i++) out[3][i] = (i * 0.1) * 0.3 - i * 0.03;
    float sum = 1e7f;
    for (int i = 0; i < SIZE; i++) sum += i * 0.01f;
    return Arrays.deepHashCode(out) + " " + sum;
  }

  static void smear(int[] to, int[] from, int distance) {
    for (int i = distance; i < to.length; i++) to[i] = from[i - distance] + i;
  }

  static void accumulate(double[] sums, double[] terms, int at) {
    for (int i = 1; i < terms.length; i++) {
      sums[at] += Math.sqrt(terms[i] + i);
      terms[i] = terms[i - 1] * 0.5 + 1;
    }
  }

  static int find(byte[] bytes, int from, int to, int wanted) {
    for (int i = from; i < to; i++) {
      if (bytes[i] == wanted)
        return i;
    }
    return -1;
  }

  static Object searches() {
    byte[] bytes = new byte[SIZE];
    for (int i = 0; i < SIZE; i++) bytes[i] = (byte) (i / 3);
    int hash = 0;
    for (int wanted = -1; wanted < 115; wanted += 5) hash = hash * 31 + find(bytes, wanted & 7, SIZE - 1, wanted);
    return hash;
  }

  static Object overlapping() {
    int[] array = new int[SIZE];
    double[] sums = new double[SIZE];
    for (int distance : new int[] {0, 1, 7, 100}) {
      smear(array, array.clone(), distance);
      smear(array, array, distance);
      accumulate(sums, sums.clone(), distance);
      accumulate(sums, sums, distance);
    }
    return Arrays.hashCode(array) + " " + Arrays.hashCode(sums);
  }

  static final class Total {
    long sum;
    Total self = this;
  }

  // The object is virtual where the loop traps, and where it takes the rare path.
  static String copyOdd(int[] to, int limit) {
    Total total = new Total();
    int i = 0;
    try {
      for (; i < limit; i++) {
        total.self.sum += i;
        if ((LEFT[i] & 1) != 0)
          to[i] = i;
        for (int j = 0; j < 3; j++) {
          if (i == 300 && j == 1)
            sink = new long[] {total.sum};
          total.sum ^= j;
        }
      }
    } catch (ArrayIndexOutOfBoundsException | NullPointerException e) {
      return e.getClass() + " " + i + " " + total.sum + " " + Arrays.hashCode(to);
    }
    return total.sum + " " + ((long[]) sink)[0];
  }

  static Object switches() {
    int state = 0;
    int hash = 0;
    for (int i = SIZE - 1; i >= 0; i -= 2) {
      switch (state) {
        case 0, 5 -> hash += i;
        case 1 -> hash ^= 0x55;
        case 2 -> hash *= 3;
        case 3 -> hash >>= 1;
        case 4 -> hash -= state;
        default -> hash = ~hash;
      }
      state = hash & 7;
    }
    return hash;
  }

  static long buffer(ByteBuffer bytes) {
    for (int i = 0; i < SIZE; i++) bytes.putShort(2 * i + 1, (short) (i * 997));
    long sum = 0;
    for (int i = 0; i < bytes.limit() - 3; i += 3) sum += bytes.getInt(i);
    return sum;
  }

  static int nearOverflow(int from, int to) {
    int rounds = 0;
    for (int i = from; i <= to && rounds < 1000; i += 3) rounds++;
    return rounds;
  }

  // Its arrays move at the polls.
  static long whileCollecting() throws InterruptedException {
    Thread collector = new Thread(() -> {
      for (int i = 0; i < 20; i++) System.gc();
    });
    collector.start();
    long wrong = 0;
    do {
      int[][] rows = new int[20][SIZE];
      for (int pass = 0; pass < 50; pass++) {
        for (int[] row : rows) {
          for (int i = 0; i < row.length; i++) row[i] += i;
        }
      }
      for (int[] row : rows) wrong += row[SIZE - 1] - 50 * (SIZE - 1);
    } while (collector.isAlive());
    collector.join();
    return wrong;
  }

  public static void main(String[] args) throws InterruptedException {
    ByteBuffer direct = ByteBuffer.allocateDirect(3 * SIZE);
    for (int round = 0; round <= 1500; round++) {
      Object[] results = {integers(), quotients(), conversions(), fractions(), overlapping(), switches(), searches(),
          copyOdd(new int[SIZE], SIZE), buffer(ByteBuffer.allocate(3 * SIZE)), buffer(direct), nearOverflow(0, 500)};
      if (round % 1500 == 0)
        System.out.println(Arrays.toString(results));
    }
    System.out.println(copyOdd(new int[200], SIZE));
    System.out.println(copyOdd(new int[2 * SIZE], SIZE + 1));
    System.out.println(copyOdd(null, SIZE));
    System.out.println(nearOverflow(Integer.MAX_VALUE - 100, Integer.MAX_VALUE));
    System.out.println(whileCollecting() + whileCollecting());
  }
}
