// A chain of supertypes that the stack cannot hold gives a StackOverflowError in loading, linking and initialising.
// HotSpot can crash on these.
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// modes: template mixed
import static support.Assembly.*;

import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import support.Assembly;
import support.Loader;

public class DeepSupertypes {
  static final int DEPTH = 3000;

  static Assembly link(int number, boolean isInterface) {
    String name = "T" + number, parent = "T" + (number - 1);
    if (!isInterface)
      return type(name, number == 0 ? OBJECT : parent);
    return number == 0 ? anInterface(name).method(ACC_PUBLIC, "m", "()V", code -> code.visitInsn(RETURN))
                       : anInterface(name, parent);
  }

  static void onStack(int kibibytes, String step, Callable<?> work) throws InterruptedException {
    FutureTask<?> task = new FutureTask<>(work);
    new Thread(null, task, step, kibibytes << 10).start();
    try {
      task.get();
      System.out.println(step + " works");
    } catch (java.util.concurrent.ExecutionException e) {
      System.out.println(step + ": " + e.getCause().getClass().getName());
    }
  }

  public static void main(String[] args) throws Exception {
    for (boolean isInterface : new boolean[] {false, true}) {
      Loader loader = new Loader("deep", null);
      for (int i = 0; i < DEPTH; i++) loader.add("T" + i, link(i, isInterface).writer.toByteArray());
      String last = "T" + (DEPTH - 1);
      loader.add("End", (isInterface ? type("End", OBJECT, last) : type("End", last)).writer.toByteArray());
      onStack(160, "loading", () -> loader.loadClass("End"));
      for (int i = 0; i < DEPTH; i++) loader.loadClass("T" + i);
      onStack(160, "linking", () -> loader.loadClass("End").getDeclaredConstructors());
      onStack(65536, "linking on a large stack", () -> loader.loadClass("End").getDeclaredConstructors());
      onStack(160, "initialising", () -> Class.forName("End", true, loader));
    }
  }
}
