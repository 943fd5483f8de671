// Holds a spike of data, drops it, and reports the resident memory of the idle process and the processor time it uses.
//
//     java bench/memory/Spike.java [MEBIBYTES [SECONDS]]
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

public class Spike {
  static Object held;

  static long residentMebibytes() throws Exception {
    return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) / 256;
  }

  // Of all threads but this one, which is busy reading.
  static long othersNanos() throws Exception {
    Path own = Path.of("/proc/thread-self").toRealPath().getFileName();
    long nanos = 0;
    try (Stream<Path> tasks = Files.list(Path.of("/proc/self/task"))) {
      for (Path task : tasks.filter(each -> !each.endsWith(own)).toList()) {
        nanos += Long.parseLong(Files.readString(task.resolve("schedstat")).split(" ")[0]);
      }
    }
    return nanos;
  }

  public static void main(String[] args) throws Exception {
    int mebibytes = args.length > 0 ? Integer.parseInt(args[0]) : 1024;
    int seconds = args.length > 1 ? Integer.parseInt(args[1]) : 10;
    // Loads and compiles what the measuring needs.
    othersNanos();
    held = new long[mebibytes][1024][127];
    System.out.println("MiB at the peak: " + residentMebibytes());
    held = null;
    Thread.sleep(seconds * 1000L);
    System.out.println("MiB when idle: " + residentMebibytes());
    Thread.sleep(500);
    long before = othersNanos();
    Thread.sleep(3000);
    System.out.println("microseconds of CPU in three more seconds: " + (othersNanos() - before) / 1000);
  }
}
