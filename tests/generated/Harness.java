import java.util.Arrays;

/**
 * The superclass of every generated program: it plays the rounds, supplies inputs and keeps the checksum. Nothing that
 * may differ between correct VMs reaches the checksum: no identity hash, no bits of a NaN, no frame of the library.
 */
public abstract class Harness {
  static final int ROUNDS = 40;
  static final int WARM_ROUNDS = 12;
  private static final int LONGEST_STRING = 12;
  private static final int LINKS_OBSERVED = 3;
  private static final long[] INTEGERS = {0, 1, -1, 2, 31, 32, 63, 64, 127, 128, -128, -129, 255, 32767, -32768, 65535,
      Integer.MAX_VALUE, Integer.MAX_VALUE - 1, Integer.MIN_VALUE, Integer.MIN_VALUE + 1, 1L << 31, 1L << 32,
      Long.MAX_VALUE, Long.MIN_VALUE};
  private static final double[] REALS = {0.0, -0.0, 0.5, -0.5, 1, -1, 2.5, 0x1p31, -0x1p31, 0x1p63, -0x1p63, Double.NaN,
      Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, Double.MAX_VALUE, Float.MIN_VALUE,
      Float.MAX_VALUE};

  static int round;
  private static long checksum;
  private static long randomState;
  private static int inspectedRound;

  /** An object with a field of every type, and simple enough to be replaced by scalars. */
  static class Cell {
    boolean booleanField;
    byte byteField;
    char charField;
    short shortField;
    int intField;
    long longField;
    float floatField;
    double doubleField;
    volatile long volatileField;
    final int finalField;
    Cell next;
    Object payload;

    Cell(int value) {
      intField = value;
      finalField = ~value;
    }

    Cell(long value, Cell next) {
      this((int) value);
      longField = value;
      this.next = next;
    }

    Cell nextOrSelf() {
      return next == null ? this : next;
    }

    synchronized int add(int amount) {
      return intField += amount;
    }
  }

  static final class Failure extends RuntimeException {
    final int code;

    Failure(int code) {
      this.code = code;
    }
  }

  abstract void playRound();

  /** Prints a line with the checksum of each program that is named. */
  public static void main(String[] names) throws ReflectiveOperationException {
    for (String name : names) {
      round = 0;
      checksum = 0;
      randomState = 0;
      inspectedRound = 0;
      ((Harness) Class.forName(name).getDeclaredConstructor().newInstance()).play();
      System.out.println(name + " " + Long.toHexString(checksum));
    }
  }

  private void play() {
    for (; round < ROUNDS; round++) {
      try {
        playRound();
      } catch (RuntimeException thrown) {
        inspect(thrown);
      }
    }
  }

  /** Small and positive during the warm-up, so that profiles mislead; afterwards often tiny or an edge. */
  static long someLong() {
    long bits = randomBits();
    if (round < WARM_ROUNDS)
      return 1 + (bits >>> 58);
    if ((bits >>> 20 & 3) == 0)
      return bits >> 61;
    return bits < 0 ? INTEGERS[(int) ((bits >>> 33) % INTEGERS.length)] : (bits << 1) >> (bits >>> 40);
  }

  static double someDouble() {
    long bits = randomBits();
    return round >= WARM_ROUNDS && bits < 0 ? REALS[(int) ((bits >>> 33) % REALS.length)] : someLong() / 8.0;
  }

  private static long randomBits() {
    randomState = randomState * 0x5851f42d4c957f2dL + 0x2545f4914f6cdd1dL;
    return randomState;
  }

  static String clip(String text) {
    return text.length() > LONGEST_STRING ? text.substring(text.length() - LONGEST_STRING) : text;
  }

  static void mix(long value) {
    checksum = (checksum ^ checksum >>> 29) * 0x9e3779b97f4a7c15L + value + 1;
  }

  static void mix(double value) {
    mix(Double.doubleToLongBits(value));
  }

  static void mix(boolean value) {
    mix(value ? 1 : 0);
  }

  static void mix(Object value) {
    if (value instanceof Cell cell)
      mixCells(cell);
    else
      mix(contentHash(value));
  }

  /** Fills an array of numbers with values of all magnitudes. */
  static <T> T noise(T array, long seed) {
    for (int i = java.lang.reflect.Array.getLength(array) - 1; i >= 0; i--) {
      seed = seed * 6364136223846793005L + 1442695040888963407L;
      long value = seed >> (seed >>> 40);
      if (array instanceof int[] ints)
        ints[i] = (int) value;
      else if (array instanceof long[] longs)
        longs[i] = value;
      else if (array instanceof double[] doubles)
        doubles[i] = value / 7.0;
      else if (array instanceof float[] floats)
        floats[i] = value / 7f;
      else if (array instanceof byte[] bytes)
        bytes[i] = (byte) value;
      else if (array instanceof short[] shorts)
        shorts[i] = (short) value;
      else
        ((char[]) array)[i] = (char) value;
    }
    return array;
  }

  /** Mixes in the class. Messages and traces are slow to make, so only one exception in every third round has them. */
  static void inspect(RuntimeException thrown) {
    mix(thrown instanceof Failure failure ? failure.code : thrown.getClass().getName().hashCode());
    if (round < inspectedRound + 3)
      return;
    inspectedRound = round;
    mix(thrown.getMessage());
    for (StackTraceElement frame : thrown.getStackTrace()) {
      if (frame.getClassName().startsWith("Program"))
        mix(frame.getLineNumber());
    }
  }

  private static void mixCells(Cell cell) {
    for (int link = 0; cell != null && link < LINKS_OBSERVED; link++, cell = cell.next) {
      mix(cell.intField + 3L * cell.byteField + 5L * cell.charField + 7L * cell.shortField + 11L * cell.finalField);
      mix(cell.longField + 3 * cell.volatileField + (cell.booleanField ? 5 : 0) + contentHash(cell.payload));
      mix(cell.floatField);
      mix(cell.doubleField);
    }
  }

  private static int contentHash(Object value) {
    if (value == null)
      return -1;
    if (value instanceof String || value instanceof Number || value instanceof Character)
      return value.hashCode();
    if (value instanceof Cell cell)
      return cell.intField;
    if (value instanceof Object[] elements) {
      int hash = 0;
      for (Object element : elements) hash = 31 * hash + (element instanceof Object[] ? 1 : contentHash(element));
      return hash;
    }
    // Hashes a primitive array of any type by its elements.
    return value.getClass().isArray() ? Arrays.deepHashCode(new Object[] {value}) : 0;
  }
}
