package steady;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.h2.tools.RunScript;

/** Repeats javac or H2 in one process. The arguments are the job, the window's milliseconds, and the job's own. */
public final class Jobs {
  private static long javac(String[] arguments) throws IOException {
    if (ToolProvider.findFirst("javac").orElseThrow().run(System.err, System.err, arguments) != 0)
      throw new AssertionError("javac failed");
    long checksum = 0;
    try (Stream<Path> files = Files.walk(Path.of("out"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        checksum += Arrays.hashCode(Files.readAllBytes(file));
        Files.delete(file);
      }
    }
    return checksum;
  }

  /** The database is in memory, so that the disk's delays stay out of the figure. */
  private static long h2(String script) throws SQLException {
    ByteArrayOutputStream results = new ByteArrayOutputStream();
    RunScript tool = new RunScript();
    tool.setOut(new PrintStream(results));
    tool.runTool("-url", "jdbc:h2:mem:", "-script", script, "-showResults");
    if (!results.toString().contains("--> total "))
      throw new AssertionError(results);
    return Arrays.hashCode(results.toByteArray());
  }

  public static void main(String[] args) throws Exception {
    String[] own = Arrays.copyOfRange(args, 2, args.length);
    Timer.report(args[0].equals("javac") ? () -> javac(own) : () -> h2(own[0]), Long.parseLong(args[1]));
  }
}
