// A vectorised loop that runs off the end of a mapped file throws at the exact element, with each earlier one done
// once. HotSpot throws at some later time, so it cannot say what is expected. flags: -Xbatch -XX:-TieredCompilation
// modes: template mixed
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

public class VectorFaults {
  static final int SIZE = 16384, KEPT = 8192, START = 20, COUNT = (SIZE - START) / 4;

  static void increment(ByteBuffer buffer) {
    for (int i = 0; i < COUNT; i++) buffer.putInt(4 * i, buffer.getInt(4 * i) + 1);
  }

  static void number(ByteBuffer buffer) {
    for (int i = 0; i < COUNT; i++) buffer.putInt(4 * i, i);
  }

  static void copy(ByteBuffer buffer, int[] array) {
    for (int i = 0; i < COUNT; i++) array[i] = buffer.getInt(4 * i) + 1;
  }

  static long sum(ByteBuffer buffer) {
    long sum = 0;
    for (int i = 0; i < COUNT; i++) sum += buffer.getInt(4 * i);
    return sum;
  }

  static void expectFault(Runnable loop, ByteBuffer kept) {
    try {
      loop.run();
    } catch (InternalError e) {
      System.out.println("fault, with a sum of " + sum(kept, (KEPT - START) / 4));
    }
  }

  static long sum(ByteBuffer buffer, int count) {
    return count == 0 ? 0 : buffer.getInt(4 * count - 4) + sum(buffer, count - 1);
  }

  public static void main(String[] arguments) throws Exception {
    try (FileChannel file = FileChannel.open(
             Path.of("data"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      ByteBuffer buffer =
          file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE).slice(START, SIZE - START).order(ByteOrder.LITTLE_ENDIAN);
      for (int round = 0; round < 300; round++) {
        number(buffer);
        increment(buffer);
        copy(buffer, new int[COUNT]);
        sum(buffer);
      }
      file.truncate(KEPT);
      expectFault(() -> number(buffer), buffer);
      expectFault(() -> increment(buffer), buffer);
      expectFault(() -> sum(buffer), buffer);
      int[] array = new int[COUNT];
      expectFault(() -> copy(buffer, array), buffer);
      int kept = (KEPT - START) / 4;
      System.out.println(array[kept - 1] + " " + array[kept]);
    }
  }
}
