import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import org.objectweb.asm.*;
import org.objectweb.asm.commons.AdviceAdapter;

/** -javaagent:timer.jar=PREFIX times the methods of the classes whose names start so, and reports at exit. */
public class Timer {
  static final Map<String, LongSummaryStatistics> TIMES = new TreeMap<>();

  public static void premain(String prefix, Instrumentation instrumentation) {
    instrumentation.addTransformer(new ClassFileTransformer() {
      @Override
      public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        return name != null && name.startsWith(prefix) ? rewrite(name, bytes) : null;
      }
    });
    Runtime.getRuntime().addShutdownHook(new Thread(Timer::report));
  }

  static byte[] rewrite(String className, byte[] bytes) {
    var writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    new ClassReader(bytes).accept(new ClassVisitor(Opcodes.ASM9, writer) {
      @Override
      public MethodVisitor visitMethod(int access, String name, String type, String signature, String[] thrown) {
        return new AdviceAdapter(api, super.visitMethod(access, name, type, signature, thrown), access, name, type) {
          int start;

          // long start = System.nanoTime();
          @Override
          protected void onMethodEnter() {
            visitMethodInsn(INVOKESTATIC, "java/lang/System", "nanoTime", "()J", false);
            storeLocal(start = newLocal(Type.LONG_TYPE));
          }

          // Timer.record("Kitchen.boil", start);
          @Override
          protected void onMethodExit(int instruction) {
            push(className + "." + name);
            loadLocal(start);
            visitMethodInsn(INVOKESTATIC, "Timer", "record", "(Ljava/lang/String;J)V", false);
          }
        };
      }
    }, ClassReader.EXPAND_FRAMES);
    return writer.toByteArray();
  }

  public static synchronized void record(String method, long start) {
    TIMES.computeIfAbsent(method, key -> new LongSummaryStatistics()).accept(System.nanoTime() - start);
  }

  static synchronized void report() {
    TIMES.forEach(
        (method, nanos)
            -> System.out.println(method + ": " + nanos.getCount() + " calls, " + nanos.getSum() / 1_000_000 + " ms"));
  }
}
