package kernels;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Random;

/** Ways of getting from one piece of code to another. */
final class Calls {
  private interface Operation {
    int apply(int value);
  }

  private abstract static class Step implements Operation {
    int cost() {
      return 1;
    }
  }

  private static final class Add extends Step {
    public int apply(int value) {
      return value + 7;
    }
  }

  private static final class Scale extends Step {
    public int apply(int value) {
      return value * 3;
    }

    int cost() {
      return 4;
    }
  }

  private static final class Mix extends Step {
    public int apply(int value) {
      return value ^ value >>> 5;
    }
  }

  private static final int[] PROGRAM = new Random(5).ints(1000, 0, 6).toArray();
  private static final Operation[] OPERATIONS = {
      new Add(), new Scale(), new Mix(), v -> - v, v -> v + 1, Integer::reverseBytes};
  private static final Method METHOD;
  private static final Field FIELD;
  private static final MethodHandle HANDLE;
  private int total;

  static {
    try {
      METHOD = Calls.class.getDeclaredMethod("add", int.class);
      FIELD = Calls.class.getDeclaredField("total");
      HANDLE =
          MethodHandles.lookup().unreflect(METHOD).asType(MethodType.methodType(long.class, Calls.class, int.class));
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  private int add(int amount) {
    return total += amount;
  }

  private static int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
  }

  private static int descend(int depth, int value) {
    if (depth > 0)
      return descend(depth - 1, value) + 1;
    if (value % 2 == 0)
      throw new IllegalArgumentException("even");
    return value;
  }

  public static long recursion() {
    return fibonacci(PROGRAM.length / 40);
  }

  public static long dispatch() {
    int value = 1;
    for (int round = 0; round < 100; round++) {
      for (int code : PROGRAM) {
        Operation operation = OPERATIONS[code];
        value = operation.apply(value) + (operation instanceof Step step ? step.cost() : 0);
      }
    }
    return value;
  }

  public static long switches() {
    long accumulator = 1, other = 2;
    for (int round = 0; round < 200; round++) {
      for (int code : PROGRAM) {
        switch (code) {
          case 0 -> accumulator += other;
          case 1 -> accumulator ^= accumulator >>> 7;
          case 2 -> other = accumulator - round;
          case 3 -> accumulator *= 5;
          case 4 -> other = other < 0 ? ~other : other + 1;
          default -> accumulator--;
        }
      }
    }
    return accumulator;
  }

  public static long exceptions() {
    long sum = 0;
    for (int code : PROGRAM) {
      try {
        sum += descend(code, code);
      } catch (IllegalArgumentException e) {
        sum += e.getMessage().length();
      }
    }
    return sum;
  }

  public static long reflection() throws ReflectiveOperationException {
    Calls target = new Calls();
    long sum = 0;
    for (int i = 0; i < 20_000; i++) sum += (Integer) METHOD.invoke(target, i & 255) + FIELD.getInt(target);
    return sum;
  }

  public static long methodHandles() throws Throwable {
    Calls target = new Calls();
    long sum = 0;
    for (int i = 0; i < 100_000; i++) sum += (long) HANDLE.invokeExact(target, PROGRAM[i % PROGRAM.length]);
    return sum;
  }
}
