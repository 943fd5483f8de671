import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Trains the home that it runs on. It runs the library's exercises and the compiler over an empty cache, and keeps what
 * they leave there as the home's read-only layer, and the names of the classes that they load for the JDK image.
 */
public final class Train {
  // Each run compiles what the one before found hot.
  private static final int ROUNDS = 3;
  // The forms of method handles are kept. No compilation is left undone at exit. Code is compiled early, to cover much,
  // and optimised late, since optimised code leaves out the paths that training did not take.
  private static final List<String> OPTIONS =
      List.of("-Dcarafe.training=true", "-Xbatch", "-XX:Tier1InvocationThreshold=5", "-XX:Tier3Threshold=800000");
  private static final Pattern LOADED = Pattern.compile("^(\\S+) source: jrt:", Pattern.MULTILINE);

  private final Path home = Path.of(System.getProperty("java.home"));
  private final Path server = home.resolve("lib/server");
  private final Path programs = server.resolve("training");
  private final Path work;
  private final Set<String> loaded = new LinkedHashSet<>();

  private Train(Path work) {
    this.work = work;
  }

  public static void main(String[] arguments) throws Exception {
    Path work = Files.createTempDirectory("carafe-training");
    try {
      new Train(work).train();
    } finally {
      try (Stream<Path> paths = Files.walk(work)) {
        for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) Files.delete(path);
      }
    }
  }

  private void train() throws IOException, InterruptedException {
    Path pack = server.resolve("carafe.pack");
    Files.deleteIfExists(pack);
    trainOn("java", "",
        List.of("--add-opens=java.base/java.lang.invoke=ALL-UNNAMED", "-cp", programs.toString(), "Exercises",
            work.toString()));
    // A run-time image may have no compiler.
    if (Files.exists(home.resolve("bin/javac")))
      trainOn("javac", "-J", compilerArguments());
    Files.write(server.resolve("trained.classlist"), loaded);
    run("carafe", List.of("cache", "export", "--dir", work.resolve("cache").toString(), pack.toString()));
  }

  private List<String> compilerArguments() throws IOException {
    List<String> arguments = new ArrayList<>(List.of("-g", "-Xlint:all", "-d", work.resolve("classes").toString()));
    try (Stream<Path> files = Files.list(programs)) {
      files.map(Path::toString).filter(name -> name.endsWith(".java")).sorted().forEach(arguments::add);
    }
    return arguments;
  }

  private void trainOn(String launcher, String prefix, List<String> arguments)
      throws IOException, InterruptedException {
    for (int round = 0; round < ROUNDS; round++) {
      List<String> all = new ArrayList<>(List.of(prefix + "-XX:WarmCacheDir=" + work.resolve("cache")));
      for (String option : OPTIONS) all.add(prefix + option);
      // A run with this log starts without the image, unlike those that the code is for.
      if (round == 0)
        all.add(prefix + "-Xlog:class+load:file=loaded.log:none:filecount=0");
      all.addAll(arguments);
      run(launcher, all);
    }
    Matcher line = LOADED.matcher(Files.readString(work.resolve("loaded.log")));
    while (line.find()) loaded.add(line.group(1).replace('.', '/'));
  }

  private void run(String launcher, List<String> arguments) throws IOException, InterruptedException {
    ProcessBuilder builder = new ProcessBuilder(home.resolve("bin").resolve(launcher).toString());
    builder.command().addAll(arguments);
    builder.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"));
    Path output = work.resolve("output.txt");
    builder.directory(work.toFile()).redirectErrorStream(true).redirectOutput(output.toFile());
    if (builder.start().waitFor() != 0) {
      throw new IOException(String.join(" ", builder.command()) + " failed:\n" + Files.readString(output));
    }
  }
}
