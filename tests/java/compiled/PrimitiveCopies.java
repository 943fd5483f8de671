// Optimised copies of primitives, at every size around the vectors' and overlapping in both directions.
// flags: -Xbatch -XX:-TieredCompilation
// modes: mixed wide
import static support.Edges.mix;

import java.util.Arrays;

public class PrimitiveCopies {
  static long bytes(int length, int distance) {
    byte[] array = new byte[length + 200];
    for (int i = 0; i < array.length; i++) array[i] = (byte) (i * 7 + (i >> 8));
    System.arraycopy(array, 100, array, 100 + distance, length);
    return Arrays.hashCode(array.clone());
  }

  static long longs(int length, int distance) {
    long[] array = new long[length + 200];
    for (int i = 0; i < array.length; i++) array[i] = i * 0x9e3779b97f4a7c15L;
    System.arraycopy(array, 100, array, 100 + distance, length);
    return Arrays.hashCode(Arrays.copyOfRange(array, 100, 100 + length).clone()) + 31L * Arrays.hashCode(array);
  }

  public static void main(String[] arguments) {
    for (int round = 0; round < 6; round++) {
      long digest = 0;
      for (int length = 0; length < 2200; length += length < 270 ? 1 : 127) {
        for (int distance : new int[] {-100, -64, -63, -1, 0, 1, 63, 64, 100})
          digest = mix(mix(digest, bytes(length, distance)), longs(length, distance));
      }
      System.out.println(digest);
    }
  }
}
