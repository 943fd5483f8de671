import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.IntStream;
import org.apache.felix.framework.FrameworkFactory;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.launch.Framework;
import org.osgi.framework.wiring.FrameworkWiring;

/** Updates a running bundle, refreshes it, and calls the service that it registers. */
public class FelixCycles {
  /** The bundle's loader defines its own copy. */
  public static class Activator implements BundleActivator {
    static final int[] TABLE = IntStream.range(0, 1000).map(number -> number * number).toArray();

    @Override
    public void start(BundleContext context) {
      context.registerService(Supplier.class, () -> "square " + TABLE[12], null);
    }

    @Override
    public void stop(BundleContext context) {}
  }

  static InputStream bundle() throws Exception {
    String headers = "Manifest-Version: 1.0\nBundle-ManifestVersion: 2\nBundle-SymbolicName: squares\n"
        + "Bundle-Activator: FelixCycles$Activator\nImport-Package: org.osgi.framework\n";
    var bytes = new ByteArrayOutputStream();
    try (var jar = new JarOutputStream(bytes, new Manifest(new ByteArrayInputStream(headers.getBytes())))) {
      jar.putNextEntry(new JarEntry("FelixCycles$Activator.class"));
      jar.write(Redeploy.classFile("FelixCycles$Activator"));
    }
    return new ByteArrayInputStream(bytes.toByteArray());
  }

  public static void main(String[] args) throws Exception {
    Framework felix = new FrameworkFactory().newFramework(new HashMap<>(Map.of("org.osgi.framework.storage", "cache")));
    felix.start();
    try {
      BundleContext context = felix.getBundleContext();
      Bundle bundle = context.installBundle("squares", bundle());
      bundle.start();
      Redeploy.repeat(Integer.parseInt(args[0]), () -> {
        bundle.update(bundle());
        var refreshed = new CountDownLatch(1);
        felix.adapt(FrameworkWiring.class).refreshBundles(List.of(bundle), event -> refreshed.countDown());
        refreshed.await();
        return ((Supplier<?>) context.getService(bundle.getRegisteredServices()[0])).get();
      });
    } finally {
      felix.stop();
      felix.waitForStop(0);
    }
  }
}
