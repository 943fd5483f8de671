package facilities;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.function.IntSupplier;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;
import steady.Kernels.Sizes;

/** The size is the number of classes in one loader. */
final class Classes {
  private static final String SAMPLE = classFile("Sample00000");
  private static Instrumentation instrumentation;
  private static Class<?>[] retransformed;

  private static String classFile(String name) {
    try (InputStream in = Classes.class.getResourceAsStream(name + ".class")) {
      return new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  private static final class Copies extends ClassLoader {
    Class<?> define(int number) {
      String name = "Sample" + Integer.toString(100_000 + number).substring(1);
      byte[] bytes = SAMPLE.replace("Sample00000", name).getBytes(StandardCharsets.ISO_8859_1);
      return defineClass("facilities." + name, bytes, 0, bytes.length);
    }
  }

  private static Class<?>[] copies(int count) {
    Copies loader = new Copies();
    Class<?>[] copies = new Class<?>[count];
    for (int i = 0; i < count; i++) copies[i] = loader.define(i);
    return copies;
  }

  private static Object instanceOf(Class<?> type) throws ReflectiveOperationException {
    var constructor = type.getDeclaredConstructor();
    constructor.setAccessible(true);
    return constructor.newInstance();
  }

  public static final class Agent {
    public static void premain(String options, Instrumentation given) {
      instrumentation = given;
      given.addTransformer(new ClassFileTransformer() {}, true);
    }
  }

  @Sizes({5, 2000})
  public static int defineClass(int count) throws ClassNotFoundException {
    int length = 0;
    for (Class<?> type : copies(count))
      length += Class.forName(type.getName(), true, type.getClassLoader()).getName().length();
    return length;
  }

  @Sizes({5, 500})
  public static int linkLambdas(int count) throws ReflectiveOperationException {
    int sum = 0;
    for (Class<?> type : copies(count)) sum += ((IntSupplier) instanceOf(type)).getAsInt();
    return sum;
  }

  /** As a framework does: each member is looked up, and used a few times. */
  @Sizes({5, 500})
  public static int reflect(int count) throws ReflectiveOperationException {
    int sum = 0;
    for (Class<?> type : copies(count)) {
      Object instance = instanceOf(type);
      sum += type.getAnnotations().length + type.getGenericInterfaces().length;
      for (Field field : type.getDeclaredFields()) {
        field.setAccessible(true);
        field.set(instance, field.get(instance));
      }
      Method method = type.getDeclaredMethod("checksum", int.class);
      method.setAccessible(true);
      for (int i = 0; i < 20; i++) sum += (int) method.invoke(instance, i);
    }
    return sum;
  }

  @Sizes({5, 200})
  public static int makeProxies(int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
      Class<?>[] types = {IntSupplier.class};
      sum += ((IntSupplier) Proxy.newProxyInstance(new Copies(), types, (proxy, method, arguments) -> 1)).getAsInt();
    }
    return sum;
  }

  @Sizes({1, 200})
  public static int retransform(int count) throws Exception {
    if (retransformed == null)
      retransformed = copies(count);
    instrumentation.retransformClasses(retransformed);
    return retransformed.length;
  }
}

@Deprecated
final class Sample00000 implements IntSupplier, Comparable<String> {
  private String name = "sample";
  private long total;
  private int step = 3;

  int checksum(int seed) {
    for (int i = 0; i < name.length(); i++) seed = seed % 2 == 0 ? seed * 31 + name.charAt(i) : seed ^ step;
    total += seed;
    return seed;
  }

  @Override
  public int compareTo(String other) {
    try {
      return name.compareTo(other.strip());
    } catch (NullPointerException missing) {
      return 1;
    }
  }

  @Override
  public int getAsInt() {
    IntUnaryOperator plain = x -> x + 1, capturing = x -> x * step;
    Supplier<String> reference = name::strip;
    return plain.applyAsInt(capturing.applyAsInt((reference.get() + step).length()));
  }
}
