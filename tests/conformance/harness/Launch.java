package conformance;

import java.io.FileOutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;

/** Launch RECEIPT CLASS ARG...: creates RECEIPT and exits with 95 if CLASS.main succeeds. */
public class Launch extends ThreadGroup implements Runnable {
  private final String[] args;
  private volatile boolean returned, failed, closing;

  private Launch(String[] args) {
    super("MainThreadGroup");
    this.args = args;
  }

  public static void main(String[] args) throws Exception {
    Launch launch = new Launch(args);
    Thread thread = new Thread(launch, launch, "MainThread");
    thread.start();
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) { /* keep waiting */
      }
    }
    launch.closing = true;
    if (launch.failed || !launch.returned)
      System.exit(1);
    new FileOutputStream(args[0]).close();
    System.exit(95);
  }

  @Override
  public void run() {
    try {
      Method main = Class.forName(args[1], false, ClassLoader.getSystemClassLoader()).getMethod("main", String[].class);
      main.setAccessible(true);
      main.invoke(null, (Object) Arrays.copyOfRange(args, 2, args.length));
      returned = true;
    } catch (InvocationTargetException e) {
      fail(e.getCause());
    } catch (Throwable e) {
      fail(e);
    }
  }

  @Override
  public void uncaughtException(Thread thread, Throwable e) {
    if (!closing && !(e instanceof ThreadDeath))
      fail(e);
  }

  private void fail(Throwable e) {
    failed = true;
    try {
      e.printStackTrace();
    } finally {
      System.exit(1);
    }
  }
}
