// Vectorised loops of Unsafe's accesses: at every length, with ranges that overlap, and with offsets that wrap.
// flags: -Xbatch -XX:-TieredCompilation --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// modes: mixed wide
import static support.Edges.mix;

import jdk.internal.misc.Unsafe;

public class VectorsOverMemory {
  static final Unsafe U = Unsafe.getUnsafe();
  static final int SIZE = 8192, MIDDLE = 512, LONG_LOOP = 900;
  static final long MEMORY = U.allocateMemory(SIZE);
  static final int[] INTS = new int[SIZE / 4], OTHER_INTS = new int[SIZE / 4];
  static final byte[] BYTES = new byte[SIZE];
  static final long FIRST = U.arrayBaseOffset(int[].class), FIRST_BYTE = U.arrayBaseOffset(byte[].class);

  interface Loop {
    // It writes from MIDDLE on, and reads from so many bytes further.
    long run(int count, int distance);
  }

  static long fill(int count, int distance) {
    long to = MEMORY + MIDDLE + distance;
    for (int i = 0; i < count; i++) U.putInt(null, to + 4L * i, i * 31);
    return 0;
  }

  static long sum(int count, int distance) {
    long from = MEMORY + MIDDLE + distance, sum = 0;
    for (int i = 0; i < count; i++) sum += U.getShort(null, from + i * 2);
    return sum;
  }

  static long addBytes(int count, int distance) {
    long to = MEMORY + MIDDLE, from = to + distance;
    for (int i = 0; i < count; i++) U.putByte(null, to + i, (byte) (U.getByte(null, from + i) + 3));
    return 0;
  }

  static long addInts(int count, int distance) {
    long to = MEMORY + MIDDLE, from = to + distance;
    int all = 0;
    for (int i = 0; i < count; i++) {
      int value = U.getInt(null, from + 4L * i);
      U.putInt(null, to + 4L * i, value + i);
      all ^= value;
    }
    return all;
  }

  static long doubleBits(int count, int distance) {
    long to = MEMORY + MIDDLE + distance;
    for (long i = 0; i < count; i++) U.putLong(null, to + 8 * i, Double.doubleToRawLongBits((int) i * 0.5));
    return 0;
  }

  static long widen(int count, int distance) {
    long to = MEMORY + MIDDLE, from = to + distance;
    for (int i = 0; i < count; i++) U.putInt(null, to + 4L * i, U.getByte(null, from + i));
    return 0;
  }

  static long inArrays(int count, int distance) {
    int[] from = count % 2 == 0 ? INTS : OTHER_INTS;
    long start = FIRST + MIDDLE + distance;
    for (int i = 0; i < count; i++) INTS[MIDDLE / 4 + i] = U.getInt(from, start + 4L * i) + 1;
    return 0;
  }

  static long withinAnArray(int count, int distance) {
    long to = FIRST + MIDDLE, from = to + distance;
    for (int i = 0; i < count; i++) U.putInt(INTS, to + 4L * i, U.getInt(INTS, from + 4L * i) * 3);
    return 0;
  }

  static long intoAnArray(int count, int distance) {
    long from = MEMORY + MIDDLE + distance;
    for (int i = 0; i < count; i++) BYTES[i] = U.getByte(null, from + i);
    return 0;
  }

  static long falling(int count, int distance) {
    long to = MEMORY + MIDDLE, from = to + distance;
    for (int i = count - 1; i >= 0; i--) U.putInt(null, to + 4L * i, U.getInt(null, from + 4L * i) + 1);
    return 0;
  }

  static long digestOfAll(long digest) {
    for (int at = 0; at < SIZE; at += 8) {
      digest = digest * 31 + U.getLong(MEMORY + at) + U.getLong(INTS, FIRST + at) + U.getLong(BYTES, FIRST_BYTE + at);
    }
    return digest;
  }

  static void check(String name, Loop loop) {
    for (int round = 0; round < 300; round++) loop.run(LONG_LOOP + round % 2, 256);
    for (int at = 0; at < SIZE / 4; at++) U.putInt(MEMORY + 4L * at, OTHER_INTS[at] = INTS[at] = at * 0x9e3779b9);
    long digest = 0;
    for (int count = 0; count < 140; count++) digest = digestOfAll(mix(digest, loop.run(count, 0)));
    for (int distance = -70; distance <= 70; distance++) {
      for (int count = 200; count < 202; count++) digest = digestOfAll(mix(digest, loop.run(count, distance)));
    }
    System.out.println(name + " " + digest);
  }

  static void mark(long base, int first, int count) {
    for (int i = 0; i < count; i++) U.putByte(null, base + (first + i), (byte) 1);
  }

  // Only the two ends of the block are ever touched.
  static void wrap() {
    long size = 1L << 32, block = U.allocateMemory(size + SIZE), middle = block + size / 2;
    for (int round = 0; round < 300; round++) mark(middle, round, LONG_LOOP);
    U.setMemory(block, SIZE, (byte) 0);
    U.setMemory(block + size - SIZE, 2 * SIZE, (byte) 0);
    mark(middle, Integer.MAX_VALUE - 99, 300);
    System.out.println(U.getByte(block + size - 1) + " " + U.getByte(block + size) + " " + U.getByte(block + 199));
  }

  public static void main(String[] arguments) {
    U.setMemory(MEMORY, SIZE, (byte) 0);
    check("fill", VectorsOverMemory::fill);
    check("sum", VectorsOverMemory::sum);
    check("addBytes", VectorsOverMemory::addBytes);
    check("addInts", VectorsOverMemory::addInts);
    check("doubleBits", VectorsOverMemory::doubleBits);
    check("widen", VectorsOverMemory::widen);
    check("inArrays", VectorsOverMemory::inArrays);
    check("withinAnArray", VectorsOverMemory::withinAnArray);
    check("intoAnArray", VectorsOverMemory::intoAnArray);
    check("falling", VectorsOverMemory::falling);
    wrap();
  }
}
