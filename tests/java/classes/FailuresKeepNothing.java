// A definition that fails leaves no metadata, and a remembered failure does not keep its callers' loaders.
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// modes: template mixed
import static support.Assembly.*;

import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import support.Assembly;
import support.Loader;

public class FailuresKeepNothing {
  public static class Caller {
    public static void run(Runnable work) {
      work.run();
    }
  }

  static class Broken {
    static int value = 1 / Integer.parseInt("0");
  }

  static long metadata() {
    return ManagementFactory.getMemoryPoolMXBeans()
        .stream()
        .filter(pool -> pool.getName().equals("Metaspace"))
        .mapToLong(pool -> pool.getUsage().getUsed())
        .sum();
  }

  static void defineOften(Loader loader, Assembly type) {
    for (int i = 0; i < 20; i++) type.writer.newUTF8(i + "x".repeat(1000));
    byte[] bytes = type.writer.toByteArray();
    long before = metadata();
    int failures = 0;
    for (int i = 0; i < 1000; i++) {
      try {
        loader.define(type.name, bytes);
      } catch (LinkageError e) {
        failures++;
      }
    }
    System.gc();
    System.out.println(type.name + ": " + failures + " failures, grown " + (metadata() - before > 5 << 20));
  }

  static WeakReference<Loader> callFromNewLoader(Runnable work) throws Throwable {
    String caller = "FailuresKeepNothing$Caller";
    Loader loader = new Loader("caller", null).copy(caller);
    loader.call(caller, "run", work);
    return new WeakReference<>(loader);
  }

  interface Failing {
    void run() throws Throwable;
  }

  static void failTwice(Failing work) throws Throwable {
    Runnable reporting = () -> {
      try {
        work.run();
      } catch (Throwable e) {
        System.out.println(e.getClass().getName() + " from " + e.getCause().getClass().getName());
      }
    };
    WeakReference<Loader> caller = callFromNewLoader(reporting);
    for (int i = 0; i < 3 && caller.get() != null; i++) System.gc();
    System.out.println("unloaded " + (caller.get() == null));
    reporting.run();
  }

  static class OneBuffer extends ClassLoader {
    final ByteBuffer buffer = ByteBuffer.allocateDirect(1000);

    @Override
    protected Class<?> findClass(String name) {
      buffer.clear().put(type(name, name.equals("Derived") ? "Base" : OBJECT).writer.toByteArray()).flip();
      return defineClass(name, buffer, null);
    }
  }

  public static void main(String[] args) throws Throwable {
    Loader loader = new Loader("shared", null);
    defineOften(loader, type("Orphan", "Missing"));
    defineOften(loader, type("Twice", OBJECT));
    loader.add("User",
        type("User", OBJECT)
            .method(PUBLIC_STATIC, "use", "()V",
                code -> {
                  construct(code, "Missing");
                  code.visitInsn(RETURN);
                })
            .writer.toByteArray());
    failTwice(() -> loader.call("User", "use"));
    failTwice(() -> Broken.value++);
    Class<?> derived = new OneBuffer().loadClass("Derived");
    System.out.println(derived.getConstructor().newInstance().getClass() + " " + derived.getSuperclass());
  }
}
