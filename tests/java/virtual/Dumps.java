// A dump of all threads shows where virtual ones are parked, and with which monitors.
// release: 25
// modes: template mixed
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

public class Dumps {
  static final StringBuilder LOCK = new StringBuilder();

  static void start(String name, Thread.State awaited) {
    Thread thread = Thread.ofVirtual().name(name).start(() -> {
      synchronized (LOCK) {
        while (true) LockSupport.park("the blocker");
  }
});
while (thread.getState() != awaited) Thread.yield();
}

public static void main(String[] arguments) throws Exception {
  start("owner", Thread.State.WAITING);
  start("contender", Thread.State.BLOCKED);
  Path file = Path.of("dump.txt").toAbsolutePath();
  ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
      .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
  for (String name : new String[] {"owner", "contender"}) {
    String dump = Files.readString(file);
    int start = dump.indexOf('"' + name + '"');
    System.out.println(
        dump.substring(start, dump.indexOf("\n\n", start)).replaceAll("@\\w+|:\\d+(?=\\))| \\d{4}-\\S+", ""));
  }
}
}
