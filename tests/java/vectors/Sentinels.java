// A vector that stands for "none" is still that object after a merge, and in a loop that asks.
// flags: -Xbatch --add-modules=jdk.incubator.vector
// javac: --add-modules=jdk.incubator.vector
// modes: mixed
import jdk.incubator.vector.*;

public class Sentinels {
  static final VectorSpecies<Integer> INTS = IntVector.SPECIES_128;
  static final IntVector NONE = IntVector.zero(INTS);

  static IntVector find(int[] numbers, boolean isThere) {
    return isThere ? IntVector.fromArray(INTS, numbers, 0) : NONE;
  }

  static int least(int[] numbers) {
    IntVector least = NONE;
    for (int i = 0; i < numbers.length; i += INTS.length()) {
      IntVector next = IntVector.fromArray(INTS, numbers, i);
      least = least == NONE ? next : least.min(next);
    }
    return least.reduceLanes(VectorOperators.MIN);
  }

  public static void main(String[] args) {
    int[] numbers = java.util.stream.IntStream.range(7, 39).toArray();
    long missing = 0, sum = 0;
    for (int round = 0; round < 100_000; round++) {
      if (find(numbers, round % 2 == 0) == NONE)
        missing++;
      sum += least(numbers);
    }
    System.out.println(missing + " " + sum);
  }
}
