// Touching a mapped page that the file no longer has throws an InternalError and leaves the VM running.
// flags: -Xbatch
import static java.nio.file.StandardOpenOption.*;

import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import support.Show;

public class MappedFiles {
  // HotSpot delivers the error a little later, at the latest when the thread sleeps.
  static void touch(String label, Runnable access) {
    Show.kind(label, () -> {
      access.run();
      for (int i = 0; i < 10; i++) Thread.sleep(1);
    });
  }

  public static void main(String[] args) throws Exception {
    try (FileChannel file = FileChannel.open(Path.of("mapped"), CREATE, READ, WRITE)) {
      MappedByteBuffer buffer = file.map(FileChannel.MapMode.READ_WRITE, 0, 1 << 16);
      Runnable write = () -> buffer.putLong(50_000, 7);
      Show.hot("mapped", () -> {
        write.run();
        return buffer.getLong(50_000);
      });
      file.truncate(0);
      touch("write", write);
      touch("bulk read", () -> buffer.get(40_000, new byte[1000]));
    }
  }
}
