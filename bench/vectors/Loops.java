package vectors;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static jdk.incubator.vector.VectorOperators.*;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import jdk.incubator.vector.*;

/** Loops that are written with the Vector API, in each VM's preferred shape. Their sums are exact in any order. */
final class Loops {
  private static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_PREFERRED;
  private static final VectorSpecies<Byte> QUARTER =
      VectorSpecies.of(byte.class, VectorShape.forBitSize(Math.max(64, INTS.vectorBitSize() / 4)));
  private static final int LENGTH = 2003;
  private static final int REPEATS = 200;

  private static float[] left = new float[LENGTH];
  private static float[] right = new float[LENGTH];
  private static float[] out = new float[LENGTH];
  private static int[] numbers = new int[LENGTH];
  private static byte[] text = new byte[8 * LENGTH];
  private static byte[] converted = new byte[text.length];
  private static MemorySegment segment = Arena.global().allocate(4L * LENGTH);

  static {
    Random random = new Random(1);
    for (int i = 0; i < LENGTH; i++) {
      left[i] = random.nextInt(16) - 8;
      right[i] = random.nextInt(16) - 8;
      numbers[i] = random.nextInt();
    }
    for (int i = 0; i < text.length; i++) text[i] = (byte) (' ' + random.nextInt(90));
    text[text.length - 100] = '\n';
    segment.copyFrom(MemorySegment.ofArray(numbers));
  }

  private static long repeat(java.util.function.LongSupplier work) {
    long sum = 0;
    for (int i = 0; i < REPEATS; i++) sum += work.getAsLong();
    return sum;
  }

  private static float dot(float[] a, float[] b) {
    FloatVector sums = FloatVector.zero(FLOATS);
    int i = 0;
    for (; i < FLOATS.loopBound(a.length); i += FLOATS.length())
      sums = FloatVector.fromArray(FLOATS, a, i).fma(FloatVector.fromArray(FLOATS, b, i), sums);
    float sum = sums.reduceLanes(ADD);
    for (; i < a.length; i++) sum += a[i] * b[i];
    return sum;
  }

  public static long dotProduct() {
    return repeat(() -> (long) dot(left, right));
  }

  private static float unrolledDot(float[] a, float[] b) {
    int lanes = FLOATS.length();
    FloatVector s0 = FloatVector.zero(FLOATS), s1 = s0, s2 = s0, s3 = s0;
    int i = 0;
    for (; i <= a.length - 4 * lanes; i += 4 * lanes) {
      s0 = FloatVector.fromArray(FLOATS, a, i).fma(FloatVector.fromArray(FLOATS, b, i), s0);
      s1 = FloatVector.fromArray(FLOATS, a, i + lanes).fma(FloatVector.fromArray(FLOATS, b, i + lanes), s1);
      s2 = FloatVector.fromArray(FLOATS, a, i + 2 * lanes).fma(FloatVector.fromArray(FLOATS, b, i + 2 * lanes), s2);
      s3 = FloatVector.fromArray(FLOATS, a, i + 3 * lanes).fma(FloatVector.fromArray(FLOATS, b, i + 3 * lanes), s3);
    }
    float sum = s0.add(s1).add(s2.add(s3)).reduceLanes(ADD);
    for (; i < a.length; i++) sum += a[i] * b[i];
    return sum;
  }

  public static long unrolledDotProduct() {
    return repeat(() -> (long) unrolledDot(left, right));
  }

  private static int indexOf(byte[] bytes, byte wanted) {
    int i = 0;
    for (; i < BYTES.loopBound(bytes.length); i += BYTES.length()) {
      VectorMask<Byte> found = ByteVector.fromArray(BYTES, bytes, i).eq(wanted);
      if (found.anyTrue())
        return i + found.firstTrue();
    }
    for (; i < bytes.length; i++) {
      if (bytes[i] == wanted)
        return i;
    }
    return -1;
  }

  public static long byteSearch() {
    return repeat(() -> indexOf(text, (byte) '\n'));
  }

  private static long clampedScale(float[] a, float[] b, float[] result) {
    for (int i = 0; i < a.length; i += FLOATS.length()) {
      VectorMask<Float> within = FLOATS.indexInRange(i, a.length);
      FloatVector.fromArray(FLOATS, a, i, within)
          .mul(3)
          .add(FloatVector.fromArray(FLOATS, b, i, within))
          .max(0)
          .intoArray(result, i, within);
    }
    return (long) (result[7] + result[a.length - 1]);
  }

  public static long maskedTail() {
    return repeat(() -> clampedScale(left, right, out));
  }

  private static long toUpperCase(byte[] from, byte[] to) {
    long changed = 0;
    for (int i = 0; i < from.length / 64 * 64; i += BYTES.length()) {
      ByteVector letters = ByteVector.fromArray(BYTES, from, i);
      VectorMask<Byte> isLower = letters.compare(GE, 'a').and(letters.compare(LE, 'z'));
      letters.sub((byte) 32, isLower).intoArray(to, i);
      changed += isLower.trueCount();
    }
    return changed + to[100];
  }

  public static long upperCase() {
    return repeat(() -> toUpperCase(text, converted));
  }

  private static int byteDot(byte[] a, byte[] b) {
    IntVector sums = IntVector.zero(INTS);
    for (int i = 0; i < 4096; i += INTS.length()) {
      Vector<Integer> wide = ByteVector.fromArray(QUARTER, a, i).convertShape(B2I, INTS, 0);
      sums = sums.add(wide.mul(ByteVector.fromArray(QUARTER, b, i + 64).convertShape(B2I, INTS, 0)));
    }
    return sums.reduceLanes(ADD);
  }

  public static long wideningDotProduct() {
    return repeat(() -> byteDot(text, text));
  }

  private static int mix(MemorySegment words) {
    IntVector hashes = IntVector.zero(INTS);
    for (long offset = 0; offset < words.byteSize() / 64 * 64; offset += INTS.vectorByteSize()) {
      IntVector word =
          IntVector.fromMemorySegment(INTS, words, offset, LITTLE_ENDIAN).mul(0xcc9e2d51).lanewise(ROL, 15);
      hashes = hashes.add(word.lanewise(XOR, word.lanewise(LSHR, 13)));
    }
    return hashes.reduceLanes(ADD);
  }

  public static long segmentHash() {
    return repeat(() -> mix(segment));
  }

  private static long escapeTimes(double imaginary) {
    long total = 0;
    for (int column = 0; column < 256; column += DOUBLES.length()) {
      DoubleVector real = DoubleVector.broadcast(DOUBLES, column).addIndex(1).div(100).sub(2);
      DoubleVector x = DoubleVector.zero(DOUBLES), y = x;
      VectorMask<Double> isBounded = DOUBLES.maskAll(true);
      for (int step = 0; step < 50 && isBounded.anyTrue(); step++) {
        DoubleVector nextX = x.mul(x).sub(y.mul(y)).add(real);
        y = x.mul(y).mul(2).add(imaginary);
        x = nextX;
        isBounded = isBounded.and(x.mul(x).add(y.mul(y)).lt(4));
        total += isBounded.trueCount();
      }
    }
    return total;
  }

  public static long mandelbrot() {
    long total = 0;
    for (int row = 0; row < 32; row++) total += escapeTimes(row / 32.0);
    return total;
  }
}
