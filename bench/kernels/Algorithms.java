package kernels;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Textbook algorithms: eight over primitive arrays and buffers, and two over objects. */
final class Algorithms {
  private static final int SIDE = 128;
  private static final int[] INTS = new Random(21).ints(SIDE * SIDE, 1, 1000).toArray();
  private static final double[] DOUBLES = new Random(22).doubles(SIDE * SIDE).toArray();
  private static final byte[] TEXT = new byte[1 << 16];

  static {
    Random random = new Random(23);
    for (int i = 0; i < TEXT.length; i++) TEXT[i] = (byte) (random.nextInt(400) == 0 ? '\n' : ' ' + random.nextInt(95));
  }

  public static long heat() {
    double[] now = DOUBLES.clone();
    double[] next = DOUBLES.clone();
    for (int step = 0; step < 30; step++) {
      for (int y = 1; y < SIDE - 1; y++) {
        for (int x = 1; x < SIDE - 1; x++) {
          int at = y * SIDE + x;
          next[at] = 0.25 * (now[at - 1] + now[at + 1] + now[at - SIDE] + now[at + SIDE]);
        }
      }
      double[] spare = now;
      now = next;
      next = spare;
    }
    return Double.doubleToLongBits(now[SIDE * SIDE / 2 + 7]);
  }

  public static long shortestPaths() {
    int size = 100;
    int[][] distance = new int[size][];
    Arrays.setAll(distance, row -> Arrays.copyOfRange(INTS, row * size, (row + 1) * size));
    for (int via = 0; via < size; via++) {
      for (int from = 0; from < size; from++) {
        for (int to = 0; to < size; to++) {
          if (distance[from][via] + distance[via][to] < distance[from][to])
            distance[from][to] = distance[from][via] + distance[via][to];
        }
      }
    }
    return Arrays.deepHashCode(distance);
  }

  public static long knapsack() {
    int[] best = new int[8000];
    for (int item = 0; item < 100; item++) {
      int weight = INTS[item];
      int value = INTS[100 + item];
      for (int room = best.length - 1; room >= weight; room--)
        best[room] = Math.max(best[room], best[room - weight] + value);
    }
    return best[best.length - 1];
  }

  public static long mandelbrot() {
    long total = 0;
    for (int y = 0; y < 64; y++) {
      for (int x = 0; x < 64; x++) {
        double real = 0;
        double imaginary = 0;
        for (int round = 0; round < 200 && real * real + imaginary * imaginary < 4; round++, total++) {
          double nextReal = real * real - imaginary * imaginary + x / 24.0 - 2;
          imaginary = 2 * real * imaginary + y / 32.0 - 1;
          real = nextReal;
        }
      }
    }
    return total;
  }

  public static long lines() {
    long total = 0;
    for (int pass = 0; pass < 20; pass++) {
      for (int start = pass; start < TEXT.length;) {
        int end = start;
        while (end < TEXT.length && TEXT[end] != '\n') end++;
        total = total * 3 + end - start;
        start = end + 1;
      }
    }
    return total;
  }

  public static long upperCase() {
    ByteBuffer in = ByteBuffer.wrap(TEXT);
    ByteBuffer out = ByteBuffer.allocate(TEXT.length);
    for (int pass = 0; pass < 5; pass++) {
      for (int i = 0; i < in.limit(); i++) {
        byte letter = in.get(i);
        out.put(i, letter >= 'a' && letter <= 'z' - pass ? (byte) (letter - 32) : letter);
      }
    }
    return out.getLong(1000);
  }

  public static long histogram() {
    int[] counts = new int[256];
    for (int pass = 0; pass < 20; pass++) {
      for (byte letter : TEXT) counts[letter + pass & 0xff]++;
    }
    return Arrays.hashCode(counts);
  }

  public static long life() {
    byte[] cells = new byte[SIDE * SIDE];
    for (int i = 0; i < cells.length; i++) cells[i] = (byte) (INTS[i] & 1);
    for (int generation = 0; generation < 20; generation++) {
      byte[] next = new byte[cells.length];
      for (int i = SIDE + 1; i < cells.length - SIDE - 1; i++) {
        int around = cells[i - SIDE - 1] + cells[i - SIDE] + cells[i - SIDE + 1] + cells[i - 1] + cells[i + 1]
            + cells[i + SIDE - 1] + cells[i + SIDE] + cells[i + SIDE + 1];
        next[i] = (byte) (around == 3 || (around == 2 && cells[i] == 1) ? 1 : 0);
      }
      cells = next;
    }
    return Arrays.hashCode(cells);
  }

  private static final class Branch {
    final Branch[] children = new Branch[8];
    int count;
  }

  public static long trie() {
    Branch root = new Branch();
    long total = 0;
    for (int start = 0; start < TEXT.length - 4; start++) {
      Branch branch = root;
      for (int i = start; i < start + 4; i++) {
        int letter = TEXT[i] & 7;
        if (branch.children[letter] == null)
          branch.children[letter] = new Branch();
        branch = branch.children[letter];
      }
      total += ++branch.count;
    }
    return total;
  }

  public static long words() {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    for (byte letter : TEXT) {
      if (Character.isLetter(letter)) {
        word.append(Character.toLowerCase((char) letter));
      } else if (!word.isEmpty()) {
        words.add(word.toString());
        word.setLength(0);
      }
    }
    return words.hashCode();
  }
}
