import java.net.*;
import java.nio.file.*;
import java.util.*;
import org.springframework.boot.SpringApplication;
import org.springframework.core.io.DefaultResourceLoader;

/**
 * Soak JAR MAIN ARGUMENT...: runs a Spring application in a loader of its own, among short-lived threads. When the file
 * `spike` appears, it fills 200 MB of the heap for a moment. For `redeploy`, it replaces the application and its
 * loader.
 */
public class Soak {
  static void disturb() throws Exception {
    Thread[] threads = new Thread[20];
    Arrays.setAll(threads, i -> new Thread(() -> ThreadLocal.withInitial(() -> new int[1000]).get()));
    for (Thread thread : threads) thread.start();
    for (Thread thread : threads) thread.join();
    if (!Files.deleteIfExists(Path.of("spike")))
      return;
    List<int[]> spike = new ArrayList<>();
    for (int i = 0; i < 200_000; i++) spike.add(Arrays.copyOf(new int[] {i}, 250));
    for (int i = 0; i < spike.size(); i++) {
      if (spike.get(i)[0] != i)
        throw new AssertionError("the spike is damaged");
    }
  }

  public static void main(String[] args) throws Exception {
    // The hook would keep every context.
    System.setProperty("spring.main.register-shutdown-hook", "false");
    while (true) {
      try (var loader = new URLClassLoader(new URL[] {Path.of(args[0]).toUri().toURL()})) {
        Thread.currentThread().setContextClassLoader(loader);
        Class<?> main = loader.loadClass(args[1]);
        var application = new SpringApplication(new DefaultResourceLoader(loader), main);
        application.setMainApplicationClass(main);
        try (var context = application.run(Arrays.copyOfRange(args, 2, args.length))) {
          for (; !Files.deleteIfExists(Path.of("redeploy")); Thread.sleep(100)) disturb();
        }
      }
    }
  }
}
