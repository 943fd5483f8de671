// Objects, frames and methods that are too large for the interpreter's short operands and small-frame checks.
// flags: -Xbatch --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// stress: 5003
import static support.Assembly.*;
import static support.Show.*;

import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Assembly;
import support.Loader;

public class LargeShapes implements Opcodes {
  static final int MOST = 65535;

  static void storeAndLoad(MethodVisitor code, String name, String descriptor, Object value) {
    code.visitVarInsn(ALOAD, 0);
    code.visitLdcInsn(value);
    code.visitFieldInsn(PUTFIELD, "Far", name, descriptor);
    code.visitVarInsn(ALOAD, 0);
    code.visitFieldInsn(GETFIELD, "Far", name, descriptor);
  }

  static void farFields() throws Throwable {
    Assembly padding = type("Padding", OBJECT);
    for (int i = 0; i < 9000; i++) padding.field(0, "p" + i, "J");
    Assembly far = type("Far", "Padding").field(0, "j", "J").field(0, "b", "B").field(0, "o", "Ljava/lang/String;");
    far.method(PUBLIC_STATIC, "use", "(LFar;)J", code -> {
      storeAndLoad(code, "j", "J", 1L << 40);
      storeAndLoad(code, "b", "B", 0x1f0);
      ops(code, I2L, LADD);
      storeAndLoad(code, "o", "Ljava/lang/String;", "seven..");
      code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/String", "length", "()I", false);
      ops(code, I2L, LADD, LRETURN);
    });
    Loader loader = load(padding, far);
    Object object = loader.loadClass("Far").getConstructor().newInstance();
    hot("far fields", () -> loader.call("Far", "use", object));
    hot("far fields of null", () -> loader.call("Far", "use", (Object) null));
  }

  static void largeFrames() {
    Assembly type = new Assembly(V1_5, ACC_PUBLIC, "T", OBJECT);
    type.method(PUBLIC_STATIC, "last", "(Ljava/lang/Object;)Ljava/lang/Object;", 2, MOST, code -> {
      code.visitVarInsn(ALOAD, 0);
      code.visitVarInsn(ASTORE, MOST - 1);
      code.visitMethodInsn(INVOKESTATIC, "java/lang/System", "gc", "()V", false);
      code.visitVarInsn(ALOAD, MOST - 1);
      code.visitInsn(ARETURN);
    });
    type.method(PUBLIC_STATIC, "locals", "()V", 1, 30000, code -> {
      code.visitMethodInsn(INVOKESTATIC, "T", "locals", "()V", false);
      code.visitInsn(RETURN);
    });
    type.method(PUBLIC_STATIC, "operands", "()V", 30000, 0, code -> {
      for (int i = 0; i < 15000; i++) code.visitInsn(LCONST_0);
      code.visitMethodInsn(INVOKESTATIC, "T", "operands", "()V", false);
      code.visitInsn(RETURN);
    });
    Loader loader = load(type);
    eval("the last local", () -> loader.call("T", "last", new StringBuilder("moved")));
    kind("recursion with many locals", () -> loader.call("T", "locals"));
    kind("recursion with many operands", () -> loader.call("T", "operands"));
  }

  // Each call grows in the interpreter's own code, so the branches span more there than 16 bits could say.
  static void longLoop() {
    Assembly type = new Assembly(V1_5, ACC_PUBLIC, "T", OBJECT).method(PUBLIC_STATIC, "f", "(I)I", code -> {
      Label head = new Label(), end = new Label();
      code.visitLabel(head);
      code.visitVarInsn(ILOAD, 0);
      code.visitJumpInsn(IFLE, end);
      code.visitVarInsn(ILOAD, 0);
      for (int i = 0; i < 10000; i++) code.visitMethodInsn(INVOKESTATIC, "java/lang/Math", "abs", "(I)I", false);
      ops(code, ICONST_2, ISUB);
      code.visitVarInsn(ISTORE, 0);
      code.visitJumpInsn(GOTO, head);
      code.visitLabel(end);
      code.visitVarInsn(ILOAD, 0);
      code.visitInsn(IRETURN);
    });
    eval("a long loop", () -> load(type).call("T", "f", 5));
  }

  public static void main(String[] args) throws Throwable {
    farFields();
    largeFrames();
    longLoop();
  }
}
