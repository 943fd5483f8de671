// Threads deploy classes that shared code inlines, and drop them, while collections free what those leave behind.
// flags: -XX:MetaspaceSize=256k -XX:InitialCodeCacheSize=256k
// stress: 20011
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.WeakReference;
import support.Loader;

public class Unloading {
  public abstract static class Task {
    public abstract int run(int input) throws Throwable;
  }

  public interface Named {
    String name();
  }

  public static class Deployed extends Task implements Named {
    static final MutableCallSite SITE = new MutableCallSite(MethodType.methodType(int.class, int.class));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();
    static final StringBuilder NAME = new StringBuilder("deployed");

    public Deployed() throws ReflectiveOperationException {
      SITE.setTarget(MethodHandles.lookup().findStatic(Deployed.class, "twice", SITE.type()));
    }

    static int twice(int input) {
      return 2 * input;
    }

    public String name() {
      return NAME.toString();
    }

    public int run(int input) throws Throwable {
      return input < 0 ? Broken.value : (int) INVOKER.invokeExact(input);
    }
  }

  public static class Broken {
    static int value = Integer.parseInt("none");
  }

  static final byte[] DEPLOYED = Loader.bytesOf("Unloading$Deployed"), BROKEN = Loader.bytesOf("Unloading$Broken");

  static int use(Task task, int input) throws Throwable {
    return task.run(input) + ((Named) task).name().length();
  }

  static final class Deployer extends Thread {
    long sum;
    Throwable oldest; // Its trace must outlast the deployment.
    WeakReference<ClassLoader> second;

    void deploy(int round) throws Throwable {
      var loader = new Loader(null, Unloading.class.getClassLoader());
      loader.add("Unloading$Deployed", DEPLOYED).add("Unloading$Broken", BROKEN);
      var task = (Task) loader.loadClass("Unloading$Deployed").getConstructor().newInstance();
      for (int i = 0; i < (round % 50 == 1 ? 30_000 : 250); i++) sum += use(task, i);
      try {
        use(task, -1);
      } catch (ExceptionInInitializerError error) {
        oldest = round == 0 ? error : oldest;
      }
      second = round == 1 ? new WeakReference<>(loader) : second;
    }

    @Override
    public void run() {
      try {
        for (int round = 0; round < 200; round++) deploy(round);
      } catch (Throwable unexpected) {
        unexpected.printStackTrace();
      }
    }
  }

  public static void main(String[] args) throws Exception {
    Deployer[] deployers = {new Deployer(), new Deployer(), new Deployer()};
    for (Deployer deployer : deployers) deployer.start();
    for (Deployer deployer : deployers) deployer.join();
    for (Deployer deployer : deployers) {
      // A compilation that is under way may still hold the loader.
      for (int attempt = 0; attempt < 100 && !deployer.second.refersTo(null); attempt++) {
        System.gc();
        Thread.sleep(10);
      }
      show("sum", deployer.sum);
      show("oldest trace", deployer.oldest.getStackTrace()[0].getClassName());
      show("second loader is gone", deployer.second.refersTo(null));
    }
  }
}
