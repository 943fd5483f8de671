// Loops over longs, and checks of longs that the optimising compiler moves out of loops, end and fail in the right
// round. flags: -Xbatch -XX:-TieredCompilation modes: mixed
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;

public class LongLoops {
  public static final class Walks {
    // The work that was done, also when a check fails.
    public static long total;

    public static void rising(long from, long to, long offset, long length) {
      for (long i = from; i < to; i++) total += Objects.checkIndex(i + offset, length);
    }

    public static void risingThrough(long from, long to, long offset, long length) {
      for (long i = from, j = offset; i <= to; i += 3, j -= 5) total += Objects.checkIndex(4 * i + offset, length) ^ j;
    }

    public static void falling(long from, long to, long offset, long length) {
      for (long i = to; i > from; i -= 4) total += Objects.checkIndex(length - 1 - i + offset, length);
    }

    public static void widened(long from, long to, long offset, long length) {
      for (int i = (int) from; i < (int) to; i++) total += Objects.checkIndex(offset + i * 4, length);
    }

    public static void aligned(long from, long to, long offset, long length) {
      for (int i = (int) to & ~1; i > (int) from; i -= 6) {
        if ((offset + 2L * i & 3) != 0)
          throw new IllegalArgumentException();
        total += Objects.checkIndex((long) i, length);
      }
    }

    public static void scaled(long from, long to, long offset, long length) {
      for (long i = from; i < to; i++) total += Objects.checkIndex(Math.multiplyExact(16L, i + offset), length);
    }
  }

  static final long MIN = Long.MIN_VALUE, MAX = Long.MAX_VALUE, LENGTH = 10_000;
  // From, to, offset and length. None runs for long.
  static final long[][] CASES = {{0, 0, 0, 0}, {5, 2, -9, -1}, {3, 97, 0, LENGTH}, {0, 100, 0, 99}, {0, 100, 0, 100},
      {0, 100, 0, 396}, {0, 100, 0, 397}, {-1, 100, 0, LENGTH}, {0, 100, -1, LENGTH}, {0, 100, 2, LENGTH},
      {1, 100, 2, LENGTH}, {0, 100, 0, -5}, {0, 100, MAX - 50, MAX}, {0, 100, MIN, MAX}, {0, MAX, 0, LENGTH},
      {MAX - 20, MAX - 3, MIN + 30, LENGTH}, {MIN, MIN + 40, MIN, LENGTH}, {MIN, MAX, 0, LENGTH},
      {(1L << 29) - 20, (1L << 29) + 20, 0, MAX}, {(1L << 31) - 20, (1L << 31) + 20, 0, MAX},
      {0, 100, (1L << 59) - 50, MAX}, {0, 1L << 32, 0, LENGTH}};

  static String outcome(Method walk, long[] arguments) throws Exception {
    String end = "";
    try {
      walk.invoke(null, arguments[0], arguments[1], arguments[2], arguments[3]);
    } catch (InvocationTargetException e) {
      end = " " + e.getCause();
    }
    return walk.getDeclaringClass().getField("total").get(null) + end;
  }

  // A guard that has failed is not used again, so each case gets a fresh copy of the code.
  public static void main(String[] arguments) throws Exception {
    byte[] bytes = LongLoops.class.getResourceAsStream("LongLoops$Walks.class").readAllBytes();
    for (long[] edge : CASES) {
      Method[] walks = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass().getDeclaredMethods();
      Arrays.sort(walks, Comparator.comparing(Method::getName));
      for (Method walk : walks) {
        for (int i = 0; i < 700; i++) walk.invoke(null, 0L, 300L, 0L, LENGTH);
        System.out.println(walk.getName() + Arrays.toString(edge) + " " + outcome(walk, edge));
      }
    }
  }
}
