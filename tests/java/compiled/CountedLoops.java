// Loops whose checks and loads the optimising compiler moves or drops still fail at the right index, with the work
// before it done, and do not fail when they run no round.
// flags: -Xbatch -XX:-TieredCompilation
import java.util.Arrays;

public class CountedLoops {
  interface Walk {
    long run(int[] array, int from, int to, int offset);
  }

  static long rising(int[] array, int from, int to, int offset) {
    for (int i = from; i < to; i++) array[i + offset]++;
    return 0;
  }

  static long risingThrough(int[] array, int from, int to, int offset) {
    for (int i = from; i <= to; i += 2) array[offset + i + 1] += array[i - offset];
    return 0;
  }

  static long falling(int[] array, int from, int to, int offset) {
    for (int i = to; i > from; i -= 3) array[i - 1 + offset] = i;
    return 0;
  }

  static long fallingThrough(int[] array, int from, int to, int offset) {
    for (int i = to; i >= from; i -= 4) array[i + offset] = i;
    return 0;
  }

  static long leavingEarly(int[] array, int from, int to, int offset) {
    for (int i = from; i < to; i++) {
      if (array[i + offset] == 5)
        return i;
    }
    return -1;
  }

  static long invariantElement(int[] array, int from, int to, int offset) {
    long sum = 0;
    for (int i = from; i < to && sum < 1000; i++) sum += array[offset] + array.length;
    return sum;
  }

  static long onlyCounting(int[] array, int from, int to, int offset) {
    int i = from >> 24;
    long total = offset;
    for (; i < to >> 24; i += 7) total -= 3;
    for (int j = (byte) from; j >= (byte) to; j -= 2) i += 5;
    return total * 1000 + i;
  }

  static final int[] EDGES = {
      Integer.MIN_VALUE, Integer.MIN_VALUE + 2, -1, 0, 1, 7, 8, 9, Integer.MAX_VALUE - 1, Integer.MAX_VALUE};

  static long outcome(Walk walk, int[] array, int from, int to, int offset) {
    try {
      return walk.run(array, from, to, offset) * 31 + Arrays.hashCode(array);
    } catch (ArrayIndexOutOfBoundsException e) {
      return e.getMessage().hashCode() + Arrays.hashCode(array);
    } catch (NullPointerException e) {
      return -1;
    }
  }

  // The edges come only after the loop has been compiled for the usual case.
  static void check(String name, Walk walk) {
    long digest = 0;
    for (int i = 0; i < 30_000; i++) digest = digest * 31 + outcome(walk, new int[16], 2, 4 + i % 8, i % 2);
    for (int from : EDGES) {
      for (int to : EDGES) {
        for (int offset : EDGES)
          digest = digest * 31 + outcome(walk, new int[] {0, 1, 2, 3, 4, 5, 6, 7}, from, to, offset);
        digest = digest * 31 + outcome(walk, null, from, to, 0);
      }
    }
    System.out.println(name + ": " + digest);
  }

  public static void main(String[] args) {
    check("rising", CountedLoops::rising);
    check("rising through", CountedLoops::risingThrough);
    check("falling", CountedLoops::falling);
    check("falling through", CountedLoops::fallingThrough);
    check("leaving early", CountedLoops::leavingEarly);
    check("invariant element", CountedLoops::invariantElement);
    check("only counting", CountedLoops::onlyCounting);
  }
}
