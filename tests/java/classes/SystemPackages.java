// A class that an agent defines in the bootstrap loader adds no package, as it has no location.
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// modes: mixed
import java.util.Arrays;
import support.Assembly;

public class SystemPackages {
  public static void main(String[] args) {
    byte[] bytes = Assembly.type("injected/Hook", Assembly.OBJECT).bytes();
    Class<?> hook = jdk.internal.misc.Unsafe.getUnsafe().defineClass(null, bytes, 0, bytes.length, null, null);
    System.out.println(hook.getClassLoader());
    var names = Arrays.stream(Package.getPackages()).map(Package::getName).toList();
    System.out.println(names.contains("java.lang") + " " + names.contains("injected"));
  }
}
