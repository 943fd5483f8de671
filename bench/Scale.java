import java.io.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.jar.*;

/** Scale classes|threads|jars|method SIZE: a job of that size. `write-jars` makes the class path of `jars`. */
public class Scale extends ClassLoader {
  /**
   * A class whose `static int run(int)` has that many bytes of arithmetic and branches. Its version needs no frames.
   */
  static byte[] classFile(String name, int codeSize) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeLong(0xCAFEBABE_00000031L);
    out.writeShort(8);
    for (String text : List.of(name, "java/lang/Object", "run", "(I)I", "Code")) {
      out.writeByte(1);
      out.writeUTF(text);
    }
    out.write(new byte[] {7, 0, 1, 7, 0, 2});
    // Access, this, super, no interfaces or fields; one public static method with one attribute.
    for (int value : new int[] {0x21, 6, 7, 0, 0, 1, 9, 3, 4, 1, 5}) out.writeShort(value);
    // x *= 31; if (x >= 0) x += 7;
    byte[] step = {0x1a, 0x10, 31, 0x68, 0x59, 0x3b, (byte) 0x9b, 0, 6, (byte) 0x84, 0, 7};
    int steps = codeSize / step.length, length = steps * step.length + 2;
    for (int value : new int[] {length + 12, 2 << 16 | 1, length}) out.writeInt(value);
    for (int i = 0; i < steps; i++) out.write(step);
    out.write(new byte[] {0x1a, (byte) 0xac, 0, 0, 0, 0, 0, 0});
    return bytes.toByteArray();
  }

  Class<?> define(String name, int codeSize) throws IOException {
    byte[] bytes = classFile(name, codeSize);
    return defineClass(name, bytes, 0, bytes.length);
  }

  static long run(Class<?> type, int calls) throws Exception {
    var method = type.getMethod("run", int.class);
    long sum = 0;
    for (int i = 0; i < calls; i++) sum += (int) method.invoke(null, i + 1);
    return sum;
  }

  static long classes(int count) throws Exception {
    Scale loader = new Scale();
    long sum = 0;
    for (int i = 0; i < count; i++) sum += run(loader.define("C" + i, 24), 1);
    return sum;
  }

  /** All are alive at once, through a collection. */
  static long threads(int count) throws Exception {
    CountDownLatch end = new CountDownLatch(1);
    List<FutureTask<Integer>> tasks = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      tasks.add(new FutureTask<>(() -> end.await(1, TimeUnit.HOURS) ? 1 : 0));
      new Thread(tasks.get(i)).start();
    }
    System.gc();
    end.countDown();
    long sum = 0;
    for (var task : tasks) sum += task.get();
    return sum;
  }

  static long writeJars(int count) throws IOException {
    for (int i = 0; i < count; i++) {
      try (var jar = new JarOutputStream(new FileOutputStream(i + ".jar"))) {
        jar.putNextEntry(new JarEntry("C" + i + ".class"));
        jar.write(classFile("C" + i, 24));
      }
    }
    return count;
  }

  /** The library searches the jars in turn, so the number of classes stays the same. */
  static long jars(int count) throws Exception {
    long sum = 0;
    for (int i = 1; i <= 100; i++) sum += run(Class.forName("C" + (count * i / 100 - 1)), 1);
    return sum;
  }

  public static void main(String[] args) throws Exception {
    int size = Integer.parseInt(args[1]);
    long sum = switch (args[0]) {
      case "classes" -> classes(size);
      case "threads" -> threads(size);
      case "write-jars" -> writeJars(size);
      case "jars" -> jars(size);
      default -> run(new Scale().define("Large", size), 50_000);
    };
    System.out.println("checksum " + sum);
  }
}
