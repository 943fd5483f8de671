// Ill-typed code is refused by both verifiers, and a class of version 50 falls back to type inference.
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static support.Assembly.*;
import static support.Show.*;

import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Assembly;

public class Verification implements Opcodes {
  static int version;

  static void method(String label, int access, String name, Consumer<MethodVisitor> body) {
    Assembly type = new Assembly(version, ACC_PUBLIC, "T", OBJECT).field(0, "number", "I");
    type.method(access, name, "(ILjava/lang/String;)V", 3, 4, body);
    kind(version + " " + label, () -> Class.forName("T", true, load(type)));
  }

  /** The body starts with an int in local 0 and a String in local 1. */
  static void body(String label, Consumer<MethodVisitor> body) {
    method(label, ACC_STATIC, "f", body.andThen(code -> code.visitInsn(RETURN)));
  }

  static void sequence(String label, int... opcodes) {
    body(label, code -> ops(code, opcodes));
  }

  static void onString(String label, Consumer<MethodVisitor> use) {
    body(label, code -> {
      code.visitVarInsn(ALOAD, 1);
      use.accept(code);
    });
  }

  static void branch(String label, Object[] locals, int... skipped) {
    body(label, code -> {
      Label join = new Label();
      code.visitVarInsn(ILOAD, 0);
      code.visitJumpInsn(IFEQ, join);
      ops(code, skipped);
      code.visitLabel(join);
      if (locals != null && version >= V1_6)
        code.visitFrame(F_FULL, locals.length, locals, 0, null);
    });
  }

  static void operands() {
    sequence("valid", ICONST_0, I2L, POP2);
    sequence("underflow", POP);
    sequence("overflow", LCONST_0, LCONST_0);
    sequence("float as int", FCONST_0, ICONST_0, IADD);
    sequence("half a long", LCONST_0, POP);
    sequence("swapped long", LCONST_0, ICONST_0, SWAP);
    sequence("int as reference", ICONST_0, ARRAYLENGTH);
    sequence("wrong return", ICONST_0, IRETURN);
    body("int local as reference", code -> code.visitVarInsn(ALOAD, 0));
    body("unset local", code -> code.visitVarInsn(ILOAD, 2));
    body("local out of range", code -> code.visitIincInsn(4, 1));
    onString("throwing a String", code -> code.visitInsn(ATHROW));
    onString("String as array", code -> ops(code, ICONST_0, AALOAD));
    onString("field of another class", code -> code.visitFieldInsn(GETFIELD, "T", "number", "I"));
    onString(
        "wrong receiver", code -> code.visitMethodInsn(INVOKEVIRTUAL, "java/lang/Number", "intValue", "()I", false));
    onString("any interface will do",
        code -> code.visitMethodInsn(INVOKEINTERFACE, "java/lang/Runnable", "run", "()V", true));
    onString("protected", code -> code.visitMethodInsn(INVOKEVIRTUAL, OBJECT, "finalize", "()V", false));
    onString("initialized twice", code -> code.visitMethodInsn(INVOKESPECIAL, OBJECT, "<init>", "()V", false));
    onString("missing class", code -> code.visitMethodInsn(INVOKESTATIC, "T", "g", "(LMissing;)V", false));
    body("wrong array", code -> {
      code.visitInsn(ICONST_1);
      code.visitIntInsn(NEWARRAY, T_INT);
      ops(code, ICONST_0, LALOAD);
    });
    body("uninitialized object", code -> {
      code.visitTypeInsn(NEW, OBJECT);
      code.visitMethodInsn(INVOKEVIRTUAL, OBJECT, "hashCode", "()I", false);
    });
  }

  static void controlFlow() {
    method("falls off the end", ACC_STATIC, "f", code -> code.visitInsn(NOP));
    method("constructor without super", 0, "<init>", code -> code.visitInsn(RETURN));
    branch("right frame", new Object[] {INTEGER}, NOP);
    branch("no frame", null, NOP);
    branch("lying frame", new Object[] {FLOAT}, NOP);
    branch("uneven stacks", new Object[0], ICONST_0);
    body("subroutine", code -> {
      Label routine = new Label();
      code.visitJumpInsn(JSR, routine);
      code.visitInsn(RETURN);
      code.visitLabel(routine);
      code.visitVarInsn(ASTORE, 2);
      code.visitVarInsn(RET, 2);
    });
  }

  public static void main(String[] args) {
    for (int each : new int[] {V1_5, V1_6, V1_7, V17}) {
      version = each;
      operands();
      controlFlow();
    }
  }
}
