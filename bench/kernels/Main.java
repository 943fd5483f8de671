package kernels;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.TreeMap;
import steady.Timer;

/**
 * Times one kernel, or lists them all when it has no arguments.
 *
 * A kernel is a public static method of one of the classes below. It does about a millisecond of work and returns a
 * checksum, which must be the same in every round.
 */
public final class Main {
  private static final Class<?>[] GROUPS = {
      Numeric.class, Memory.class, Containers.class, Text.class, Calls.class, Platform.class};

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
    Timer.report(() -> kernel.invoke(null), Long.parseLong(args[1]));
  }
}
