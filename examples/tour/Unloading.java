import java.net.URL;
import java.net.URLClassLoader;

/** Loads a class in a loader of its own, and lets go of first the loader and then the last instance. */
public class Unloading {
  public static class Plugin {}

  static Object instance;

  static void load() throws Exception {
    URL[] classes = {Unloading.class.getProtectionDomain().getCodeSource().getLocation()};
    try (URLClassLoader loader = new URLClassLoader(classes, null)) {
      instance = loader.loadClass("Unloading$Plugin").getConstructor().newInstance();
    }
  }

  public static void main(String[] args) throws Exception {
    load();
    System.gc();
    System.out.println("Unloading: collected with one instance left");
    instance = null;
    System.gc();
    System.out.println("Unloading: collected with none");
  }
}
