import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;

/** Hands the tests their Instrumentation. */
public class Agent {
  public static Instrumentation instrumentation;

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
  }

  public static void agentmain(String options, Instrumentation given) {
    instrumentation = given;
    System.setProperty("agent.options", options);
  }

  public static ClassDefinition version(String folder, Class<?> type) throws Exception {
    return new ClassDefinition(type, Files.readAllBytes(Path.of(folder, type.getName() + ".class")));
  }

  /** Redefines the classes with their files in that folder, as one batch. */
  public static void swap(String folder, Class<?>... types) throws Exception {
    ClassDefinition[] batch = new ClassDefinition[types.length];
    for (int i = 0; i < types.length; i++) batch[i] = version(folder, types[i]);
    instrumentation.redefineClasses(batch);
  }

  /** A copy of the bytes in which one text stands for another of the same length. */
  public static byte[] replace(byte[] bytes, String old, String replacement) {
    var latin = java.nio.charset.StandardCharsets.ISO_8859_1;
    return new String(bytes, latin).replace(old, replacement).getBytes(latin);
  }
}
