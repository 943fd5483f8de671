package bundle;

import java.util.Hashtable;
import java.util.Map;
import java.util.function.IntSupplier;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.util.tracker.ServiceTracker;

/** A bundle that registers many ranked services, and tracks those that a filter picks. */
public class B implements BundleActivator {
  private ServiceTracker<IntSupplier, IntSupplier> tracker;

  public void start(BundleContext context) throws InvalidSyntaxException {
    tracker = new ServiceTracker<>(context, context.createFilter("(&(colour=gr*)(service.ranking>=20))"), null);
    tracker.open();
    int factor = context.getBundle().getVersion().getMajor();
    for (int i = 0; i < 100; i++) {
      int rank = i;
      Map<String, Object> properties = Map.of("service.ranking", rank, "colour", i % 3 == 0 ? "green" : "red");
      context.registerService(IntSupplier.class, () -> rank * factor, new Hashtable<>(properties));
    }
    System.out.println("tracking " + tracker.size() + ", the best gives " + tracker.getService().getAsInt());
  }

  public void stop(BundleContext context) {
    System.out.println("sum " + tracker.getTracked().values().stream().mapToInt(IntSupplier::getAsInt).sum());
    tracker.close();
  }
}
