// Compiled frames give way to the interpreter with all their state: after calls of each result type, under exceptions,
// with locks held, inside inlined methods and method handles, at another thread's polls, and deep in the stack.
// flags: -Xbatch
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.function.Supplier;

public class Deoptimization {
  static final int WARM = 1500;
  // Compiled code takes the target for a constant, so that changing it invalidates the code.
  static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
  static final MethodHandle GENERATION = SITE.dynamicInvoker();
  static final MethodHandle MANY = find("many", double.class, int.class, long.class, String.class, double.class,
      int.class, int.class, long.class, String.class, int.class, float.class, long.class);
  static final Object OUTER = new Object();
  static final Object INNER = new Object();
  static boolean armed;
  static int generations;

  static MethodHandle find(String name, Class<?> result, Class<?>... parameters) {
    try {
      return MethodHandles.lookup().findStatic(Deoptimization.class, name, MethodType.methodType(result, parameters));
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  static int generation() {
    try {
      return (int) GENERATION.invokeExact();
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  // The collection moves whatever the invalid frames refer to, before they are read.
  static void invalidate() {
    SITE.setTarget(MethodHandles.constant(int.class, ++generations));
    MutableCallSite.syncAll(new MutableCallSite[] {SITE});
    System.gc();
  }

  // These recurse, so that some call of each is not inlined.
  static int anInt(int depth) {
    if (depth == 0 && armed)
      invalidate();
    return depth == 0 ? -7 : anInt(depth - 1) * 3 + generation();
  }

  static long aLong(int depth) {
    return depth == 0 ? anInt(0) + (1L << 40) : (depth * 5L) + aLong(depth - 1) * 3 + generation();
  }

  static float aFloat(int depth) {
    return depth == 0 ? anInt(0) : (depth / 4f) + aFloat(depth - 1) + generation();
  }

  static double aDouble(int depth) {
    return depth == 0 ? anInt(0) : (depth / 8d) - aDouble(depth - 1) + generation();
  }

  static int[] anArray(int depth) {
    int[] before = {depth, generation()};
    if (depth == 0)
      return new int[] {anInt(0)};
    int[] result = anArray(depth - 1);
    result[0] += before[0] + before[1] + generation();
    return result;
  }

  static void nothing(int depth, StringBuilder log) {
    if (depth == 0)
      anInt(0);
    else
      nothing(depth - 1, log);
    log.append(depth).append(generation());
  }

  static double many(int a, long b, String c, double d, int e, int f, long g, String h, int i, float j, long k) {
    double inner = a == 0 ? anInt(0) : many(a - 1, k, h, d * 2, f, i, b, c, e, j + 1, g);
    return inner + generation() + b + c.length() * d + e * 2 + f * 3 + g * 5 + h.length() + i * 7 + j + k * 11;
  }

  static double throughHandle() {
    try {
      return generation() + (double) MANY.invokeExact(3, 2L, "c", 4d, -5, 6, 7L, "hh", 9, 10f, 11L) + generation();
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  static int fail(int depth) {
    if (depth > 0)
      return generation() + fail(depth - 1);
    throw new IllegalStateException("after " + anInt(0));
  }

  static synchronized int lockedAndFailing(int depth) {
    synchronized (INNER) {
      return generation() + fail(depth);
    }
  }

  static String caught() {
    long kept = 1234567890123L + generation();
    synchronized (OUTER) {
      try {
        return "returned " + lockedAndFailing(3);
      } catch (IllegalStateException e) {
        return e.getMessage() + " " + kept + " " + generation() + " " + locks();
      }
    }
  }

  static String locks() {
    return Thread.holdsLock(OUTER) + " " + Thread.holdsLock(INNER) + " " + Thread.holdsLock(Deoptimization.class);
  }

  static synchronized int locked() {
    synchronized (INNER) {
      return generation() + anInt(3);
    }
  }

  static String nestedLocks() {
    synchronized (OUTER) {
      synchronized (OUTER) {
        return locked() + " " + generation() + " " + locks();
      }
    }
  }

  static void check(String name, Supplier<Object> body) {
    for (int i = 0; i < WARM; i++) body.get();
    armed = true;
    System.out.println(name + ": " + body.get() + ", then " + locks());
    armed = false;
  }

  static int element(int[] array, int index, int divisor, Object text) {
    return array[index] / divisor + ((String) text).length();
  }

  static String trap(int[] array, int index, int divisor, Object text) {
    double wide = index * 0.5;
    long large = (long) divisor << 35;
    try {
      return "" + (wide + large + element(array, index, divisor, text));
    } catch (RuntimeException e) {
      return e.getClass().getSimpleName() + " in " + e.getStackTrace()[0].getMethodName() + " " + wide + " " + large;
    }
  }

  static void traps() {
    int[] array = {10, 20};
    for (int round = 0; round < 3; round++) {
      for (int i = 0; i < WARM; i++) trap(array, 1, 5, "text");
      System.out.println(trap(null, 1, 5, "text"));
      System.out.println(trap(array, -1, 5, "text"));
      System.out.println(trap(array, 1, 0, "text"));
      System.out.println(trap(array, 1, 5, array));
    }
  }

  static volatile boolean isSpinning;
  static Object sink;

  // Stops only if it is deoptimised, at a poll or an allocation.
  static boolean spin(int start, boolean allocates) {
    long count = 0;
    double same = 0;
    String kept = new String("kept");
    synchronized (kept) {
      while (generation() == start) {
        if (allocates)
          sink = new long[(int) count & 63];
        same++;
        if (++count == 300_000)
          isSpinning = true;
      }
      return same == count && kept.equals("kept") && Thread.holdsLock(kept);
    }
  }

  static void otherThread(boolean allocates) throws InterruptedException {
    int start = generations;
    isSpinning = false;
    Thread spinner = new Thread(() -> System.out.println("spinner is consistent: " + spin(start, allocates)));
    spinner.start();
    while (!isSpinning) Thread.sleep(1);
    invalidate();
    spinner.join();
  }

  static boolean hasOverflowed;

  // Every frame is replaced by a larger one while the stack is nearly full.
  static boolean dive(long depth, int limit) {
    long square = depth * depth + generation() * 0L;
    if (depth == limit)
      return true;
    try {
      return dive(depth + 1, limit) && square == depth * depth;
    } catch (StackOverflowError e) {
      if (!hasOverflowed)
        invalidate();
      hasOverflowed = true;
      return square == depth * depth;
    }
  }

  public static void main(String[] args) throws Exception {
    check("int", () -> anInt(4));
    check("long", () -> aLong(4));
    check("float", () -> aFloat(4));
    check("double", () -> aDouble(4));
    check("reference", () -> anArray(4)[0]);
    check("void", () -> {
      StringBuilder log = new StringBuilder();
      nothing(4, log);
      return log;
    });
    check("stack arguments", Deoptimization::throughHandle);
    check("exception", Deoptimization::caught);
    check("locks", Deoptimization::nestedLocks);
    traps();
    otherThread(false);
    otherThread(true);
    for (int i = 0; i < WARM; i++) dive(0, 3);
    System.out.println("overflow: " + dive(0, -1) + " " + hasOverflowed);
  }
}
