// Vectors from and into memory segments of each sort, in both byte orders, at their bounds and after they are closed.
// flags: -Xbatch --add-modules=jdk.incubator.vector
// javac: --add-modules=jdk.incubator.vector
// release: 21
// preview: 21
// modes: mixed
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.foreign.*;
import java.nio.channels.FileChannel;
import java.nio.file.*;
import java.util.Arrays;
import jdk.incubator.vector.*;
import support.Show;

public class VectorSegments {
  static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;
  static final VectorSpecies<Long> LONGS = LongVector.SPECIES_128;
  static final int SIZE = 16384;

  static String churn(MemorySegment segment, long end) {
    IntVector sum = IntVector.broadcast(INTS, 7).addIndex(1001);
    LongVector swapped = LongVector.zero(LONGS);
    long offset = 1;
    try {
      for (; offset + 32 <= end; offset += 32) {
        sum.intoMemorySegment(segment, offset, LITTLE_ENDIAN);
        swapped = swapped.add(LongVector.fromMemorySegment(LONGS, segment, offset + 3, BIG_ENDIAN));
        sum = sum.mul(31).add(IntVector.fromMemorySegment(INTS, segment, offset, BIG_ENDIAN));
      }
      VectorMask<Integer> tail = INTS.indexInRange(0, (end - offset) / 4);
      sum.intoMemorySegment(segment, offset, LITTLE_ENDIAN, tail);
      sum = sum.add(IntVector.fromMemorySegment(INTS, segment, offset, LITTLE_ENDIAN, tail));
    } catch (IndexOutOfBoundsException | IllegalStateException e) {
      return e.getClass().getName() + " at " + offset + " " + sum + " " + swapped;
    }
    return sum + " " + swapped;
  }

  static void exercise(String name, MemorySegment segment) {
    Show.hot(name, () -> churn(segment, SIZE));
    Show.show(name + " beyond its end", churn(segment, SIZE + 40));
    Show.show(name + " bytes", Arrays.hashCode(segment.toArray(ValueLayout.JAVA_BYTE)));
  }

  static IntVector partial;

  static void addUp(MemorySegment segment) {
    IntVector sum = IntVector.zero(INTS).addIndex(1);
    try {
      for (long offset = 0; offset < SIZE; offset += 32)
        sum = sum.add(IntVector.fromMemorySegment(INTS, segment, offset, LITTLE_ENDIAN));
    } finally {
      partial = sum;
    }
  }

  // HotSpot throws at some later time, and may have read anything by then.
  static void cutShort(Arena arena) throws Exception {
    try (FileChannel file = FileChannel.open(
             Path.of("mapped"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      MemorySegment mapped = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE, arena);
      for (int i = 0; i < SIZE / 4; i++) mapped.setAtIndex(ValueLayout.JAVA_INT, i, 1);
      for (int round = 0; round < 1500; round++) addUp(mapped);
      Show.show("whole file", partial);
      if (!System.getProperty("java.vm.name").contains("Carafe"))
        return;
      file.truncate(SIZE / 2);
      try {
        addUp(mapped);
        Show.show("no error", partial);
      } catch (InternalError expected) {
        if (!partial.equals(IntVector.broadcast(INTS, SIZE / 64).addIndex(1)))
          Show.show("wrong lanes after the fault", partial);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    MemorySegment closed;
    try (Arena arena = Arena.ofConfined()) {
      cutShort(arena);
      exercise("native", closed = arena.allocate(SIZE));
    }
    Show.show("closed", churn(closed, SIZE));
    exercise("bytes", MemorySegment.ofArray(new byte[SIZE]));
    try (Arena arena = Arena.ofShared()) {
      exercise("shared", arena.allocate(SIZE));
    }
  }
}
