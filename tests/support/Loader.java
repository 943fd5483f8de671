package support;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.Map;

/** Defines the classes that it was given itself, and leaves all others to its parent. */
public class Loader extends ClassLoader {
  private final Map<String, byte[]> classes = new HashMap<>();

  public Loader(String name, ClassLoader parent) {
    super(name, parent);
  }

  /** The class file of a class on the class path. */
  public static byte[] bytesOf(String name) {
    try (InputStream in = getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Loader add(String name, byte[] bytes) {
    classes.put(name, bytes);
    return this;
  }

  /** Makes this loader define its own versions of classes on the class path. */
  public Loader copy(String... names) {
    for (String name : names) add(name, bytesOf(name));
    return this;
  }

  public Class<?> define(String name, byte[] bytes) {
    return defineClass(name, bytes, 0, bytes.length);
  }

  public Class<?> loaded(String name) {
    return findLoadedClass(name);
  }

  /** Calls the class's only public static method of that name, and throws what it throws. */
  public Object call(String className, String methodName, Object... arguments) throws Throwable {
    for (Method method : loadClass(className).getDeclaredMethods()) {
      if (!method.getName().equals(methodName))
        continue;
      try {
        return method.invoke(null, arguments);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    }
    throw new NoSuchMethodException(methodName);
  }

  @Override
  protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    if (!classes.containsKey(name))
      return super.loadClass(name, resolve);
    Class<?> known = findLoadedClass(name);
    return known != null ? known : define(name, classes.get(name));
  }
}
