package kernels;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.PriorityQueue;
import java.util.Random;

/** Numeric loops with conditions, reductions, strides and mixed widths, and two loops over objects. */
final class Loops {
  private static final int SIZE = 16_384;
  private static final int PASSES = 50;
  private static final int[] INTS = new Random(11).ints(SIZE, -1000, 1000).toArray();
  private static final int[] OTHER_INTS = new Random(12).ints(SIZE, -1000, 1000).toArray();
  private static final double[] DOUBLES = new Random(13).doubles(SIZE, -1, 1).toArray();
  private static final byte[] BYTES = new byte[4 * SIZE];
  private static final short[] SHORTS = new short[SIZE];
  private static final ByteBuffer DIRECT = ByteBuffer.allocateDirect(BYTES.length).order(ByteOrder.LITTLE_ENDIAN);

  static {
    new Random(14).nextBytes(BYTES);
    DIRECT.put(BYTES).flip().asShortBuffer().get(SHORTS);
  }

  public static long conditionalSums() {
    long total = 0;
    for (int pass = 0; pass < PASSES; pass++) {
      int above = 0;
      int count = 0;
      for (int value : INTS) {
        if (value > pass) {
          above += value;
          count++;
        }
      }
      total += above / count;
    }
    return total;
  }

  public static long conditionalStores() {
    int[] best = new int[SIZE];
    for (int pass = 0; pass < PASSES; pass++) keepLarger(best, INTS, OTHER_INTS, pass);
    return best[1] + best[SIZE / 2];
  }

  private static void keepLarger(int[] best, int[] left, int[] right, int weight) {
    for (int i = 0; i < left.length; i++) {
      if (left[i] > right[i])
        best[i] += left[i] * weight;
    }
  }

  public static long rectifier() {
    double[] out = new double[SIZE];
    for (int pass = 0; pass < PASSES; pass++) {
      for (int i = 0; i < SIZE; i++) {
        double x = DOUBLES[i] + out[i] * 0.25;
        out[i] = x < 0 ? x * 0.01 : x;
      }
    }
    return Double.doubleToLongBits(out[SIZE / 3]);
  }

  public static long extremes() {
    long total = 0;
    for (int pass = 0; pass < PASSES; pass++) {
      int least = Integer.MAX_VALUE;
      int greatest = Integer.MIN_VALUE;
      long squares = 0;
      for (int i = pass; i < INTS.length; i++) {
        int difference = INTS[i] - OTHER_INTS[i];
        least = Math.min(least, difference);
        greatest = Math.max(greatest, difference);
        squares += (long) difference * difference;
      }
      total += squares / (greatest - least);
    }
    return total;
  }

  public static long grayscale() {
    byte[] gray = new byte[SIZE];
    long total = 0;
    for (int pass = 0; pass < PASSES; pass++) {
      for (int i = 0; i < gray.length; i++) {
        int red = BYTES[4 * i] & 0xff;
        int green = BYTES[4 * i + 1] & 0xff;
        int blue = BYTES[4 * i + 2] & 0xff;
        gray[i] = (byte) ((77 * red + 150 * green + 29 * blue + pass) >> 8);
      }
      total += gray[pass];
    }
    return total;
  }

  public static long audioMix() {
    short[] mix = new short[SIZE];
    for (int pass = 0; pass < PASSES; pass++) {
      float gain = 0.02f * pass;
      for (int i = 0; i < mix.length; i++) {
        int sample = mix[i] / 2 + (int) (SHORTS[i] * gain);
        mix[i] = (short) Math.max(Short.MIN_VALUE, Math.min(Short.MAX_VALUE, sample));
      }
    }
    return mix[7] * 31L + mix[SIZE - 1];
  }

  public static long bufferSums() {
    long total = 0;
    for (int pass = 0; pass < PASSES; pass++) {
      for (int position = 0; position < DIRECT.limit(); position += 4) total += DIRECT.getInt(position) >>> (pass & 7);
    }
    return total;
  }

  public static long editDistance() {
    int length = 700;
    int[] previous = new int[length + 1];
    int[] current = new int[length + 1];
    for (int j = 0; j <= length; j++) previous[j] = j;
    for (int i = 1; i <= length; i++) {
      current[0] = i;
      for (int j = 1; j <= length; j++) {
        int cost = (BYTES[i] & 3) == (BYTES[length + j] & 3) ? 0 : 1;
        current[j] = Math.min(Math.min(current[j - 1], previous[j]) + 1, previous[j - 1] + cost);
      }
      int[] spare = previous;
      previous = current;
      current = spare;
    }
    return previous[length];
  }

  public static long breadthFirst() {
    boolean[] seen = new boolean[SIZE];
    long total = 0;
    var waiting = new ArrayDeque<int[]>();
    waiting.add(new int[] {0, 0});
    while (!waiting.isEmpty()) {
      int[] visit = waiting.poll();
      total += visit[1];
      for (int edge = 1; edge <= 4; edge++) {
        int next = Math.floorMod(visit[0] * edge + INTS[visit[0]] + edge, SIZE);
        if (!seen[next]) {
          seen[next] = true;
          waiting.add(new int[] {next, visit[1] + 1});
        }
      }
    }
    return total;
  }

  private record Event(long time, int kind) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return time != other.time ? Long.compare(time, other.time) : Integer.compare(kind, other.kind);
    }
  }

  public static long events() {
    var calendar = new PriorityQueue<Event>();
    for (int kind = 0; kind < 256; kind++) calendar.add(new Event(INTS[kind], kind));
    for (int delay : OTHER_INTS) {
      Event next = calendar.poll();
      calendar.add(new Event(next.time + Math.abs(delay), next.kind));
    }
    return calendar.peek().time;
  }
}
