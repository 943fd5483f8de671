import java.io.File;
import java.lang.reflect.*;
import java.util.*;
import java.util.jar.*;

/**
 * Mutants JAR FIRST END [run]: changes a few bytes of the jar's classes, by seed, and prints whether each links. With
 * `run` it also calls the methods of those that do. If one does not return, the program ends early.
 */
public class Mutants extends ClassLoader {
  record Original(String name, byte[] bytes) {}

  static List<Original> read(String path) throws Exception {
    List<Original> originals = new ArrayList<>();
    try (JarFile jar = new JarFile(new File(path))) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        String name = entry.getName();
        if (!name.matches(".*/(base|collect|math|primitives)/[^/]*\\.class") || entry.getSize() > 12000)
          continue;
        originals.add(
            new Original(name.replace('/', '.').replace(".class", ""), jar.getInputStream(entry).readAllBytes()));
      }
    }
    return originals;
  }

  /** Most changes fall after the constant pool, and are small, so that many pass the format checks. */
  static byte[] mutate(byte[] original, Random random) {
    byte[] bytes = original.clone();
    // These use the older verifier, or may fall back to it. Whether they do would depend on which fault is met first.
    boolean isOld = random.nextInt(8) == 0;
    if (isOld)
      bytes[7] = (byte) (49 + random.nextInt(2));
    for (int count = isOld ? 1 : 1 + random.nextInt(2); count > 0; count--) {
      int at = bytes.length - 1 - random.nextInt(random.nextInt(8) == 0 ? bytes.length - 8 : bytes.length * 2 / 5);
      bytes[at] = (byte) switch (random.nextInt(4)) {
        case 0 -> random.nextInt(202);
        case 1 -> bytes[at] ^ 1 << random.nextInt(8);
        case 2 -> bytes[at] + random.nextInt(5) - 2;
        default -> bytes[at - 1 - random.nextInt(7)];
      };
    }
    return bytes;
  }

  static Object sample(Class<?> type) {
    if (type == int.class)
      return 3;
    if (type.isPrimitive())
      return Array.get(Array.newInstance(type, 1), 0);
    if (type.isArray())
      return Array.newInstance(type.getComponentType(), 2);
    for (Object candidate : new Object[] {"text", new ArrayList<>(List.of(1, 2)), new TreeMap<>(Map.of(1, 2))}) {
      if (type.isInstance(candidate))
        return candidate;
    }
    return null;
  }

  static void exercise(Class<?> type) {
    List<Executable> members = new ArrayList<>(List.of(type.getDeclaredConstructors()));
    members.addAll(List.of(type.getDeclaredMethods()));
    Object receiver = null;
    for (Executable member : members) {
      try {
        member.setAccessible(true);
        Object[] arguments = Arrays.stream(member.getParameterTypes()).map(Mutants::sample).toArray();
        if (member instanceof Method method)
          method.invoke(receiver, arguments);
        if (member instanceof Constructor<?> constructor)
          receiver = constructor.newInstance(arguments);
      } catch (Throwable thrown) {
        // Any exception is a safe outcome.
      }
    }
  }

  public static void main(String[] args) throws Exception {
    List<Original> originals = read(args[0]);
    for (int seed = Integer.parseInt(args[1]); seed < Integer.parseInt(args[2]); seed++) {
      Random random = new Random(new SplittableRandom(seed).nextLong());
      Original original = originals.get(random.nextInt(originals.size()));
      byte[] bytes = mutate(original.bytes, random);
      Class<?> type;
      try {
        type = new Mutants().defineClass(original.name, bytes, 0, bytes.length);
        // This links the class.
        type.getDeclaredFields();
      } catch (LinkageError | SecurityException refusal) {
        System.out.println(seed + " refused " + original.name + " " + refusal.toString().lines().findFirst().get());
        continue;
      }
      System.out.println(seed + " linked " + original.name);
      if (args.length == 3)
        continue;
      Thread runner = new Thread(() -> exercise(type));
      runner.setUncaughtExceptionHandler((thread, unresolvedSignature) -> {});
      runner.start();
      runner.join(2000);
      if (runner.isAlive())
        System.exit(0);
    }
  }
}
