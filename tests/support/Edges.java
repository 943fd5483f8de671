package support;

/** The operands at which arithmetic goes wrong, and a digest for printing many results in a line. */
public final class Edges {
  public static final int[] INTS = {0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 33, 63, 64, 127, 128, -128, -129, 255, 32767,
      32768, -32769, 65535, 65536, 0x12345678, 0x80000001, Integer.MAX_VALUE, Integer.MIN_VALUE};
  public static final long[] LONGS = {0, 1, -1, 2, -2, 3, -7, 31, 32, 63, 64, 65, Integer.MAX_VALUE, Integer.MIN_VALUE,
      1L << 31, 0xffffffffL, 1L << 32, (1L << 53) + 1, 0x4000004000000001L, 0x123456789abcdef0L, Long.MIN_VALUE + 1,
      Long.MAX_VALUE, Long.MIN_VALUE};
  public static final float[] FLOATS = {0f, -0f, 1f, -1f, 0.5f, -0.5f, 0.49999997f, 1.5f, 2.5f, -2.5f, 0.1f, 3f,
      16777216f, 2147483520f, 2147483648f, -2147483648f, -2147483904f, 9.223372e18f, -9.223373e18f, Float.MIN_VALUE,
      Float.MIN_NORMAL, Float.MAX_VALUE, Float.POSITIVE_INFINITY, Float.NEGATIVE_INFINITY, Float.NaN};
  public static final double[] DOUBLES = {0.0, -0.0, 1, -1, 0.5, -0.5, 0.49999999999999994, 1.5, 2.5, -2.5, 0.1, 3,
      1e-46, 3.5e38, 2147483647.5, 2147483648.0, -2147483648.5, -2147483649.0, 0x1p52, 0x1p63, -0x1p63, 1e19,
      Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
      Double.NaN};

  public static long mix(long digest, long value) {
    long product = (digest ^ value) * 0x9e3779b97f4a7c15L + 1;
    return product ^ (product >>> 29);
  }

  /** Every NaN counts as the same, since its payload is not specified. */
  public static long mix(long digest, double value) {
    return mix(digest, Double.doubleToLongBits(value));
  }
}
