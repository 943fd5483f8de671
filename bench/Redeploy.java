// Deploys a small application again and again through fresh class loaders, and reports the resident memory.
//
//     java -Xbatch bench/Redeploy.java [DEPLOYMENTS]
//
// With -Xbatch each deployment is sure to get compiled code. No collection is forced. The programs in live/ repeat
// their cycles in the same way.
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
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

  static byte[] classFile(String name) throws IOException {
    try (InputStream in = Redeploy.class.getResourceAsStream(name + ".class")) {
      return in.readAllBytes();
    }
  }

  /** Each cycle must give the same result. Memory rises and falls, so each tenth is judged by the mean of samples. */
  static void repeat(int cycles, Callable<Object> cycle) throws Exception {
    Object expected = cycle.call();
    // This also loads the classes that reporting needs, before the first tenth is measured.
    System.out.printf("checksum %s%n%7d cycles %8d KiB %6.1f s%n", expected, 0, kibibytes("VmRSS"), 0.0);
    long start = System.nanoTime(), first = 0, mean = 0;
    for (int tenth = 1; tenth <= 10; tenth++) {
      long sum = 0, samples = 0;
      for (int i = 0; i < cycles / 10; i++) {
        if (!cycle.call().equals(expected))
          throw new AssertionError("a cycle gave another result");
        if (i % Math.max(cycles / 1000, 5) != 0)
          continue;
        sum += kibibytes("VmRSS");
        samples++;
      }
      mean = sum / Math.max(samples, 1);
      first = tenth == 1 ? mean : first;
      System.out.printf("%7d cycles %8d KiB %6.1f s%n", cycles / 10 * tenth, mean, (System.nanoTime() - start) / 1e9);
    }
    System.out.printf("growth from the first tenth to the last: %.1f%%%n", 100.0 * (mean - first) / first);
  }

  public static void main(String[] args) throws Exception {
    for (String name : List.of("Redeploy$Application", "Redeploy$Session")) Deployer.CLASSES.put(name, classFile(name));
    repeat(args.length > 0 ? Integer.parseInt(args[0]) : 100_000, Redeploy::deployAndUse);
  }
}
