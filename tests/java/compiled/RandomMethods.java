// Generates classes of random bytecode and runs each method often enough to be compiled, trap and be compiled again.
// The methods keep more values alive than there are registers, across loops, handlers, locks, calls and allocations.
// For a longer search, pass the first seed and the number of classes, and compare with another VM or mode.
// flags: -Xbatch --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// modes: compiled mixed stress
// stress: 4001
import static jdk.internal.org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.Label;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Type;

public class RandomMethods {
  interface Scored {
    int score(int bonus);
  }

  static class Cell implements Scored {
    int fieldI;
    volatile long fieldJ;
    float fieldF;
    double fieldD;
    Cell fieldL;
    byte[] arrayB;
    char[] arrayC;
    short[] arrayS;
    int[] arrayI;
    long[] arrayJ;
    float[] arrayF;
    double[] arrayD;
    Cell[] arrayL;

    // Made late, so that a cell without them is cheap to inline and need not escape.
    Cell withArrays() {
      if (arrayB != null)
        return this;
      arrayB = new byte[8];
      arrayC = new char[8];
      arrayS = new short[8];
      arrayI = new int[8];
      arrayJ = new long[8];
      arrayF = new float[8];
      arrayD = new double[8];
      arrayL = this instanceof Narrow ? new Twice[8] : new Cell[8];
      return this;
    }

    public int score(int bonus) {
      return fieldI + bonus;
    }
  }

  static class Twice extends Cell implements Runnable {
    public synchronized int score(int bonus) {
      return new int[] {fieldI, 1, 2, 3, 4, 5, 6, 7}[bonus & 15];
    }

    public void run() {}
  }

  static final class Narrow extends Twice {}

  static int fuel;
  static long checksum;

  static Cell orNew(Cell cell) {
    return cell != null ? cell : new Twice();
  }

  static void note(int value) {
    checksum = checksum * 31 + value;
  }

  static void note(long value) {
    checksum = checksum * 33 + value;
  }

  static void note(float value) {
    note(Float.floatToIntBits(value));
  }

  static void note(double value) {
    note(Double.doubleToLongBits(value));
  }

  static void note(Cell cell) {
    note(cell == null ? -1 : cell.fieldI + cell.fieldJ);
  }

  static final String HOST = "RandomMethods";
  static final String CELL = Type.getInternalName(Cell.class);
  static final Type INT = Type.INT_TYPE;
  static final Type LONG = Type.LONG_TYPE;
  static final Type FLOAT = Type.FLOAT_TYPE;
  static final Type DOUBLE = Type.DOUBLE_TYPE;
  static final Type REFERENCE = Type.getType(Cell.class);
  static final List<Type> NUMBERS = List.of(INT, LONG, FLOAT, DOUBLE);
  static final List<Type> TYPES = List.of(INT, LONG, FLOAT, DOUBLE, REFERENCE, INT, REFERENCE);
  static final long[] EDGES = {
      0, 1, -1, 2, 3, 7, 9, 10, 31, 32, 64, 255, 65535, -128, 1000003, 0xffffffffL, Integer.MIN_VALUE, Long.MIN_VALUE};

  record Local(Type type, int slot) {}

  static class Generator {
    final Random random;
    final String owner;
    final List<Type> signatures = new ArrayList<>();
    final List<Local> locals = new ArrayList<>();
    MethodVisitor code;
    Type signature;
    int nextSlot;
    int heldLocks;

    Generator(int seed) {
      random = new Random(seed);
      owner = "Generated" + seed;
    }

    int below(int bound) {
      return random.nextInt(bound);
    }

    <T> T oneOf(List<T> choices) {
      return choices.get(below(choices.size()));
    }

    byte[] generate() {
      ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES) {
        protected String getCommonSuperClass(String left, String right) {
          return left.startsWith(HOST) && right.startsWith(HOST) ? CELL : "java/lang/Object";
        }
      };
      writer.visit(V17, ACC_PUBLIC, owner, null, "java/lang/Object", null);
      for (int i = 0; i < 10; i++) method(writer, i < 4);
      return writer.toByteArray();
    }

    Local addLocal(Type type) {
      Local local = new Local(type, nextSlot);
      nextSlot += type.getSize();
      locals.add(local);
      return local;
    }

    void method(ClassWriter writer, boolean isSmall) {
      locals.clear();
      nextSlot = 0;
      Type[] parameters = new Type[1 + below(isSmall ? 4 : 24)];
      for (int i = 0; i < parameters.length; i++) parameters[i] = addLocal(oneOf(TYPES)).type;
      signature = Type.getMethodType(oneOf(TYPES), parameters);
      int access = ACC_PUBLIC | ACC_STATIC | (below(6) == 0 ? ACC_SYNCHRONIZED : 0);
      code = writer.visitMethod(access, "m" + signatures.size(), signature.getDescriptor(), null, null);
      if (!isSmall) {
        for (int count = below(24); count > 0; count--) {
          Type type = oneOf(TYPES);
          if (type == REFERENCE)
            reference(0);
          else
            leaf(type);
          store(addLocal(type));
        }
        tangle();
        for (Local local : locals) {
          if (below(4) > 0)
            note(local);
        }
      }
      finish();
      code.visitMaxs(0, 0);
      signatures.add(signature);
    }

    void finish() {
      expression(signature.getReturnType(), 2);
      code.visitInsn(signature.getReturnType().getOpcode(IRETURN));
    }

    // Jumps between any two parts, which makes irreducible loops.
    void tangle() {
      List<Label> parts = new ArrayList<>();
      for (int count = 1 + below(4); count > 0; count--) parts.add(new Label());
      for (Label part : parts) {
        Label onward = new Label();
        if (below(5) == 0) {
          jumpUnless(onward, 1);
          burnFuel(onward);
          code.visitJumpInsn(GOTO, oneOf(parts));
        }
        code.visitLabel(onward);
        code.visitLabel(part);
        if (below(4) == 0)
          statements(3);
        else
          handle("java/lang/RuntimeException", () -> statements(3), () -> {}, () -> code.visitInsn(POP));
      }
    }

    void burnFuel(Label empty) {
      code.visitFieldInsn(GETSTATIC, HOST, "fuel", "I");
      code.visitInsn(ICONST_1);
      code.visitInsn(ISUB);
      code.visitInsn(DUP);
      code.visitFieldInsn(PUTSTATIC, HOST, "fuel", "I");
      code.visitJumpInsn(IFLE, empty);
    }

    void load(Local local) {
      code.visitVarInsn(local.type.getOpcode(ILOAD), local.slot);
    }

    void store(Local local) {
      code.visitVarInsn(local.type.getOpcode(ISTORE), local.slot);
    }

    void note(Local local) {
      load(local);
      code.visitMethodInsn(INVOKESTATIC, HOST, "note", Type.getMethodDescriptor(Type.VOID_TYPE, local.type), false);
    }

    void statements(int depth) {
      for (int count = 1 + below(4); count > 0; count--) {
        Type type = oneOf(TYPES);
        switch (below(depth > 0 ? 14 : 8)) {
          case 0 -> note(oneOf(locals));
          case 1 -> {
            cell(1);
            expression(type, 2);
            code.visitFieldInsn(PUTFIELD, CELL, "field" + type.getDescriptor().charAt(0), type.getDescriptor());
          }
          case 2 -> {
            Type element = element(type, 1);
            expression(type, 2);
            code.visitInsn(element.getOpcode(IASTORE));
          }
          case 8, 9 -> choice(depth - 1);
          case 10 -> loop(depth - 1);
          case 11 -> table(depth - 1);
          case 12 -> guarded(depth - 1);
          case 13 -> locked(depth - 1);
          default -> {
            Local local = oneOf(locals);
            expression(local.type, below(4));
            store(local);
          }
        }
      }
    }

    void choice(int depth) {
      Label otherwise = new Label();
      Label done = new Label();
      jumpUnless(otherwise, 1);
      statements(depth);
      if (below(12) == 0 && heldLocks == 0)
        finish();
      else
        code.visitJumpInsn(GOTO, done);
      code.visitLabel(otherwise);
      if (below(2) == 0)
        statements(depth);
      code.visitLabel(done);
    }

    void loop(int depth) {
      Local counter = new Local(INT, nextSlot++);
      Label top = new Label();
      Label done = new Label();
      code.visitInsn(ICONST_0);
      store(counter);
      code.visitLabel(top);
      load(counter);
      code.visitLdcInsn(1 + below(9));
      code.visitJumpInsn(IF_ICMPGE, done);
      burnFuel(done);
      locals.add(counter);
      statements(depth);
      locals.remove(counter);
      code.visitIincInsn(counter.slot, 1);
      code.visitJumpInsn(GOTO, top);
      code.visitLabel(done);
    }

    void table(int depth) {
      List<Label> arms = List.of(new Label(), new Label(), new Label());
      Label done = new Label();
      int[] keys = new int[1 + below(24)];
      Label[] targets = new Label[keys.length];
      for (int i = 0; i < keys.length; i++) {
        keys[i] = i == 0 ? -3 : keys[i - 1] + (below(8) == 0 ? 250 : 1 + below(2));
        targets[i] = oneOf(arms);
      }
      expression(INT, 1);
      code.visitLookupSwitchInsn(arms.get(0), keys, targets);
      for (Label arm : arms) {
        code.visitLabel(arm);
        statements(Math.max(depth - 1, 0));
        if (below(3) > 0)
          code.visitJumpInsn(GOTO, done);
      }
      code.visitLabel(done);
    }

    // Runs `body` with a handler, which is declared after those inside it so that they come first.
    void handle(String caught, Runnable body, Runnable onReturn, Runnable handler) {
      Label start = new Label();
      Label end = new Label();
      Label catcher = new Label();
      Label done = new Label();
      code.visitLabel(start);
      body.run();
      code.visitInsn(NOP);
      code.visitLabel(end);
      onReturn.run();
      code.visitJumpInsn(GOTO, done);
      code.visitLabel(catcher);
      handler.run();
      code.visitLabel(done);
      code.visitTryCatchBlock(start, end, catcher, caught);
    }

    void guarded(int depth) {
      String caught = oneOf(List.of("Runtime", "Runtime", "Arithmetic", "NullPointer", "IndexOutOfBounds"));
      handle("java/lang/" + caught + "Exception", () -> statements(depth), () -> {}, () -> {
        code.visitInsn(POP);
        statements(0);
      });
    }

    void locked(int depth) {
      Local lock = new Local(REFERENCE, nextSlot++);
      Runnable unlock = () -> {
        load(lock);
        code.visitInsn(MONITOREXIT);
      };
      cell(1);
      code.visitInsn(DUP);
      store(lock);
      code.visitInsn(MONITORENTER);
      heldLocks++;
      handle(null, () -> statements(depth), unlock, () -> {
        unlock.run();
        code.visitInsn(ATHROW);
      });
      heldLocks--;
    }

    void jumpUnless(Label target, int depth) {
      Type type = oneOf(TYPES);
      expression(type, depth);
      if (type == REFERENCE && below(2) == 0) {
        code.visitJumpInsn(IFNULL + below(2), target);
        return;
      }
      expression(type, depth);
      if (type == REFERENCE) {
        code.visitJumpInsn(IF_ACMPEQ + below(2), target);
      } else if (type == INT) {
        code.visitJumpInsn(IF_ICMPEQ + below(6), target);
      } else {
        code.visitInsn(type == LONG ? LCMP : (type == FLOAT ? FCMPL : DCMPL) + below(2));
        code.visitJumpInsn(IFEQ + below(6), target);
      }
    }

    // Seldom null.
    void cell(int depth) {
      expression(REFERENCE, depth);
      if (below(40) > 0) {
        code.visitMethodInsn(INVOKESTATIC, HOST, "orNew", Type.getMethodDescriptor(REFERENCE, REFERENCE), false);
      }
    }

    // Pushes an array and an index that is seldom out of bounds.
    Type element(Type type, int depth) {
      Type element = type == INT ? oneOf(List.of(INT, Type.BYTE_TYPE, Type.CHAR_TYPE, Type.SHORT_TYPE)) : type;
      cell(depth);
      code.visitMethodInsn(INVOKEVIRTUAL, CELL, "withArrays", Type.getMethodDescriptor(REFERENCE), false);
      code.visitFieldInsn(GETFIELD, CELL, "array" + element.getDescriptor().charAt(0), "[" + element.getDescriptor());
      expression(INT, depth);
      code.visitLdcInsn(below(20) == 0 ? 15 : 7);
      code.visitInsn(IAND);
      return element;
    }

    void leaf(Type type) {
      List<Local> matching = locals.stream().filter(local -> local.type.equals(type)).toList();
      long edge = EDGES[below(EDGES.length)];
      if (!matching.isEmpty() && below(4) > 0)
        load(oneOf(matching));
      else if (type == REFERENCE)
        code.visitInsn(ACONST_NULL);
      else if (type == INT)
        code.visitLdcInsn((int) edge);
      else if (type == LONG)
        code.visitLdcInsn(edge);
      else if (type == FLOAT)
        code.visitLdcInsn(edge / 4f);
      else
        code.visitLdcInsn(edge / 4d);
    }

    void expression(Type wanted, int depth) {
      Type type = TYPES.get(TYPES.indexOf(wanted));
      if (depth == 0) {
        leaf(type);
        return;
      }
      switch (below(12)) {
        case 0 -> {
          cell(depth - 1);
          code.visitFieldInsn(GETFIELD, CELL, "field" + type.getDescriptor().charAt(0), type.getDescriptor());
        }
        case 1 -> code.visitInsn(element(type, depth - 1).getOpcode(IALOAD));
        case 2 -> {
          Label otherwise = new Label();
          Label done = new Label();
          jumpUnless(otherwise, depth - 1);
          expression(type, depth - 1);
          code.visitJumpInsn(GOTO, done);
          code.visitLabel(otherwise);
          expression(type, depth - 1);
          code.visitLabel(done);
        }
        case 3 -> call(type, depth - 1);
        default -> {
          if (type == REFERENCE)
            reference(depth - 1);
          else
            number(type, depth - 1);
        }
      }
    }

    void call(Type type, int depth) {
      int callee = below(10);
      if (callee >= signatures.size() || !signatures.get(callee).getReturnType().equals(type)) {
        leaf(type);
        return;
      }
      for (Type parameter : signatures.get(callee).getArgumentTypes()) expression(parameter, below(depth + 1));
      code.visitMethodInsn(INVOKESTATIC, owner, "m" + callee, signatures.get(callee).getDescriptor(), false);
    }

    String subclass() {
      return HOST + oneOf(List.of("$Cell", "$Twice", "$Narrow"));
    }

    void reference(int depth) {
      if (below(2) == 0) {
        String name = subclass();
        code.visitTypeInsn(NEW, name);
        code.visitInsn(DUP);
        code.visitMethodInsn(INVOKESPECIAL, name, "<init>", "()V", false);
        code.visitTypeInsn(CHECKCAST, CELL);
        return;
      }
      expression(REFERENCE, depth);
      if (below(20) == 0)
        code.visitTypeInsn(CHECKCAST, subclass());
      code.visitTypeInsn(CHECKCAST, CELL);
    }

    void library(String holder, String name, int depth, Type result, Type... parameters) {
      for (Type parameter : parameters) expression(parameter, depth);
      code.visitMethodInsn(
          INVOKESTATIC, "java/lang/" + holder, name, Type.getMethodDescriptor(result, parameters), false);
    }

    void number(Type type, int depth) {
      switch (below(10)) {
        case 0 -> {
          int to = NUMBERS.indexOf(type);
          int from = (to + 1 + below(3)) % 4;
          expression(NUMBERS.get(from), depth);
          code.visitInsn(I2L + 3 * from + (to > from ? to - 1 : to));
        }
        case 1 -> library("Math", oneOf(List.of("min", "max")), depth, type, type, type);
        case 2 -> {
          library("Math", "abs", depth, type, type);
          code.visitInsn(type.getOpcode(INEG));
        }
        case 3, 4, 5 -> {
          if (type == INT || type == LONG)
            integer(type, depth);
          else if (type == FLOAT)
            library("Math", "fma", 0, type, type, type, type);
          else
            library("Math", oneOf(List.of("sqrt", "floor", "ceil", "rint")), depth, type, type);
        }
        default -> {
          int operation = oneOf(List.of(IADD, IADD, ISUB, ISUB, IMUL, IMUL, IDIV, IREM));
          expression(type, depth);
          expression(type, depth);
          if (operation >= IDIV && NUMBERS.indexOf(type) < 2 && below(8) > 0) {
            code.visitInsn(type == INT ? ICONST_1 : LCONST_1);
            code.visitInsn(type.getOpcode(IOR));
          }
          code.visitInsn(type.getOpcode(operation));
        }
      }
    }

    void integer(Type type, int depth) {
      String box = type == INT ? "Integer" : "Long";
      switch (below(type == INT ? 9 : 5)) {
        case 0, 1, 2 -> {
          int operation = oneOf(List.of(ISHL, ISHR, IUSHR, IAND, IOR, IXOR));
          expression(type, depth);
          expression(operation < IAND ? INT : type, depth);
          code.visitInsn(type.getOpcode(operation));
        }
        case 3 -> library(box, oneOf(List.of("rotateLeft", "rotateRight")), depth, type, type, INT);
        case 4 -> library(box, "reverseBytes", depth, type, type);
        case 5 ->
          library(
              "Long", oneOf(List.of("bitCount", "numberOfLeadingZeros", "numberOfTrailingZeros")), depth, INT, LONG);
        case 6 -> {
          expression(INT, depth);
          code.visitInsn(I2B + below(3));
        }
        case 7 -> {
          expression(REFERENCE, depth);
          code.visitTypeInsn(INSTANCEOF, below(3) == 0 ? "java/lang/Runnable" : subclass());
        }
        default -> {
          boolean isInterface = below(2) == 0;
          cell(depth);
          expression(INT, depth);
          code.visitLdcInsn(below(10) == 0 ? 15 : 7);
          code.visitInsn(IAND);
          code.visitMethodInsn(isInterface ? INVOKEINTERFACE : INVOKEVIRTUAL, isInterface ? HOST + "$Scored" : CELL,
              "score", "(I)I", isInterface);
        }
      }
    }
  }

  static Object argument(Class<?> type, Random random, Cell[] cells) {
    long number =
        random.nextInt(3) == 0 ? EDGES[random.nextInt(EDGES.length)] : random.nextLong() >> random.nextInt(64);
    if (type == int.class)
      return (int) number;
    if (type == long.class)
      return number;
    if (type == float.class)
      return number == 9 ? Float.NaN : number / 8f;
    if (type == double.class)
      return number == 9 ? Double.NaN : number / 8d;
    return cells[random.nextInt(cells.length)];
  }

  static void exercise(Method method, Random random) throws IllegalAccessException {
    Cell[] cells = {new Cell(), new Cell(), new Twice(), new Twice(), new Narrow(), null};
    Class<?>[] types = method.getParameterTypes();
    for (int round = 0; round < 700; round++) {
      Object[] arguments = new Object[types.length];
      for (int i = 0; i < types.length; i++) arguments[i] = argument(types[i], random, cells);
      fuel = 40;
      try {
        Object result = method.invoke(null, arguments);
        if (result instanceof Number)
          note(result.hashCode());
        else
          note((Cell) result);
      } catch (InvocationTargetException e) {
        note(e.getCause().getClass().getName().hashCode());
      }
      for (Cell cell : cells) {
        if (cell != null && Thread.holdsLock(cell))
          throw new AssertionError(method + " kept a lock");
      }
    }
  }

  public static void main(String[] args) throws Exception {
    int first = args.length > 0 ? Integer.parseInt(args[0]) : 0;
    int count = args.length > 1 ? Integer.parseInt(args[1]) : 8;
    for (int seed = first; seed < first + count; seed++) {
      Generator generator = new Generator(seed);
      Class<?> generated = MethodHandles.lookup().defineClass(generator.generate());
      Method[] methods = generated.getDeclaredMethods();
      java.util.Arrays.sort(methods, java.util.Comparator.comparing(Method::getName));
      StringBuilder line = new StringBuilder(generated.getName());
      for (Method method : methods) {
        checksum = 0;
        exercise(method, generator.random);
        line.append(' ').append(Integer.toHexString(Long.hashCode(checksum)));
      }
      System.out.println(line);
    }
  }
}
