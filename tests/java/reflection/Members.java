// What reflection says about classes and members, fields in declaration order and own methods before inherited ones.
// javac: -parameters
import static support.Show.*;

import java.lang.reflect.*;
import java.util.*;
import java.util.stream.Stream;

public class Members<K extends Comparable<K> & Cloneable, V> extends AbstractList<Map<K, ? super V[]>> {
  public byte zebra;
  static final String MIDDLE = "constant";
  protected transient volatile long apple;
  private List<? extends K>[] mango;
  public static Object banana;

  private static final class Nested {}

  protected class Inner {
    Inner(int number, String... rest) throws Exception {}
  }

  interface Named {
    static void notInherited() {}

    default void inherited() {}
  }

  enum Level implements Named {
    LOW,
    HIGH {};
  }

  public Map<K, ? super V[]> get(int index) {
    return null;
  }

  public synchronized int size() {
    return 0;
  }

  private static native <T extends Throwable> void generic(T value, int[]... rest) throws T, Error;

  static void describe(Class<?> type) {
    show(type.getName(),
        Arrays.asList(type.getSimpleName(), type.getCanonicalName(), type.getModifiers(), type.getSuperclass(),
            List.of(type.getInterfaces()), type.getComponentType(), type.getDeclaringClass(), type.getEnclosingClass(),
            type.getEnclosingMethod(), type.isInterface(), type.isPrimitive(), type.isEnum(), type.isAnonymousClass(),
            type.isLocalClass(), Object.class.isAssignableFrom(type), type.getDeclaredConstructors().length));
  }

  public static void main(String[] args) throws Exception {
    class Local {}
    for (Class<?> type : List.of(Members.class, Nested.class, Nested[][].class, Members.Inner.class, Named.class,
             Level.class, Level.HIGH.getClass(), Local.class, new Object() {}.getClass(), int.class, void.class,
             long[].class, Object.class)) {
      describe(type);
    }
    show("signature", Members.class.toGenericString() + " " + Members.class.getGenericSuperclass());
    for (Field field : Members.class.getDeclaredFields()) show("field", field.toGenericString());
    show("public fields", Members.class.getFields());
    Stream.of(Members.class.getDeclaredMethods())
        .map(method -> method.toGenericString() + " " + method.isBridge() + method.isVarArgs())
        .sorted()
        .forEach(System.out::println);
    show("member classes", Members.class.getDeclaredClasses());
    show("declarers in order",
        Stream.of(Members.class.getMethods())
            .map(Method::getDeclaringClass)
            .filter(type -> !type.isInterface())
            .distinct()
            .toList());
    show("inherited", Level.class.getMethod("inherited"));
    eval("not inherited", () -> Level.class.getMethod("notInherited"));
    show("parameters", Members.Inner.class.getDeclaredConstructors()[0].getParameters());
    show("library fields",
        Stream.of(String.class, Thread.class, Class.class, Throwable.class)
            .map(type -> type.getDeclaredFields().length)
            .toList());
  }
}
