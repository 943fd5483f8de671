import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Deploys plugin/ several times, leaks each loader in another way, and runs `carafe loaders` on itself. */
public class Leaking {
  static final ThreadLocal<Object> CONTEXT = new ThreadLocal<>();
  static final List<Object> LISTENERS = new ArrayList<>();
  static Object cache, observed, current;

  static Runnable deploy(String name) throws Exception {
    URL[] path = {Path.of("plugin").toUri().toURL()};
    var loader = new URLClassLoader(name, path, Leaking.class.getClassLoader());
    return (Runnable) loader.loadClass("Plugin").getConstructor().newInstance();
  }

  static void leak() throws Exception {
    CONTEXT.set(deploy("local"));
    LISTENERS.add("other");
    LISTENERS.add(deploy("listed"));
    Thread poller = new Thread(deploy("running"), "poller \u00e9");
    poller.setDaemon(true);
    poller.start();
    while (poller.getState() != Thread.State.WAITING) LockSupport.parkNanos(1_000_000);
    cache = new SoftReference<>(deploy("cached"));
    observed = new WeakReference<>(deploy("gone"));
    current = deploy("current");
  }

  public static void main(String[] options) throws Exception {
    leak();
    var command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/carafe", "loaders"));
    command.add(Long.toString(ProcessHandle.current().pid()));
    command.addAll(List.of(options));
    System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
  }
}
