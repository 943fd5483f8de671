package recent;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Loops over memory segments, and over a view of a byte array. */
final class Segments {
  private static final int COUNT = 50_000;
  private static final MemoryLayout POINT =
      MemoryLayout.structLayout(JAVA_DOUBLE.withName("x"), JAVA_LONG.withName("id"));
  private static final VarHandle X = POINT.arrayElementVarHandle(groupElement("x"));
  private static final VarHandle ID = POINT.arrayElementVarHandle(groupElement("id"));
  private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private static MemorySegment shared = Arena.ofShared().allocate(JAVA_INT, COUNT);
  private static MemorySegment onHeap = MemorySegment.ofArray(new int[COUNT]);
  private static byte[] bytes = new byte[4 * COUNT];

  private static long fillAndSum(MemorySegment segment) {
    long sum = 0;
    for (int i = 0; i < COUNT; i++) segment.setAtIndex(JAVA_INT, i, i * 31);
    for (int i = 0; i < COUNT; i++) sum += segment.getAtIndex(JAVA_INT, i);
    return sum;
  }

  public static long confinedSegments() {
    try (Arena arena = Arena.ofConfined()) {
      return fillAndSum(arena.allocate(JAVA_INT, COUNT));
    }
  }

  public static long heapSegments() {
    return fillAndSum(onHeap);
  }

  public static long longOffsets() {
    MemorySegment segment = shared;
    long sum = 0;
    for (long offset = 0; offset < segment.byteSize(); offset += 4) segment.set(JAVA_INT, offset, (int) offset);
    for (long i = 0; i < segment.byteSize() / 4; i++) sum += segment.getAtIndex(JAVA_INT, i);
    return sum;
  }

  public static double structs() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment points = arena.allocate(POINT, COUNT);
      for (long i = 0; i < COUNT; i++) {
        X.set(points, 0L, i, i * 0.5);
        ID.set(points, 0L, i, i);
      }
      double sum = 0;
      for (long i = 0; i < COUNT; i++) sum += (double) X.get(points, 0L, i) * (long) ID.get(points, 0L, i);
      return sum;
    }
  }

  public static long byteViews() {
    byte[] array = bytes;
    long sum = 0;
    for (int i = 0; i < array.length; i += 4) INTS.set(array, i, i * 31);
    for (int i = 0; i < array.length; i += 8) sum += (long) LONGS.get(array, i);
    return sum;
  }
}
