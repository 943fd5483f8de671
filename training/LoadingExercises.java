import java.io.IOException;
import java.io.InputStream;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.*;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.function.Supplier;
import java.util.jar.*;

/** Jars, class loaders, resources and reflection. */
final class LoadingExercises {
  @Retention(RetentionPolicy.RUNTIME)
  @interface Label {
    String value();
  }

  @Label("bean")
  public static final class Bean {
    public Map<String, List<? extends Number>> values;

    @Label("method")
    public String describe(int number, String text) {
      return text + number;
    }
  }

  static void run(Path folder) throws Exception {
    Path jar = folder.resolve("exercises.jar");
    List<String> names = pack(Path.of(System.getProperty("java.class.path")), jar);
    try (JarFile file = new JarFile(jar.toFile())) {
      Exercises.use(file.getManifest().getMainAttributes().getValue("Manifest-Version"));
      for (JarEntry entry : Collections.list(file.entries())) Exercises.use(file.getEntry(entry.getName() + "x"));
    }
    try (JarInputStream input = new JarInputStream(Files.newInputStream(jar))) {
      while (input.getNextJarEntry() != null) Exercises.use(input.readAllBytes().length);
    }
    URL[] path = {folder.toUri().toURL(), jar.toUri().toURL()};
    try (URLClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
      for (String name : names) load(loader, name);
      ServiceLoader.load(Runnable.class, loader).forEach(Exercises::use);
    }
    for (int i = 0; i < 20; i++) invoke(i);
  }

  private static List<String> pack(Path classes, Path jar) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    List<String> names = new ArrayList<>();
    try (JarOutputStream output = new JarOutputStream(Files.newOutputStream(jar), manifest);
        DirectoryStream<Path> files = Files.newDirectoryStream(classes, "*.class")) {
      for (Path file : files) {
        names.add(file.getFileName().toString());
        output.putNextEntry(new JarEntry(file.getFileName().toString()));
        Files.copy(file, output);
      }
    }
    return names;
  }

  private static void load(ClassLoader loader, String file) throws IOException, ClassNotFoundException {
    Exercises.use(loader.getResource(file + ".absent"));
    try (InputStream input = loader.getResourceAsStream(file)) {
      Exercises.use(input.read());
    }
    Class<?> type = Class.forName(file.replace(".class", ""), false, loader);
    Exercises.use(
        type.getSimpleName() + type.getPackageName() + type.getInterfaces().length + type.getMethods().length);
    Exercises.use(type.getAnnotations().length + type.getDeclaredConstructors().length);
    for (Field field : type.getDeclaredFields()) Exercises.use(field.getGenericType());
    for (Method method : type.getDeclaredMethods()) {
      Exercises.use(method.getGenericParameterTypes().length + method.getAnnotations().length);
      Exercises.use(Modifier.isStatic(method.getModifiers()) | method.trySetAccessible());
    }
  }

  private static void invoke(int number) throws ReflectiveOperationException {
    Bean bean = Bean.class.getConstructor().newInstance();
    Bean.class.getField("values").set(bean, Map.of());
    Method method = Bean.class.getMethod("describe", int.class, String.class);
    Exercises.use(method.invoke(bean, number, method.getAnnotation(Label.class).value()));
    Object proxy = Proxy.newProxyInstance(
        Bean.class.getClassLoader(), new Class<?>[] {Supplier.class}, (self, called, arguments) -> called.getName());
    Exercises.use(((Supplier<?>) proxy).get());
  }
}
