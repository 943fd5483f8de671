package kernels;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.TreeMap;

/**
 * Times one kernel, or lists them all when it has no arguments.
 *
 * A kernel is a public static method of one of the classes below. It does about a millisecond of work and returns a
 * checksum, which must be the same in every round.
 */
public final class Main {
  private static final Class<?>[] GROUPS = {
      Numeric.class, Memory.class, Containers.class, Text.class, Calls.class, Platform.class};

  /** Runs at least one round, and returns the mean nanoseconds of a round, collections included. */
  private static long repeat(Method kernel, Object checksum, long millis) throws Exception {
    long start = System.nanoTime(), elapsed, rounds = 0;
    do {
      Object result = kernel.invoke(null);
      if (!result.equals(checksum))
        throw new AssertionError("the checksum went from " + checksum + " to " + result);
      rounds++;
      elapsed = System.nanoTime() - start;
    } while (elapsed < millis * 1_000_000);
    return elapsed / rounds;
  }

  public static void main(String[] args) throws Exception {
    Map<String, Method> kernels = new TreeMap<>();
    for (Class<?> group : GROUPS) {
      for (Method method : group.getDeclaredMethods()) {
        if (Modifier.isPublic(method.getModifiers()))
          kernels.put(method.getName(), method);
      }
    }
    if (args.length == 0) {
      System.out.println(String.join("\n", kernels.keySet()));
      return;
    }
    Method kernel = kernels.get(args[0]);
    long millis = Long.parseLong(args[1]);
    Object checksum = kernel.invoke(null);
    repeat(kernel, checksum, millis);
    System.out.println("checksum " + checksum + " " + repeat(kernel, checksum, millis));
  }
}
