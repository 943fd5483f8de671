import java.io.FileInputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.apache.felix.framework.FrameworkFactory;
import org.osgi.framework.Bundle;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.wiring.FrameworkWiring;

/** Two versions of a package side by side, a fragment, a dynamic import, and a bundle that is updated. */
public class Bundles {
  static final Framework FELIX =
      new FrameworkFactory().newFramework(new HashMap<>(Map.of("org.osgi.framework.storage", "work/cache")));

  static Bundle install(String name) throws Exception {
    return FELIX.getBundleContext().installBundle("file:work/" + name + ".jar");
  }

  static void call(Bundle bundle) throws Exception {
    var client = (Callable<?>) bundle.loadClass("client.Client").getConstructor().newInstance();
    System.out.println(bundle.getSymbolicName() + ": " + client.call());
  }

  public static void main(String[] args) throws Exception {
    FELIX.start();
    try {
      // It starts although nobody exports the package yet, and is wired when it first needs a class.
      Bundle dynamic = install("dynamic-client");
      dynamic.start();

      // Each client's range of versions decides which greeting.Greeter it gets. The fragment adds a file to the old
      // one.
      install("greeter-1");
      Bundle greeter = install("greeter-2");
      install("fragment");
      Bundle old = install("old-client"), current = install("new-client");
      call(old);
      call(current);
      call(dynamic);

      // Clients keep the classes that they have until a refresh gives them new loaders.
      greeter.update(new FileInputStream("work/greeter-3.jar"));
      System.out.println("updated to " + greeter.getVersion());
      call(current);
      var refreshed = new CountDownLatch(1);
      FELIX.adapt(FrameworkWiring.class).refreshBundles(null, event -> refreshed.countDown());
      refreshed.await();
      System.out.println("refreshed");
      call(current);
      call(old);
    } finally {
      FELIX.stop();
      FELIX.waitForStop(0);
    }
  }
}
