// Arguments in registers and on the stack pass from interpreted code to compiled code and back, across collections.
// flags: -Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=exclude,CrossingTiers::interpreted*
// stress: 5003
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;

public class CrossingTiers {
  interface Mixer {
    default String mix(Object a, long b, float c, byte d, double e, Object f, char g, long h, Object i, int j, double k,
        double l, float m, double n, double o, float p, double q, Object r) {
      return interpreted(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r);
    }
  }

  static class Inheritor implements Mixer {}

  static String interpreted(Object a, long b, float c, byte d, double e, Object f, char g, long h, Object i, int j,
      double k, double l, float m, double n, double o, float p, double q, Object r) {
    if (r == null)
      throw new IllegalStateException("through the adapters " + a);
    return "" + a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r;
  }

  static Object fresh(String text) {
    return new StringBuilder(text);
  }

  static String interpretedCaller(Mixer mixer, Object last) {
    return mixer.mix(
        fresh("a"), -2, 3, (byte) -4, 5, fresh("f"), 'g', 1L << 40, fresh("i"), -10, 11, 12, 13, 14, 15, 16, 17, last);
  }

  static String throughHandle(MethodHandle handle, Inheritor mixer) throws Throwable {
    return (String) handle.invoke(mixer, fresh("a"), -2L, 3f, (byte) -4, 5.0, fresh("f"), 'g', 1L << 40, fresh("i"),
        -10, 11.0, 12.0, 13f, 14.0, 15.0, 16f, 17.0, fresh("r"));
  }

  // The loop goes back and forth between the tiers, and must not take more stack each time.
  static long loopThatKeepsFailing(int[] array) {
    long sum = 0;
    for (int i = 0; i < 3_000_000; i++) {
      try {
        sum += array[i % 6000];
      } catch (ArrayIndexOutOfBoundsException e) {
        sum += i;
      }
    }
    return sum;
  }

  public static void main(String[] args) throws Throwable {
    Inheritor mixer = new Inheritor();
    hot("direct", () -> interpretedCaller(mixer, fresh("r")));
    hot("throwing", () -> interpretedCaller(mixer, null));

    Method mix = Mixer.class.getDeclaredMethods()[0];
    MethodHandle byInterface = MethodHandles.lookup().unreflect(mix);
    MethodHandle byClass =
        MethodHandles.lookup().findVirtual(Inheritor.class, "mix", byInterface.type().dropParameterTypes(0, 1));
    hot("handle of the interface", () -> throughHandle(byInterface, mixer));
    hot("handle of the class", () -> throughHandle(byClass, mixer));
    kind("handle on null", () -> throughHandle(byClass, null));
    show("loop", loopThatKeepsFailing(new int[5999]));
  }
}
