package bundle;

import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;

/** A bundle that registers one service and looks it up. */
public class A implements BundleActivator {
  public void start(BundleContext context) {
    context.registerService(CharSequence.class, "service of " + context.getBundle().getVersion(), null);
    System.out.println("started with " + context.getService(context.getServiceReference(CharSequence.class)));
  }

  public void stop(BundleContext context) {
    System.out.println("stopped " + context.getBundle().getVersion());
  }
}
