// A loop sees through one mapping of a file what its earlier rounds wrote through another.
// flags: -Xbatch -XX:-TieredCompilation
// modes: mixed
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

public class TwoMappings {
  static final int SIZE = 8192, COUNT = 3000, START = 100;

  static void carry(ByteBuffer to, ByteBuffer from, int distance) {
    for (int i = START; i < COUNT; i++) to.put(i + distance, (byte) (from.get(i) + 1));
  }

  public static void main(String[] arguments) throws Exception {
    try (FileChannel file = FileChannel.open(
             Path.of("data"), StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      ByteBuffer one = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
      ByteBuffer other = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
      for (int round = 0; round < 300; round++) carry(one, other, 200);
      for (int distance : new int[] {-65, -64, -63, -1, 0, 1, 31, 32, 63, 64, 65, 4095, 4096, 4097}) {
        for (int i = 0; i < SIZE; i++) one.put(i, (byte) (i * 7));
        carry(one, other, distance);
        carry(other, one, distance);
        System.out.println(distance + " " + one.hashCode());
      }
    }
  }
}
