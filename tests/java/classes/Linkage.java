// Classes that no longer fit each other give the specified LinkageError with HotSpot's message, each time.
// flags: -Xbatch --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// stress: 1009
import static support.Assembly.*;
import static support.Show.*;

import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Assembly;
import support.Loader;

public class Linkage implements Opcodes {
  static final String M = "()Ljava/lang/Object;";
  static final String REFERENCE = "Ljava/lang/Object;";

  static Assembly library() {
    return type("p/A", OBJECT)
        .answering(ACC_PUBLIC)
        .field(ACC_PUBLIC, "instance", REFERENCE)
        .field(PUBLIC_STATIC, "shared", REFERENCE)
        .field(PUBLIC_STATIC | ACC_FINAL, "constant", REFERENCE)
        .field(ACC_PRIVATE | ACC_STATIC, "secret", REFERENCE)
        .field(ACC_PROTECTED | ACC_STATIC, "guarded", REFERENCE)
        .declare(ACC_STATIC | ACC_NATIVE, "internal", M)
        .declare(PUBLIC_STATIC | ACC_NATIVE, "utility", M);
  }

  static Loader with(Assembly subject) {
    return load(subject, library(), anInterface("p/I").declare(ACC_PUBLIC | ACC_ABSTRACT, "m", M),
        new Assembly(V17, 0, "p/Hidden", OBJECT), new Assembly(V17, ACC_PUBLIC | ACC_FINAL, "p/Final", OBJECT),
        new Assembly(V17, ACC_PUBLIC | ACC_ABSTRACT, "p/Abstract", OBJECT).constructor(), type("p/Lazy", OBJECT, "p/I"),
        type("p/Strict", OBJECT).answering(ACC_PUBLIC | ACC_FINAL));
  }

  static void running(String label, Consumer<MethodVisitor> body) {
    Loader loader = with(type("Caller", OBJECT).running(body));
    eval(label, () -> loader.call("Caller", "run"));
    hot(label + ", later", () -> {
      try {
        return loader.call("Caller", "run");
      } catch (LinkageError e) {
        return e.getClass();
      }
    });
  }

  static void field(int opcode, String name) {
    running("field " + name, code -> {
      construct(code, "p/A");
      code.visitFieldInsn(opcode, "p/A", name, REFERENCE);
      code.visitInsn(ACONST_NULL);
    });
  }

  static void call(int opcode, String receiver, String owner, String name, boolean isInterface) {
    running("call " + owner + "." + name, code -> {
      construct(code, receiver);
      code.visitMethodInsn(opcode, owner, name, M, isInterface);
    });
  }

  static void loading(String label, Assembly subject) {
    eval(label, () -> Class.forName(subject.name, true, with(subject)));
  }

  public static void main(String[] args) {
    field(GETFIELD, "absent");
    field(GETFIELD, "shared");
    field(GETSTATIC, "instance");
    field(GETSTATIC, "secret");
    field(GETSTATIC, "guarded");
    field(PUTSTATIC, "constant");
    call(INVOKEVIRTUAL, "p/A", "p/A", "absent", false);
    call(INVOKEVIRTUAL, "p/A", "p/A", "utility", false);
    call(INVOKESTATIC, "p/A", "p/A", "m", false);
    call(INVOKESTATIC, "p/A", "p/A", "internal", false);
    call(INVOKESTATIC, "p/A", "p/A", "utility", false);
    call(INVOKEVIRTUAL, "p/A", "p/I", "m", false);
    call(INVOKEINTERFACE, "p/A", "p/A", "m", true);
    call(INVOKEINTERFACE, "p/A", "p/I", "m", true);
    call(INVOKEINTERFACE, "p/Lazy", "p/I", "m", true);
    running("parameters in the message", code -> {
      ops(code, ACONST_NULL, LCONST_0);
      code.visitMethodInsn(INVOKESTATIC, "p/A", "absent", "([[Ljava/util/List;J)[I", false);
    });
    for (String type : new String[] {"p/Missing", "p/Hidden", "p/Abstract", "p/I", "p/Final", "jdk/internal/misc/VM"}) {
      running("new " + type, code -> construct(code, type));
    }
    running("null needs no class", code -> {
      code.visitInsn(ACONST_NULL);
      code.visitTypeInsn(CHECKCAST, "p/Missing");
    });
    running("array of a hidden class", code -> {
      code.visitInsn(ICONST_1);
      code.visitTypeInsn(ANEWARRAY, "[Lp/Hidden;");
    });
    loading("final superclass", type("B", "p/Final"));
    loading("interface as superclass", type("B", "p/I"));
    loading("class as interface", type("B", OBJECT, "p/A"));
    loading("hidden superclass", type("B", "p/Hidden"));
    loading("final method", type("B", "p/Strict").answering(ACC_PUBLIC));

    Loader loader = load(type("Caller", OBJECT).running(code -> construct(code, "Tardy")));
    eval("failure", () -> loader.call("Caller", "run"));
    loader.add("Tardy", type("Tardy", OBJECT).bytes());
    eval("a failure is final", () -> loader.call("Caller", "run"));
  }
}
