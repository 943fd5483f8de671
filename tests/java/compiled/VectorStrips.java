// Vector loops that run in many strips, with a safepoint always waiting between them, give the scalar results.
// flags: -Xbatch -XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=2
// modes: mixed
import static support.Show.*;

import java.util.Arrays;

public class VectorStrips {
  static volatile boolean isDone;

  static int sum(int[] values, int from, int total) {
    for (int i = from; i < values.length; i++) total += values[i] * i;
    return total;
  }

  static long largest(long[] values, int count) {
    long[] holder = {7};
    for (int i = 0; i < count; i++) holder[0] = Math.max(holder[0], values[i]);
    return holder[0];
  }

  static void addFalling(byte[] to, byte[] from, int last) {
    for (int i = last; i >= 0; i--) to[i] += from[i];
  }

  public static void main(String[] args) throws Exception {
    Thread stopper = new Thread(() -> {
      for (int i = 0; !isDone; i++) {
        if (i % 16 == 0)
          System.gc();
        Thread.getAllStackTraces();
        java.util.concurrent.locks.LockSupport.parkNanos(500_000);
      }
    });
    stopper.start();
    long digest = 0;
    for (int round = 0; round < 4000; round++) {
      int length = 1 + round * 31 % 9000;
      int[] ints = new int[length];
      long[] longs = new long[length];
      byte[] bytes = new byte[length], sums = new byte[length];
      for (int i = 0; i < length; i++) bytes[i] = (byte) (longs[i] = ints[i] = (i + round) * 0x9e3779b9);
      addFalling(sums, bytes, length - 1 - round % 3);
      digest = digest * 31 + sum(ints, round % 5, round) + largest(longs, length) + Arrays.hashCode(sums);
    }
    isDone = true;
    show("digest", digest);
  }
}
