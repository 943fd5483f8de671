// A class name that no class file could hold is refused before the bytes are read.
// flags: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// until: 21
import jdk.internal.misc.Unsafe;

public class LongNames {
  public static void main(String[] args) {
    for (int length : new int[] {65535, 65536}) {
      try {
        Unsafe.getUnsafe().defineClass("z".repeat(length), new byte[20], 0, 20, null, null);
      } catch (LinkageError error) {
        System.out.println(error.toString().replaceAll("z+", "z"));
      }
    }
  }
}
