import java.util.Arrays;
import java.util.SplittableRandom;

/**
 * Keeps a table of records alive, and replaces random ones among short-lived garbage.
 *
 * <p>Arguments: mebibytes of live data, the percentage of the allocation that replaces live data, the most seconds flat
 * out, seconds at a fixed rate, and that rate in megabytes a second. Sizes are those of HotSpot's objects, so every VM
 * does the same work. The first part goes on until the old generation must have been collected, and leaves the heap as
 * scattered as a long run would. In the second, work is due every millisecond, and a stall is how late it ends.
 */
public class Stalls {
  static final int RECORD_SIZE = 24 + 24 + 32 + 96;
  static final int ROW = 1024;
  // With a fifth of it lasting, so many times the live data is enough to fill a heap of three times that.
  static final int TURNOVER = 12;

  static final class Record {
    final int key;
    final String name;
    final int[] values = new int[20];

    Record(int key) {
      this.key = key;
      name = Integer.toString(key | 1 << 30);
      values[key % 20] = key;
    }
  }

  static final SplittableRandom random = new SplittableRandom(1);
  static final Record[] recent = new Record[64];
  static Record[][] table;
  static int count;

  static void work(int records, int lastingPercent) {
    for (int i = 0; i < records; i++) {
      int key = random.nextInt(count);
      Record record = new Record(key);
      if (random.nextInt(100) < lastingPercent) {
        table[key / ROW][key % ROW] = record;
      } else {
        recent[i % recent.length] = record;
      }
    }
  }

  static void fill(long bytes) {
    table = new Record[(int) (bytes / RECORD_SIZE / ROW)][];
    count = table.length * ROW;
    for (int row = 0; row < table.length; row++) {
      table[row] = new Record[ROW];
      for (int i = 0; i < ROW; i++) table[row][i] = new Record(row * ROW + i);
    }
  }

  static void check() {
    for (int key = 0; key < count; key++) {
      Record record = table[key / ROW][key % ROW];
      if (record.key != key || record.values[key % 20] != key || record.name.length() != 10)
        throw new Error("" + key);
    }
  }

  static long[] stalls(int rate, int lastingPercent, int millis) {
    long[] stalls = new long[millis];
    long start = System.nanoTime();
    for (int tick = 0; tick < millis; tick++) {
      long due = start + tick * 1_000_000L;
      long early = due - System.nanoTime();
      if (early > 0)
        java.util.concurrent.locks.LockSupport.parkNanos(early);
      work(rate * 1000 / RECORD_SIZE, lastingPercent);
      stalls[tick] = System.nanoTime() - due;
    }
    Arrays.sort(stalls);
    return stalls;
  }

  static double megabytesASecond(int lastingPercent, int leastMillis, long wantedBytes, int mostMillis) {
    long start = System.nanoTime();
    for (long bytes = 1000 * RECORD_SIZE;; bytes += 1000 * RECORD_SIZE) {
      work(1000, lastingPercent);
      double millis = (System.nanoTime() - start) / 1e6;
      if (millis >= (bytes < wantedBytes ? mostMillis : leastMillis))
        return bytes / millis / 1e3;
    }
  }

  public static void main(String[] args) {
    int[] numbers = Arrays.stream(args).mapToInt(Integer::parseInt).toArray();
    int lastingPercent = numbers[1];
    int millis = numbers[3] * 1000;
    long live = (long) numbers[0] << 20;
    fill(live);
    megabytesASecond(lastingPercent, 300, 0, 0);
    double throughput = megabytesASecond(lastingPercent, 3000, TURNOVER * live, numbers[2] * 1000);
    System.out.println("throughput " + Math.round(throughput));
    if (millis > 0) {
      // Compiles the loop, and lets the collector see the new rate.
      stalls(numbers[4], lastingPercent, 1000);
      long[] stalls = stalls(numbers[4], lastingPercent, millis);
      System.out.println("p99 " + stalls[millis / 100 * 99] / 1e6);
      System.out.println("p99.9 " + stalls[millis / 1000 * 999] / 1e6);
      System.out.println("longest " + stalls[millis - 1] / 1e6);
    }
    check();
  }
}
