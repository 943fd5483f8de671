// Valid bytecode that javac never writes: stack shuffles, subroutines, wide forms, irreducible loops, narrowing.
// flags: -Xbatch --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// stress: 251
import static support.Assembly.*;
import static support.Show.*;

import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Assembly;
import support.Loader;

public class Unusual implements Opcodes {
  /** Version 49 needs no stack maps. The body is that of `static long f(int)`. */
  static void check(String label, int argument, Consumer<MethodVisitor> body) {
    Assembly type = new Assembly(V1_5, ACC_PUBLIC, "T", OBJECT).method(PUBLIC_STATIC, "f", "(I)J", 12, 400, body);
    for (String narrow : new String[] {"Z", "B", "C", "S"}) {
      type.field(ACC_STATIC, narrow, narrow).method(ACC_STATIC, "narrow", "(I)" + narrow, code -> {
        code.visitVarInsn(ILOAD, 0);
        code.visitInsn(IRETURN);
      });
    }
    Loader loader = load(type);
    hot(label, () -> loader.call("T", "f", argument));
  }

  /** Pushes 1, 2, ... with the types in `before`, and returns the digits on the stack after the instruction. */
  static void shuffle(String label, int opcode, String before, String after) {
    check(label + " " + before, 0, code -> {
      for (int i = 0; i < before.length(); i++) {
        code.visitIntInsn(BIPUSH, i + 1);
        if (before.charAt(i) == 'J')
          code.visitInsn(I2L);
      }
      ops(code, opcode, LCONST_0);
      code.visitVarInsn(LSTORE, 1);
      for (int i = after.length() - 1; i >= 0; i--) {
        if (after.charAt(i) == 'I')
          code.visitInsn(I2L);
        code.visitVarInsn(LLOAD, 1);
        code.visitLdcInsn(10L);
        ops(code, LMUL, LADD);
        code.visitVarInsn(LSTORE, 1);
      }
      code.visitVarInsn(LLOAD, 1);
      code.visitInsn(LRETURN);
    });
  }

  static void returnLocal(MethodVisitor code, int index) {
    code.visitVarInsn(ILOAD, index);
    ops(code, I2L, LRETURN);
  }

  static void subroutines(MethodVisitor code) {
    Label outer = new Label(), inner = new Label();
    code.visitJumpInsn(JSR, outer);
    code.visitJumpInsn(JSR, outer);
    returnLocal(code, 0);
    code.visitLabel(outer);
    code.visitVarInsn(ASTORE, 300);
    code.visitJumpInsn(JSR, inner);
    code.visitIincInsn(0, 1000);
    code.visitVarInsn(RET, 300);
    code.visitLabel(inner);
    code.visitVarInsn(ASTORE, 2);
    construct(code, OBJECT);
    code.visitInsn(POP);
    code.visitIincInsn(0, 1);
    code.visitVarInsn(RET, 2);
  }

  static void wideLocals(MethodVisitor code) {
    code.visitLdcInsn(1L << 40);
    code.visitVarInsn(LSTORE, 398);
    code.visitLdcInsn(2.5);
    code.visitVarInsn(DSTORE, 255);
    code.visitInsn(FCONST_2);
    code.visitVarInsn(FSTORE, 257);
    code.visitVarInsn(ILOAD, 0);
    code.visitVarInsn(ISTORE, 258);
    code.visitIincInsn(258, -30000);
    code.visitVarInsn(DLOAD, 255);
    code.visitVarInsn(FLOAD, 257);
    ops(code, F2D, DMUL, D2I, NOP);
    code.visitVarInsn(ILOAD, 258);
    ops(code, IADD, I2L);
    code.visitVarInsn(LLOAD, 398);
    ops(code, LADD, LRETURN);
  }

  static void irreducible(MethodVisitor code) {
    Label first = new Label(), second = new Label();
    code.visitInsn(ICONST_0);
    code.visitVarInsn(ILOAD, 0);
    ops(code, ICONST_1, IAND);
    code.visitJumpInsn(IFNE, second);
    code.visitLabel(first);
    ops(code, ICONST_3, IMUL);
    code.visitLabel(second);
    ops(code, ICONST_1, IADD);
    code.visitIincInsn(0, -1);
    code.visitVarInsn(ILOAD, 0);
    code.visitJumpInsn(IFGT, first);
    ops(code, I2L, LRETURN);
  }

  // The jump is too far for 16 bits, so the assembler writes goto_w.
  static void farJump(MethodVisitor code) {
    Label far = new Label();
    code.visitJumpInsn(GOTO, far);
    for (int i = 0; i < 33000; i++) code.visitInsn(NOP);
    code.visitLabel(far);
    returnLocal(code, 0);
  }

  static void fallsIntoHandler(MethodVisitor code) {
    Label start = new Label(), handler = new Label();
    code.visitTryCatchBlock(start, handler, handler, null);
    code.visitLabel(start);
    ops(code, ICONST_5, ICONST_1);
    code.visitVarInsn(ILOAD, 0);
    ops(code, IDIV, IADD);
    code.visitVarInsn(ISTORE, 0);
    code.visitInsn(ACONST_NULL);
    code.visitLabel(handler);
    code.visitInsn(POP);
    returnLocal(code, 0);
  }

  static void monitor(MethodVisitor code, String name, int opcode) {
    code.visitLdcInsn(name);
    code.visitInsn(opcode);
  }

  static void shuffles() {
    shuffle("pop2", POP2, "III", "I");
    shuffle("pop2", POP2, "IJ", "I");
    shuffle("swap", SWAP, "II", "II");
    shuffle("dup_x1", DUP_X1, "II", "III");
    shuffle("dup_x2", DUP_X2, "III", "IIII");
    shuffle("dup_x2", DUP_X2, "JI", "IJI");
    shuffle("dup2", DUP2, "II", "IIII");
    shuffle("dup2", DUP2, "J", "JJ");
    shuffle("dup2_x1", DUP2_X1, "III", "IIIII");
    shuffle("dup2_x1", DUP2_X1, "IJ", "JIJ");
    shuffle("dup2_x2", DUP2_X2, "IIII", "IIIIII");
    shuffle("dup2_x2", DUP2_X2, "IIJ", "JIIJ");
    shuffle("dup2_x2", DUP2_X2, "JII", "IIJII");
    shuffle("dup2_x2", DUP2_X2, "JJ", "JJJ");
  }

  static void narrowing() {
    for (String type : new String[] {"Z", "B", "C", "S"}) {
      check("return " + type, 0x1ff82, code -> {
        code.visitVarInsn(ILOAD, 0);
        code.visitMethodInsn(INVOKESTATIC, "T", "narrow", "(I)" + type, false);
        ops(code, I2L, LRETURN);
      });
      check("field " + type, 0x1ff82, code -> {
        code.visitVarInsn(ILOAD, 0);
        code.visitFieldInsn(PUTSTATIC, "T", type, type);
        code.visitFieldInsn(GETSTATIC, "T", type, type);
        ops(code, I2L, LRETURN);
      });
    }
    for (int element : new int[] {T_BOOLEAN, T_BYTE}) {
      check("bastore " + element, 0x183, code -> {
        code.visitInsn(ICONST_1);
        code.visitIntInsn(NEWARRAY, element);
        ops(code, ICONST_0, DUP2);
        code.visitVarInsn(ILOAD, 0);
        ops(code, BASTORE, BALOAD, I2L, LRETURN);
      });
    }
  }

  public static void main(String[] args) {
    shuffles();
    narrowing();
    check("subroutines", 5, Unusual::subroutines);
    check("wide", 5, Unusual::wideLocals);
    check("irreducible, even", 40, Unusual::irreducible);
    check("irreducible, odd", 41, Unusual::irreducible);
    check("goto_w", 7, Unusual::farJump);
    check("falls into handler", 1, Unusual::fallsIntoHandler);
    check("thrown into handler", 0, Unusual::fallsIntoHandler);
    check("comparison results", 0, code -> {
      code.visitLdcInsn(Float.NaN);
      ops(code, FCONST_1, FCMPL, ICONST_3, IMUL, DCONST_1);
      code.visitLdcInsn(Double.NaN);
      ops(code, DCMPG, IADD, ICONST_3, IMUL, LCONST_0, LCONST_1, LCMP, IADD, I2L, LRETURN);
    });
    check("interleaved monitors", 3, code -> {
      monitor(code, "a", MONITORENTER);
      monitor(code, "b", MONITORENTER);
      monitor(code, "a", MONITOREXIT);
      monitor(code, "b", MONITOREXIT);
      returnLocal(code, 0);
    });
    check("exit without entry", 3, code -> {
      monitor(code, "c", MONITOREXIT);
      returnLocal(code, 0);
    });
  }
}
