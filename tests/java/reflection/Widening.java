// Every pair of primitive types, as an argument and as an array element, and the limits of Array.newInstance.
// stress: 5003
import static support.Show.*;

import java.lang.reflect.Array;
import java.lang.reflect.Method;

public class Widening {
  static final Class<?>[] TYPES = {
      boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class};
  static final Object[] VALUES = {
      true, (byte) -2, '\ufffd', (short) -4, (1 << 24) + 1, (1L << 53) + 1, 7.1f, 8.1, "text", null};

  public static Object same(boolean value) {
    return value;
  }
  public static Object same(byte value) {
    return value;
  }
  public static Object same(char value) {
    return (int) value;
  }
  public static Object same(short value) {
    return value;
  }
  public static Object same(int value) {
    return value;
  }
  public static Object same(long value) {
    return value;
  }
  public static Object same(float value) {
    return value;
  }
  public static Object same(double value) {
    return value;
  }

  static Object printable(Object value) {
    return value instanceof Character letter ? (Object) (int) letter : value;
  }

  static String accessor(String verb, Class<?> type) {
    return verb + Character.toUpperCase(type.getName().charAt(0)) + type.getName().substring(1);
  }

  static void convert(int from, Class<?> to) throws Exception {
    Object value = VALUES[from];
    String label = printable(value) + " to " + to;
    Method same = Widening.class.getMethod("same", to);
    eval("argument " + label, () -> same.invoke(null, value));
    Object array = Array.newInstance(to, 2);
    exec("set " + label, () -> Array.set(array, 0, value));
    show("stored", printable(Array.get(array, 0)));
    if (from >= TYPES.length)
      return;
    Method setter = Array.class.getMethod(accessor("set", TYPES[from]), Object.class, int.class, TYPES[from]);
    eval("typed set " + label, () -> setter.invoke(null, array, 1, value));
    Method getter = Array.class.getMethod(accessor("get", TYPES[from]), Object.class, int.class);
    eval("typed get of " + to + " as " + TYPES[from], () -> printable(getter.invoke(null, array, 1)));
  }

  public static void main(String[] args) throws Exception {
    for (Class<?> to : TYPES) {
      for (int from = 0; from < VALUES.length; from++) convert(from, to);
    }
    Class<?> deepest = Array.newInstance(int.class, new int[255]).getClass();
    show("deepest", deepest.getName().length());
    eval("one deeper", () -> Array.newInstance(deepest, 1));
    eval("too many lengths", () -> Array.newInstance(String.class, new int[256]));
    eval("no lengths", () -> Array.newInstance(String.class));
    eval("negative behind zero", () -> Array.newInstance(String.class, 0, -1));
    eval("no type", () -> Array.newInstance(null, 1));
    eval("typed get of objects", () -> Array.getInt(new Integer[] {1}, 0));
    exec("null out of bounds", () -> Array.set(new int[0], 0, null));
  }
}
