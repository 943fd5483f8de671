// Reflective calls convert, dispatch, check access and wrap exceptions alike before and after the JDK generates code.
// stress: 251
import static support.Show.*;

import java.lang.reflect.*;
import java.util.List;

public class Invocation {
  interface Greeter {
    default String greet() {
      return "default";
    }
  }

  abstract static class Base implements Greeter {
    public Base() {}

    String name() {
      return "base";
    }
  }

  static class Derived extends Base {
    final int number;

    Derived(int number) {
      this.number = 10 / number;
    }

    String name() {
      return "derived";
    }
  }

  static String all(boolean z, byte b, char c, short s, int i, long j, float f, double d, int[] array) {
    return List.of(z, b, c, s, i, j, f, d, array.length).toString();
  }

  static double widened(double value) {
    return value;
  }

  static void call(Method method, Object receiver, Object... arguments) {
    // The JDK calls through the VM 15 times, and then through a generated class whose messages differ.
    eval(method.getName(), () -> method.invoke(receiver, arguments));
  }

  public static void main(String[] args) throws Exception {
    Method all = Invocation.class.getDeclaredMethod("all", boolean.class, byte.class, char.class, short.class,
        int.class, long.class, float.class, double.class, int[].class);
    hot("all", () -> all.invoke(null, true, (byte) -1, 'c', (byte) -2, 'i', -3, 1L << 40, 0.1f, new int[2]));
    Method widened = Invocation.class.getDeclaredMethod("widened", double.class);
    for (Object value : new Object[] {(byte) -1, 'a', (short) 2, 3, Long.MAX_VALUE, 0.1f, true, "text", null})
      call(widened, null, value);
    call(widened, null);
    Method name = Base.class.getDeclaredMethod("name");
    call(name, "wrong receiver");
    kind("null receiver", () -> name.invoke(null));
    hot("virtual", () -> name.invoke(new Derived(1)));
    hot("interface", () -> Greeter.class.getMethod("greet").invoke(new Derived(1)));
    for (String result : List.of("byteValue", "shortValue", "longValue", "floatValue", "isNaN")) {
      call(Double.class.getMethod(result), -200.5);
    }
    call(String.class.getMethod("charAt", int.class), "\uffee", 0);
    call(Thread.class.getMethod("yield"), "ignored");
    call(Object.class.getDeclaredMethod("clone"), "text");
    Constructor<Derived> constructor = Derived.class.getDeclaredConstructor(int.class);
    hot("constructor", () -> constructor.newInstance(2).number);
    hot("failing constructor", () -> Derived.class.getDeclaredConstructor(int.class).newInstance(0));
    eval("abstract", () -> Base.class.getConstructor().newInstance());

    Field number = Derived.class.getDeclaredField("number");
    Derived derived = new Derived(1);
    exec("final field", () -> number.setInt(derived, 5));
    number.setAccessible(true);
    number.setShort(derived, (short) -5);
    show("field", number.getLong(derived) + " " + derived.number);
    Object matrix = Array.newInstance(long[].class, 2, 1);
    Array.set(Array.get(matrix, 1), 0, new long[2]);
    Array.setChar(((long[][][]) matrix)[1][0], 1, 'a');
    show("array", new Object[] {matrix, matrix.getClass(), Array.getLength(matrix), Array.getDouble(new int[] {7}, 0)});
  }
}
