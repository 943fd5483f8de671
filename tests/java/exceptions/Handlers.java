// Finding the handler, finally blocks, locals as the handler sees them, and unlocking on the way out.
// flags: -Xbatch
// stress: 251
import static support.Show.*;

public class Handlers {
  static final Object LOCK = new Object();

  record Resource(String name, StringBuilder log) implements AutoCloseable {
    public void close() {
      log.append(name);
      throw new IllegalStateException(name);
    }
  }

  static int fail(int kind) throws Exception {
    switch (kind) {
      case 0: return 0;
      case 1: throw new IllegalArgumentException();
      case 2: throw new NumberFormatException();
      case 3: throw new java.io.IOException();
      case 4: throw new AssertionError();
      case 5: return 1 / (kind - 5);
      default: throw null;
    }
  }

  static synchronized int failLocked(int kind) throws Exception {
    synchronized (LOCK) {
      return fail(kind);
    }
  }

  static String nested(int kind) {
    StringBuilder path = new StringBuilder();
    try {
      try {
        path.append(7L + failLocked(kind));
      } catch (NumberFormatException | ArithmeticException e) {
        path.append("inner ");
        fail(kind + 1);
      } catch (IllegalArgumentException e) {
        return path.append("argument ").toString();
      } finally {
        path.append("finally ");
      }
    } catch (Exception e) {
      path.append(e.getClass().getSimpleName());
    } catch (Error e) {
      path.append("error");
    }
    return path.toString() + Thread.holdsLock(LOCK) + Thread.holdsLock(Handlers.class);
  }

  static String progress(int[] array, Object text, int divisor) {
    int step = 0;
    long wide = 1;
    double fraction = 0.5;
    try {
      step = 1;
      wide += array.length;
      step = 2;
      fraction *= array[1];
      step = 3;
      wide <<= ((String) text).length();
      step = 4;
      wide /= divisor;
      step = 5;
    } catch (RuntimeException e) {
      step = -step;
    }
    return step + " " + wide + " " + fraction;
  }

  @SuppressWarnings("finally")
  static int overridden(int kind) {
    for (int i = 0;; i++) {
      try {
        return fail(kind);
      } finally {
        if (i < 2)
          continue;
        return i;
      }
    }
  }

  static String suppressed() {
    StringBuilder log = new StringBuilder();
    try (Resource a = new Resource("a", log); Resource b = new Resource("b", log)) {
      throw new UnsupportedOperationException("body");
    } catch (RuntimeException e) {
      return log + " " + e + java.util.Arrays.toString(e.getSuppressed());
    }
  }

  public static void main(String[] args) {
    for (int kind : new int[] {0, 1, 2, 3, 4, 5, 6}) hot("nested " + kind, () -> nested(kind));
    int[] two = {3, 4};
    hot("no failure", () -> progress(two, "ab", 1));
    hot("null", () -> progress(null, "ab", 1));
    hot("index", () -> progress(new int[1], "ab", 1));
    hot("cast", () -> progress(two, 1, 1));
    hot("division", () -> progress(two, "ab", 0));
    hot("finally overrides", () -> overridden(4));
    hot("suppressed", Handlers::suppressed);
  }
}
