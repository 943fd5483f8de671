// Bootstrap methods of dynamic constants and call sites: their arguments, running once, and failing for good.
// flags: -Xbatch --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// stress: 503
import static support.Assembly.*;
import static support.Show.*;

import java.lang.invoke.*;
import java.util.Arrays;
import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ConstantDynamic;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import jdk.internal.org.objectweb.asm.Type;
import support.Loader;

public class DynamicConstants implements Opcodes {
  static final String REFERENCE = "Ljava/lang/Object;";
  static final Handle BOOTSTRAP = new Handle(H_INVOKESTATIC, "DynamicConstants", "bootstrap",
      "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)" + REFERENCE,
      false);

  public static Object bootstrap(MethodHandles.Lookup lookup, String name, Object type, Object... arguments) {
    System.out.println("  bootstrap " + lookup + " " + name + " " + type + " " + Arrays.toString(arguments));
    return switch (name) {
      case "nothing" -> null;
      case "exception" -> throw new IllegalStateException("refused");
      case "error" -> throw new NoSuchFieldError("not wrapped");
      case "site" -> new ConstantCallSite(MethodHandles.constant(Object.class, "linked"));
      default -> arguments[0];
    };
  }

  static ConstantDynamic constant(String name, String descriptor, Object... arguments) {
    return new ConstantDynamic(name, descriptor, BOOTSTRAP, arguments);
  }

  static void running(String label, Consumer<MethodVisitor> body) {
    Loader loader = load(type("T", OBJECT).running(body));
    hot(label, () -> {
      try {
        return loader.call("T", "run");
      } catch (LinkageError e) {
        return e.getClass();
      }
    });
  }

  static void loading(String label, Object constant) {
    running(label, code -> {
      code.visitLdcInsn(constant);
      if (constant instanceof ConstantDynamic dynamic && dynamic.getDescriptor().length() == 1) {
        code.visitMethodInsn(
            INVOKESTATIC, "java/lang/String", "valueOf", "(" + dynamic.getDescriptor() + ")Ljava/lang/String;", false);
      }
    });
  }

  public static void main(String[] args) {
    Handle field = new Handle(H_GETSTATIC, "java/lang/System", "out", "Ljava/io/PrintStream;", false);
    loading("method type", Type.getMethodType("(I[J)V"));
    loading("method handle", field);
    loading("missing member", new Handle(H_INVOKEVIRTUAL, OBJECT, "absent", "()V", false));
    loading("missing type", Type.getMethodType("(LMissing;)V"));
    loading("arguments",
        constant("first", REFERENCE, "text", 1, 2L, 3f, 4.0, Type.getType("[I"), field, constant("inner", "J", 5L)));
    loading("long", constant("first", "J", Long.MIN_VALUE));
    loading("double", constant("first", "D", -0.0));
    loading("float", constant("first", "F", 1.5f));
    loading("int", constant("first", "I", -7));
    loading("wrong type", constant("first", "Ljava/lang/String;", 1));
    for (String name : new String[] {"nothing", "exception", "error"}) loading(name, constant(name, REFERENCE));
    for (String name : new String[] {"site", "nothing", "exception"}) {
      running("two instructions, " + name, code -> {
        code.visitInvokeDynamicInsn(name, "()" + REFERENCE, BOOTSTRAP, 1);
        code.visitInvokeDynamicInsn(name, "()" + REFERENCE, BOOTSTRAP, 1);
      });
    }
  }
}
