// Every combination of declared, dynamic and implementing type, for a lambda's argument and for its result.
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// modes: mixed
// JDK 25 spins classes that fail verification for two of them.
// until: 21
import static support.Assembly.*;
import static support.Show.*;

import java.lang.invoke.*;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.*;
import jdk.internal.org.objectweb.asm.Handle;
import jdk.internal.org.objectweb.asm.Type;
import support.Assembly;
import support.Loader;

public class LambdaAdaptations {
  static final Class<?>[] TYPES = {boolean.class, char.class, short.class, int.class, long.class, double.class,
      Character.class, Integer.class, Long.class, Number.class, Object.class, void.class};
  static final Object[] VALUES = {true, 'x', (short) -3, 1 << 30, 1L << 40, 2.5, null};
  static final Handle FACTORY = new Handle(H_INVOKESTATIC, "java/lang/invoke/LambdaMetafactory", "metafactory",
      MethodType
          .methodType(CallSite.class, MethodHandles.Lookup.class, String.class, MethodType.class, MethodType.class,
              MethodHandle.class, MethodType.class)
          .descriptorString(),
      false);

  public static Object passed;

  static String descriptor(Class<?> type, boolean isResult) {
    return isResult ? "()" + type.descriptorString() : "(" + type.descriptorString() + ")V";
  }

  /** Has a method for each type that stores its argument in `passed`, and one that returns what is there. */
  static Assembly targets() {
    Assembly targets = type("Targets", OBJECT);
    for (Class<?> type : TYPES) {
      Type asm = Type.getType(type);
      Type boxed = Type.getType(MethodType.methodType(type).wrap().returnType());
      targets.method(PUBLIC_STATIC, "target", descriptor(type, true), code -> {
        if (type != void.class) {
          code.visitFieldInsn(GETSTATIC, "LambdaAdaptations", "passed", "Ljava/lang/Object;");
          code.visitTypeInsn(CHECKCAST, boxed.getInternalName());
          if (type.isPrimitive())
            code.visitMethodInsn(INVOKEVIRTUAL, boxed.getInternalName(), type + "Value", "()" + asm, false);
        }
        code.visitInsn(asm.getOpcode(IRETURN));
      });
      if (type == void.class)
        continue;
      targets.method(PUBLIC_STATIC, "target", descriptor(type, false), code -> {
        code.visitVarInsn(asm.getOpcode(ILOAD), 0);
        if (type.isPrimitive())
          code.visitMethodInsn(INVOKESTATIC, boxed.getInternalName(), "valueOf", "(" + asm + ")" + boxed, false);
        code.visitFieldInsn(PUTSTATIC, "LambdaAdaptations", "passed", "Ljava/lang/Object;");
        code.visitInsn(RETURN);
      });
    }
    return targets;
  }

  static String describe(Object value) {
    return value == null ? "null" : value.getClass().getSimpleName() + " " + value;
  }

  static String tryValues(Object lambda, boolean isResult) throws Exception {
    Method method = lambda.getClass().getDeclaredMethods()[0];
    method.setAccessible(true);
    StringJoiner outcomes = new StringJoiner(", ");
    for (Object value : VALUES) {
      passed = isResult ? value : "unset";
      try {
        Object result = isResult ? method.invoke(lambda) : method.invoke(lambda, value);
        outcomes.add(describe(isResult ? result : passed));
      } catch (IllegalArgumentException unfit) {
        outcomes.add("-");
      } catch (InvocationTargetException thrown) {
        outcomes.add(thrown.getCause().getClass().getSimpleName());
      }
    }
    return outcomes.toString();
  }

  static void tryAll(Class<?> declared, Class<?> dynamic, boolean isResult, Loader loader) throws Throwable {
    String name = "Host" + isResult + declared.getSimpleName() + dynamic.getSimpleName();
    Assembly host = type(name, OBJECT);
    List<Class<?>> implementing = Arrays.asList(TYPES).subList(0, TYPES.length - (isResult ? 0 : 1));
    for (Class<?> type : implementing) {
      Handle target = new Handle(H_INVOKESTATIC, "Targets", "target", descriptor(type, isResult), false);
      host.method(PUBLIC_STATIC, "to" + type.getSimpleName(), "()Ljava/lang/Object;", code -> {
        code.visitInvokeDynamicInsn("call", "()Ljava/lang/Cloneable;", FACTORY,
            Type.getType(descriptor(declared, isResult)), target, Type.getType(descriptor(dynamic, isResult)));
        code.visitInsn(ARETURN);
      });
    }
    loader.add(name, host.bytes());
    for (Class<?> type : implementing) {
      String label = name + " " + type.getSimpleName();
      try {
        show(label, tryValues(loader.call(name, "to" + type.getSimpleName()), isResult));
      } catch (BootstrapMethodError | InternalError refusal) {
        show(label, refusal.getCause().getClass());
      }
    }
  }

  public static void main(String[] args) throws Throwable {
    Loader loader = load(targets());
    for (Class<?> declared : TYPES) {
      for (Class<?> dynamic : TYPES) {
        tryAll(declared, dynamic, true, loader);
        if (declared != void.class&& dynamic != void.class)
          tryAll(declared, dynamic, false, loader);
      }
    }
  }
}
