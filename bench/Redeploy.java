// Deploys a small application again and again through fresh class loaders, and reports the resident memory.
//
//     java -Xbatch bench/Redeploy.java [DEPLOYMENTS]
//
// With -Xbatch each deployment is sure to get compiled code. No collection is forced.
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;

public class Redeploy {
  public interface Service {
    int serve(Request request);
  }

  public static final class Request {
    public int number;
  }

  public static class Application implements Service {
    static final List<Session> SESSIONS = new ArrayList<>(List.of(new Session()));
    final IntUnaryOperator scramble = x -> x * 31 + 7;

    @Override
    public int serve(Request request) {
      return SESSIONS.get(0).add(scramble.applyAsInt(request.number));
    }
  }

  public static class Session {
    int total;

    public int add(int amount) {
      return total += amount;
    }
  }

  static final class Deployer extends ClassLoader {
    static final Map<String, byte[]> CLASSES = new HashMap<>();

    Deployer() {
      super(Redeploy.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      byte[] bytes = CLASSES.get(name);
      return bytes == null ? super.loadClass(name, resolve) : defineClass(name, bytes, 0, bytes.length);
    }
  }

  static int deployAndUse() throws ReflectiveOperationException {
    var service = (Service) new Deployer().loadClass("Redeploy$Application").getConstructor().newInstance();
    var request = new Request();
    int last = 0;
    for (; request.number < 300; request.number++) last = service.serve(request);
    return last;
  }

  static long kibibytes(String field) throws Exception {
    for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
      if (line.startsWith(field))
        return Long.parseLong(line.replaceAll("\\D", ""));
    }
    throw new IllegalStateException("the kernel reports no " + field);
  }

  static void report(int deployments, long kibibytes, long start) {
    System.out.printf("%7d deployments %8d KiB %6.1f s%n", deployments, kibibytes, (System.nanoTime() - start) / 1e9);
  }

  public static void main(String[] args) throws Exception {
    int deployments = args.length > 0 ? Integer.parseInt(args[0]) : 100_000;
    for (String name : List.of("Redeploy$Application", "Redeploy$Session")) {
      try (InputStream in = Redeploy.class.getResourceAsStream(name + ".class")) {
        Deployer.CLASSES.put(name, in.readAllBytes());
      }
    }
    int expected = deployAndUse();
    long start = System.nanoTime(), first = 0, highest = 0;
    // The classes that reporting needs are loaded before the first tenth is measured.
    report(0, kibibytes("VmRSS"), start);
    for (int tenth = 1; tenth <= 10; tenth++) {
      // Memory rises and falls between collections, so each tenth is judged by its highest sample.
      highest = 0;
      for (int i = 0; i < deployments / 10; i++) {
        if (deployAndUse() != expected)
          throw new AssertionError("a deployment gave another result");
        if (i % 100 == 0)
          highest = Math.max(highest, kibibytes("VmRSS"));
      }
      first = tenth == 1 ? highest : first;
      report(deployments / 10 * tenth, highest, start);
    }
    System.out.printf("growth from the first tenth to the last: %.1f%%%n", 100.0 * (highest - first) / first);
  }
}
