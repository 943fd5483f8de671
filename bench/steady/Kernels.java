package steady;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.TreeMap;

/**
 * Times one kernel, or lists them all when it has no arguments.
 *
 * A kernel is a public static method. It returns a checksum, which must be the same in every round.
 */
public final class Kernels {
  public static void run(String[] args, Class<?>... holders) throws Exception {
    Map<String, Method> kernels = new TreeMap<>();
    for (Class<?> holder : holders) {
      for (Method method : holder.getDeclaredMethods()) {
        if (Modifier.isPublic(method.getModifiers()))
          kernels.put(method.getName(), method);
      }
    }
    if (args.length == 0) {
      System.out.println(String.join("\n", kernels.keySet()));
      return;
    }
    Method kernel = kernels.get(args[0]);
    kernel.setAccessible(true);
    Timer.report(() -> kernel.invoke(null), Long.parseLong(args[1]));
  }
}
