// Identity hashes are non-negative, 31 bits wide, well spread, and the same after objects of any size have moved.
// stress: 251
import static support.Show.*;

import java.util.Arrays;
import java.util.stream.IntStream;

public class IdentityHashes {
  static final int COUNT = 20_000;

  static Object make(int i) {
    return switch (i % 5) {
      case 0 -> new Object();
      case 1 -> Integer.valueOf(i + 1000);
      case 2 -> new byte[i % 17];
      case 3 -> new Object[i % 4];
      default -> new StringBuilder();
    };
  }

  public static void main(String[] args) {
    Object[] objects = new Object[COUNT];
    int[] hashes = new int[COUNT];
    for (int i = 0; i < COUNT; i++) {
      objects[i] = make(i);
      if (i % 2 == 0)
        hashes[i] = System.identityHashCode(objects[i]);
    }
    System.gc();
    for (int i = 1; i < COUNT; i += 2) hashes[i] = System.identityHashCode(objects[i]);
    for (int step = 3; step < 6; step++) {
      for (int i = 0; i < COUNT; i += step) objects[i] = null;
      System.gc();
      show("changed",
          IntStream.range(0, COUNT)
              .filter(i -> objects[i] != null && System.identityHashCode(objects[i]) != hashes[i])
              .count());
    }
    show("damaged",
        IntStream.range(0, COUNT).filter(i -> objects[i] instanceof Integer boxed && boxed != i + 1000).count());
    int[] ones = new int[32];
    for (int hash : hashes) {
      for (int bit = 0; bit < 32; bit++) ones[bit] += hash >>> bit & 1;
    }
    show("share of ones by bit, in fifths", Arrays.stream(ones).map(count -> count * 5 / COUNT).toArray());
    show("few collisions", Arrays.stream(hashes).distinct().count() > COUNT - 20);
    show("null", System.identityHashCode(null));
    show("a clone has its own", hashes.hashCode() != hashes.clone().hashCode());
  }
}
