import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.felix.framework.FrameworkFactory;
import org.osgi.framework.Bundle;
import org.osgi.framework.launch.Framework;

/** Starts Felix, installs and starts the first bundle given, updates it to the second, and stops. */
public class Cycle {
  public static void main(String[] args) throws Exception {
    Framework felix = new FrameworkFactory().newFramework(new HashMap<>(Map.of("org.osgi.framework.storage", "cache")));
    felix.start();
    try {
      Bundle bundle = felix.getBundleContext().installBundle(Path.of(args[0]).toUri().toString());
      bundle.start();
      bundle.update(Files.newInputStream(Path.of(args[1])));
      bundle.stop();
      System.out.println("ended at version " + bundle.getVersion() + " in state " + bundle.getState());
      bundle.uninstall();
    } finally {
      felix.stop();
      felix.waitForStop(0);
    }
  }
}
