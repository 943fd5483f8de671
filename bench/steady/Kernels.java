package steady;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;

/**
 * Times one kernel, or lists them all when it has no arguments.
 *
 * A kernel is a public static method. It returns a checksum, which must be the same in every round.
 */
public final class Kernels {
  /** The kernel takes a size, and is timed at each of these. */
  @Retention(RetentionPolicy.RUNTIME)
  public @interface Sizes {
    int[] value();
  }

  public static void run(String[] args, Class<?>... holders) throws Exception {
    Map<String, Callable<Object>> kernels = new TreeMap<>();
    for (Class<?> holder : holders) {
      for (Method method : holder.getDeclaredMethods()) {
        if (!Modifier.isPublic(method.getModifiers()))
          continue;
        method.setAccessible(true);
        if (method.getParameterCount() == 0) {
          kernels.put(method.getName(), () -> method.invoke(null));
          continue;
        }
        for (int size : method.getAnnotation(Sizes.class).value())
          kernels.put(method.getName() + "-" + size, () -> method.invoke(null, size));
      }
    }
    if (args.length == 0)
      System.out.println(String.join("\n", kernels.keySet()));
    else
      Timer.report(kernels.get(args[0]), Long.parseLong(args[1]));
  }
}
