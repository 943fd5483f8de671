// Sorting ranges of ints and longs, of every short length and in the orders that trouble a quicksort.
// flags: -Xbatch
// modes: template mixed
import static support.Edges.mix;
import static support.Show.*;

import java.util.Arrays;
import java.util.Random;

public class Sorting {
  static final Random RANDOM = new Random(3);
  static final long[] EXTREMES = {Long.MIN_VALUE, Long.MAX_VALUE, Integer.MIN_VALUE, Integer.MAX_VALUE, 0};

  static long item(int order, int index, int length) {
    return switch (order) {
      case 0 -> RANDOM.nextLong();
      case 1 -> EXTREMES[RANDOM.nextInt(EXTREMES.length)];
      case 2 -> -index;
      case 3 -> Math.min(index, length - index);
      case 4 -> index == length / 2 ? 0 : Long.MAX_VALUE;
      default -> index == length / 2 ? 0 : Integer.MAX_VALUE;
    };
  }

  // The items around the range must stay as they are.
  static long sort(long digest, int order, int length) {
    int low = RANDOM.nextInt(3);
    long[] longs = new long[length + 4];
    int[] ints = new int[longs.length];
    for (int i = 0; i < longs.length; i++) ints[i] = (int) (longs[i] = item(order, i, length));
    Arrays.sort(longs, low, low + length);
    Arrays.sort(ints, low, low + length);
    for (int i = 0; i < longs.length; i++) digest = digest * 1000003 + longs[i] * 31 + ints[i];
    return mix(digest, length);
  }

  public static void main(String[] args) {
    for (int order = 0; order < 6; order++) {
      long digest = 0;
      for (int length = 0; length < 9000; length += length < 330 ? 1 : 997) digest = sort(digest, order, length);
      show("order " + order, digest);
    }
    show("too long for one call", sort(0, 0, 600_000));
  }
}
