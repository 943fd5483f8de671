import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;

/**
 * Host FOLDER COUNT: deploys each jar that appears in the folder in place of the last, and ends after COUNT of them.
 */
public class Host {
  /** The plug-ins' loaders take these two from their parent, so they outlast every deployment. */
  public interface Greeter {
    String greet(State state);
  }

  public static class State {
    public int visits;
  }

  static volatile Greeter current;

  /** What the rest of the program holds. It leads to the newest plug-in, and keeps no older one alive. */
  static final Greeter GREETER = (Greeter) Proxy.newProxyInstance(Host.class.getClassLoader(),
      new Class<?>[] {Greeter.class}, (proxy, method, arguments) -> method.invoke(current, arguments));

  static final ReferenceQueue<ClassLoader> COLLECTED = new ReferenceQueue<>();

  /** Returns a reference to the loader that it has replaced, or null. */
  static WeakReference<ClassLoader> deploy(Path jar) throws Exception {
    var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()}, Host.class.getClassLoader());
    var old = current == null ? null : (URLClassLoader) current.getClass().getClassLoader();
    current = (Greeter) loader.loadClass("Plugin").getConstructor().newInstance();
    System.out.println("deployed " + jar.getFileName());
    if (old == null)
      return null;
    old.close();
    return new WeakReference<>(old, COLLECTED);
  }

  public static void main(String[] args) throws Exception {
    Path folder = Path.of(args[0]);
    State state = new State();
    try (var watcher = folder.getFileSystem().newWatchService()) {
      var key = folder.register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
      System.out.println("watching " + folder);
      for (int left = Integer.parseInt(args[1]); left > 0; key.reset()) {
        for (var event : watcher.take().pollEvents()) {
          var replaced = deploy(folder.resolve((Path) event.context()));
          System.out.println(GREETER.greet(state));
          left--;
          if (replaced == null)
            continue;
          // If it is still there, `carafe loaders PID` says what holds it.
          System.gc();
          System.out.println("the old loader was collected: " + (COLLECTED.remove(10_000) == replaced));
        }
      }
    }
  }
}
