// Whole methods that LLVM compiles keep their values across calls, collections, exceptions and deoptimisation.
// flags: -XX:+IgnoreUnrecognizedVMOptions -XX:+ForceLLVM -Xbatch -XX:-TieredCompilation -XX:CompileThreshold=100
// flags: -XX:CompileCommand=quiet -XX:CompileCommand=compileonly,LlvmMethods*::*
// flags: -XX:CompileCommand=dontinline,LlvmMethods::far* -XX:CompileCommand=exclude,LlvmMethods::main
// modes: mixed stress wide
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.ref.WeakReference;
import java.util.Arrays;

public class LlvmMethods {
  static final int ROUNDS = 30_000;
  static final VarHandle SLOTS = MethodHandles.arrayElementVarHandle(Object[].class);
  static final Object[] OLD = new Object[64];
  static volatile double shared;
  static boolean isLast;

  interface Shape {
    float area(float scale);
  }

  record Square(int side) implements Shape {
    public float area(float scale) {
      return side * side * scale;
    }
  }

  record Line(long length) implements Shape {
    public float area(float scale) {
      return -0f;
    }
  }

  record Pair(Object left, double right) {}

  static class Early {
    int bonus() {
      return 1;
    }
  }

  static class Late extends Early {
    int bonus() {
      return 1000;
    }
  }

  static Early early = new Early();

  // Both kinds of argument overflow to the stack, in turns.
  static double farMany(int a, float b, long c, double d, int[] e, float f, byte g, double h, char i, float j, long k,
      double l, int[] m, float n, int o, double p, float q, int[] r, double s) {
    int[] fresh = farArray(a);
    return a + 2 * b + 3 * c + 5 * d + 7 * e[0] + 11 * f + 13 * g + 17 * h + 19 * i + 23 * j + 29 * k + 31 * l
        + 37 * m[0] + 41 * n + 43 * o + 47 * p + 53 * q + 59 * r[0] + 61 * s + fresh[0];
  }

  static int[] farArray(int value) {
    if (isLast)
      System.gc();
    return new int[] {value};
  }

  static double arguments(int n) {
    int[] twice = farArray(-n);
    return farMany(-n, n / 2f, n * 0x1_0000_0001L, 0.25, twice, -1.5f, (byte) n, n * 0.1, (char) -n, 3f, -7L, 1e3,
        farArray(n + 1), 0.5f, Integer.MIN_VALUE, -n, n, twice, 9.75);
  }

  static float farThrow(int n, float value) {
    if (n % 3 == 0)
      throw new IllegalStateException("at " + n);
    return value / 4;
  }

  static String exceptions(int n, Object lock) {
    int[] kept = farArray(n);
    double before = n * 0.5;
    try {
      synchronized (lock) {
        return farThrow(n, n) + " " + kept[0] + " " + Thread.holdsLock(lock);
      }
    } catch (IllegalStateException e) {
      if (n % 2 == 0)
        throw e;
      return e.getMessage() + " " + kept[0] + " " + before + " " + Thread.holdsLock(lock);
    }
  }

  static String unwinding(int n) {
    try {
      return exceptions(n, new Object());
    } catch (IllegalStateException e) {
      return "passed on " + e.getMessage();
    }
  }

  // More references are live at each allocation than LLVM may keep in registers.
  static int allocations(int n) {
    int[] a = {n}, b = {n + 1}, c = {n + 2}, d = {n + 3}, e = {n + 4}, f = {n + 5}, g = {n + 6}, h = {n + 7};
    int[] i = new int[n % 5 + 1], j = {n + 9}, k = {n + 10};
    Object[] all = {a, b, c, d, e, f, g, h, i, j, k, n, (long) n};
    Object[] previous = (Object[]) OLD[n % 32];
    OLD[n % 32] = all;
    return Arrays.deepHashCode(all) + Arrays.deepHashCode(previous);
  }

  static String types(Object value, Class<?> type) {
    String kind = value instanceof Shape shape ? "shape " + shape.area(1.5f)
        : value instanceof Number              ? "number"
        : value instanceof Object[][]          ? "table"
                                               : "other";
    return kind + " " + type.isInstance(value);
  }

  static String constants(int n) {
    switch (n & 7) {
      case 0: return "zero";
      case 1: return "one";
      case 2: return "two";
      case 3: return "three";
      case 4: return "four";
      case 5: return "five";
      case 6: return "six";
      default: return null;
    }
  }

  static String ordered(int n) {
    Object token = new Pair(null, n);
    int slot = 32 + n % 32;
    WeakReference<Object> weak = new WeakReference<>(token);
    Object previous = SLOTS.getAndSet(OLD, slot, token);
    shared += 0.5;
    return SLOTS.compareAndSet(OLD, slot, weak.get(), token) + " " + previous + " " + shared;
  }

  // In the last round it traps with a value of each kind, an object that was never made, and arrays in its frame.
  static String trap(int n, int[] limits) {
    Pair pair = new Pair(farArray(n), n / 8.0);
    Object[] objects = new Object[4];
    long[] numbers = new long[4];
    objects[n & 3] = farArray(-n);
    numbers[n & 3] = n * -0x1_0000_0003L;
    float fraction = -n / 3f;
    int negative = -n;
    farArray(0);
    if (limits[0] < n) {
      return ((int[]) pair.left)[0] + " " + pair.right + " " + ((int[]) objects[n & 3])[0] + " " + numbers[n & 3] + " "
          + fraction + " " + (long) negative;
    }
    return objects[n >> 2 & 3] == null ? "none" : "some";
  }

  static long farLoad(int n) {
    if (isLast)
      early = makeLate();
    return n * 3L;
  }

  static Early makeLate() {
    try {
      return (Early) Class.forName("LlvmMethods$Late").getDeclaredConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  // In the last round its code becomes invalid during the call.
  static long invalidated(int n) {
    int[] kept = farArray(n);
    float half = n / 2f;
    return early.bonus() + farLoad(n) + early.bonus() + kept[0] + (long) half;
  }

  static String entersLoop(Object lock, double start, long step) {
    Pair last = null;
    float count = 0;
    synchronized (lock) {
      for (int i = 0; i < 10 * ROUNDS; i++) {
        last = new Pair(last == null ? "first" : last.right, start += step + farArray(i)[0]);
        count += 0.5f;
      }
    }
    return last + " " + count + " " + Thread.holdsLock(lock);
  }

  static int overflows(int depth) {
    return overflows(depth + 1) + depth;
  }

  public static void main(String[] args) {
    System.out.println(entersLoop(new Object(), 0.25, -3));
    Object[] values = {new Square(3), new Line(2), 5L, new String[1][1], null, "text", (Shape) scale -> - scale};
    Class<?>[] types = {Shape.class, Comparable.class, Object[].class};
    int hash = 0;
    for (int n = 0; n <= ROUNDS; n++) {
      isLast = n == ROUNDS;
      Object[] results = {arguments(n), unwinding(n), allocations(n), types(values[n % 7], types[n % 3]), constants(n),
          ordered(n), trap(n, new int[] {ROUNDS - 1}), invalidated(n)};
      hash = 31 * hash + Arrays.hashCode(results);
      if (n > ROUNDS - 4)
        System.out.println(Arrays.toString(results));
    }
    System.out.println(hash);
    try {
      overflows(0);
    } catch (StackOverflowError e) {
      System.out.println("overflow");
    }
  }
}
