// Vectors from and into byte arrays and buffers, as JDK 17 has them, and arrays of chars and booleans.
// flags: -Xbatch --add-modules=jdk.incubator.vector
// javac: --add-modules=jdk.incubator.vector
// until: 17
// modes: mixed
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import java.util.Arrays;
import jdk.incubator.vector.*;
import support.Show;

public class VectorBuffers {
  static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;
  static final int SIZE = 16384;

  // Scalar accesses come between the vector ones, which they must not pass.
  static Object churn(ByteBuffer buffer, byte[] bytes, char[] chars, boolean[] flags) {
    IntVector sum = IntVector.broadcast(INTS, 7).addIndex(1001);
    for (int i = 1; i + 32 <= SIZE; i += 32) {
      int before = bytes[i] = buffer.get(i);
      chars[3] = 'a';
      flags[2] = false;
      sum.intoByteBuffer(buffer, i, LITTLE_ENDIAN);
      sum.neg().intoByteArray(bytes, i, BIG_ENDIAN);
      sum.reinterpretAsShorts().intoCharArray(chars, 1);
      sum.reinterpretAsBytes().intoBooleanArray(flags, 1);
      sum = sum.mul(31).add(IntVector.fromByteBuffer(INTS, buffer, i, BIG_ENDIAN));
      sum = sum.add(IntVector.fromByteArray(INTS, bytes, i, LITTLE_ENDIAN));
      sum = sum.add(bytes[i] + buffer.get(i) + chars[3] + (flags[2] ? 1 : 0) + (before & 0));
    }
    return sum + " " + Arrays.hashCode(bytes) + " " + buffer.hashCode();
  }

  public static void main(String[] args) {
    for (ByteBuffer buffer : new ByteBuffer[] {ByteBuffer.allocateDirect(SIZE), ByteBuffer.allocate(SIZE)}) {
      byte[] bytes = new byte[SIZE];
      for (int i = 0; i < 2; i++) Show.hot("churn", () -> churn(buffer, bytes, new char[17], new boolean[33]));
    }
  }
}
