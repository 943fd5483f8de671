// Bytecode that javac would not write: a loop with two entries, a loop that keeps a value on the stack, and monitors
// that are released out of order, or not at all.
// flags: -Xbatch --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static jdk.internal.org.objectweb.asm.Opcodes.*;
import static support.Assembly.*;
import static support.Show.*;

import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import support.Assembly;
import support.Loader;

public class OddControlFlow {
  // Local 2 is written only before the loop, and differs between its entries.
  static void twoEntries(MethodVisitor code) {
    Label first = new Label(), second = new Label();
    ops(code, ICONST_0, ICONST_3);
    code.visitVarInsn(ISTORE, 2);
    code.visitVarInsn(ISTORE, 1);
    code.visitVarInsn(ILOAD, 0);
    ops(code, ICONST_1, IAND);
    code.visitJumpInsn(IFEQ, first);
    code.visitIincInsn(2, 4);
    code.visitJumpInsn(GOTO, second);
    code.visitLabel(first);
    code.visitVarInsn(ILOAD, 1);
    code.visitVarInsn(ILOAD, 2);
    ops(code, IADD);
    code.visitVarInsn(ISTORE, 1);
    code.visitLabel(second);
    code.visitIincInsn(0, -1);
    code.visitVarInsn(ILOAD, 0);
    code.visitJumpInsn(IFGT, first);
    code.visitVarInsn(ILOAD, 1);
    ops(code, IRETURN);
  }

  static void sumOnStack(MethodVisitor code) {
    Label top = new Label();
    ops(code, LCONST_1);
    code.visitLabel(top);
    code.visitVarInsn(ILOAD, 0);
    ops(code, I2L, LADD);
    code.visitIincInsn(0, -1);
    code.visitVarInsn(ILOAD, 0);
    code.visitJumpInsn(IFGT, top);
    ops(code, LRETURN);
  }

  // Enters the monitors of both arguments, then exits those of the given locals.
  static void lockBoth(MethodVisitor code, int... exits) {
    for (int local = 0; local < 2; local++) {
      code.visitVarInsn(ALOAD, local);
      ops(code, MONITORENTER);
    }
    for (int local : exits) {
      code.visitVarInsn(ALOAD, local);
      ops(code, MONITOREXIT);
    }
    ops(code, RETURN);
  }

  public static void main(String[] args) {
    String twoObjects = "(Ljava/lang/Object;Ljava/lang/Object;)V";
    Loader loader = load(new Assembly(V1_5, ACC_PUBLIC, "Odd", OBJECT)
            .method(PUBLIC_STATIC, "twoEntries", "(I)I", OddControlFlow::twoEntries)
            .method(PUBLIC_STATIC, "sumOnStack", "(I)J", OddControlFlow::sumOnStack)
            .method(PUBLIC_STATIC, "nested", twoObjects, code -> lockBoth(code, 1, 0))
            .method(PUBLIC_STATIC, "crossed", twoObjects, code -> lockBoth(code, 0, 1))
            .method(PUBLIC_STATIC, "kept", twoObjects, code -> lockBoth(code, 1)));
    for (String name : new String[] {"twoEntries", "sumOnStack"}) {
      eval(name, () -> loader.call("Odd", name, 50_001));
      for (int count = 10; count < 12; count++) {
        int argument = count;
        hot(name, () -> loader.call("Odd", name, argument));
      }
    }
    Object first = new Object(), second = new Object();
    for (String name : new String[] {"nested", "crossed", "kept"}) {
      for (Object other : new Object[] {first, second}) {
        for (int i = 0; i < HOT; i++) outcome(() -> loader.call("Odd", name, first, other));
        kind(name, () -> loader.call("Odd", name, first, other));
        show("held", Thread.holdsLock(first) || Thread.holdsLock(second));
      }
    }
  }
}
