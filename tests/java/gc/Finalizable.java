// An object is finalized if and only if Object's constructor has run on it (JLS 12.6.1).
// flags: -Xbatch
// stress: 5003
import static support.Show.show;

import java.lang.invoke.*;
import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicInteger;
import support.Show;

public class Finalizable {
  static final AtomicInteger FINALIZED = new AtomicInteger();
  static final int EARLY = 1, LATE = 2;

  static int check(int failure, int now) {
    if (failure == now)
      throw new SecurityException();
    return failure;
  }

  static class Guarded {
    Guarded(int failure) {
      this(check(failure, EARLY), null);
    }

    private Guarded(int failure, Void checked) {
      check(failure, LATE);
    }
  }

  static class Mortal extends Guarded {
    Mortal(int failure) {
      super(failure);
    }

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() {
      FINALIZED.incrementAndGet();
    }
  }

  static void count(String label, int times, int expected, Show.Statement make) throws Throwable {
    for (int i = 0; i < times; i++) {
      try {
        make.run();
      } catch (SecurityException failed) {
        // The object is garbage either way.
      }
    }
    do {
      System.gc();
      System.runFinalization();
    } while (FINALIZED.get() < expected);
    show(label, FINALIZED.getAndSet(0));
  }

  public static void main(String[] args) throws Throwable {
    // The shared constructor is compiled before it meets a finalizer.
    count("no finalizer", 20_000, 0, () -> new Guarded(0));
    var constructor = Mortal.class.getDeclaredConstructor(int.class);
    count("by reflection", 100, 100, () -> constructor.newInstance(0));
    count("constructed", 20_000, 20_000, () -> new Mortal(0));
    count("failed before", 20_000, 0, () -> new Mortal(EARLY));
    count("failed after", 20_000, 20_000, () -> new Mortal(LATE));
    MethodHandle handle = MethodHandles.lookup().unreflectConstructor(constructor);
    count("by a handle", 100, 100, () -> handle.invoke(0));
    Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
    field.setAccessible(true);
    var unsafe = (sun.misc.Unsafe) field.get(null);
    count("only allocated", 20_000, 0, () -> unsafe.allocateInstance(Mortal.class));
  }
}
