// Hot loops over memory segments, whose checks have left the loop, still fail at the right element.
// release: 21
// preview: 21
// flags: -Xbatch -XX:-TieredCompilation
// modes: mixed
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToLongBiFunction;
import java.util.function.UnaryOperator;

public class Segments {
  static final int COUNT = 300;

  // It mixes the segment's accesses with those of the array that may be behind it.
  public static final class Walk implements ToLongBiFunction<MemorySegment, int[]> {
    public long applyAsLong(MemorySegment segment, int[] array) {
      long sum = 0;
      for (int i = 0; i < COUNT; i++) {
        segment.setAtIndex(JAVA_INT, i, i + 1);
        sum += array[7];
      }
      for (long offset = 4 * COUNT - 4; offset >= 0; offset -= 12) {
        array[5]++;
        sum += segment.get(JAVA_INT, offset) + segment.get(JAVA_BYTE, 20);
      }
      return sum;
    }
  }

  static MemorySegment closed() {
    try (Arena arena = Arena.ofConfined()) {
      return arena.allocate(4 * COUNT, 4);
    }
  }

  // A guard that has failed is not used again, so each case gets a fresh copy of the code.
  @SuppressWarnings("unchecked")
  static void check(MemorySegment usual, int[] array, UnaryOperator<MemorySegment> spoil) throws Exception {
    byte[] bytes = Segments.class.getResourceAsStream("Segments$Walk.class").readAllBytes();
    Class<?> type = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
    var walk = (ToLongBiFunction<MemorySegment, int[]>) type.getConstructor().newInstance();
    for (int i = 0; i < 700; i++) walk.applyAsLong(usual, array);
    usual.fill((byte) 0);
    try {
      System.out.print(walk.applyAsLong(spoil.apply(usual), array));
    } catch (RuntimeException e) {
      System.out.print(e.getClass());
    }
    System.out.println(" " + Arrays.hashCode(usual.toArray(JAVA_INT)));
  }

  public static void main(String[] arguments) throws Exception {
    List<UnaryOperator<MemorySegment>> changes = List.of(same
        -> same,
        whole
        -> whole.asSlice(0, 4 * COUNT - 1),
        whole -> whole.asSlice(2), whole -> whole.asSlice(4), MemorySegment::asReadOnly, any -> closed());
    for (UnaryOperator<MemorySegment> change : changes) {
      int[] array = new int[COUNT + 1];
      check(MemorySegment.ofArray(array), array, change);
      check(Arena.ofConfined().allocate(4 * COUNT + 4, 4), array, change);
    }
  }
}
