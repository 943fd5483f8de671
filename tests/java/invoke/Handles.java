// Method handles of every kind, their combinators, and call sites whose targets change under compiled code.
// flags: -Xbatch
// stress: 1009
import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;
import static support.Show.*;

import java.lang.invoke.*;
import java.util.*;

public class Handles {
  static final Lookup LOOKUP = lookup();
  static final MethodHandle SUBTRACT = find("subtract", long.class, long.class, int.class);
  static final MutableCallSite SITE = new MutableCallSite(constant(int.class, 1));
  static final MethodHandle CURRENT = SITE.dynamicInvoker();
  static double shared;
  short own = 7;

  static long subtract(long a, int b) {
    return a - b;
  }

  static boolean below(int i, int limit) {
    return i < limit;
  }

  static int next(int i) {
    return i + 1;
  }

  @Override
  public String toString() {
    return "handles";
  }

  static MethodHandle find(String name, Class<?> result, Class<?>... parameters) {
    try {
      return LOOKUP.findStatic(Handles.class, name, methodType(result, parameters));
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  static void invoke(String label, MethodHandle handle, Object... arguments) {
    MethodHandle spread = handle.asSpreader(Object[].class, arguments.length);
    hot(label, () -> spread.invoke(arguments));
  }

  static void direct() throws Throwable {
    hot("exact", () -> (long) SUBTRACT.invokeExact(1L << 40, 1));
    hot("inexact", () -> (int) SUBTRACT.invokeExact(1, 1));
    hot("converted", () -> SUBTRACT.invoke('a', (Object) 1));
    invoke("virtual", LOOKUP.findVirtual(Object.class, "toString", methodType(String.class)), new Handles());
    invoke("interface", LOOKUP.findVirtual(List.class, "size", methodType(int.class)), List.of(1));
    invoke("null receiver", LOOKUP.findVirtual(String.class, "length", methodType(int.class)), (Object) null);
    invoke("special",
        LOOKUP.findSpecial(Object.class, "equals", methodType(boolean.class, Object.class), Handles.class),
        new Handles(), 1);
    invoke("constructor", LOOKUP.findConstructor(StringBuilder.class, methodType(void.class, String.class)), "made");
    invoke("getter", LOOKUP.findGetter(Handles.class, "own", short.class), new Handles());
    invoke("static setter", LOOKUP.findStaticSetter(Handles.class, "shared", double.class), 2.5);
    invoke("unreflected", LOOKUP.unreflectGetter(Handles.class.getDeclaredField("shared")));
    invoke("array clone", publicLookup().findVirtual(int[].class, "clone", methodType(Object.class)), new int[] {1});
    invoke("caller-sensitive", LOOKUP.findStatic(Class.class, "forName", methodType(Class.class, String.class)),
        "Handles");
    show("revealed", LOOKUP.revealDirect(SUBTRACT) + " " + reflectAs(java.lang.reflect.Method.class, SUBTRACT));
    eval("no method", () -> LOOKUP.findStatic(Handles.class, "absent", methodType(void.class)));
    eval("no field", () -> LOOKUP.findGetter(Handles.class, "absent", int.class));
    kind("not static", () -> LOOKUP.findStatic(Handles.class, "toString", methodType(String.class)));
    kind("no access", () -> LOOKUP.findGetter(String.class, "hash", int.class));
    kind("reflective invoke",
        () -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(SUBTRACT, (Object) null));
  }

  static void combined() throws Throwable {
    MethodHandle next = find("next", int.class, int.class), below = find("below", boolean.class, int.class, int.class);
    invoke("permute", permuteArguments(SUBTRACT, methodType(long.class, int.class, long.class), 1, 0), 1, 10L);
    invoke("filter", filterArguments(insertArguments(SUBTRACT, 0, 100L), 0, next), 1);
    invoke("fold", foldArguments(below, next), 1);
    invoke("guard", guardWithTest(insertArguments(below, 1, 5), next, identity(int.class)), 4);
    invoke("loop", whileLoop(null, below, dropArguments(next, 1, int.class)), 20);
    invoke("catch",
        catchException(arrayElementGetter(int[].class), RuntimeException.class,
            dropArguments(constant(int.class, -1), 0, RuntimeException.class)),
        new int[0], 0);
    invoke("table", tableSwitch(next, identity(int.class), filterReturnValue(next, next)), 1);
    invoke("invoker", exactInvoker(next.type()), next, 1);
    invoke("cast", explicitCastArguments(identity(byte.class), methodType(boolean.class, double.class)), 259.5);
    hot("varargs",
        () -> LOOKUP.findStatic(Arrays.class, "asList", methodType(List.class, Object[].class)).invoke(1, 2L, "3"));
    eval("most arguments",
        ()
            -> ((int[]) identity(int[].class)
                    .asCollector(int[].class, 250)
                    .invokeWithArguments(Collections.nCopies(250, 3)))[249]);
  }

  public static void main(String[] args) throws Throwable {
    direct();
    combined();
    int sum = 0;
    for (int i = 0; i < 30_000; i++) {
      if (i % 10_000 == 9_000)
        SITE.setTarget(constant(int.class, i));
      sum += (int) CURRENT.invokeExact();
    }
    show("retargeted", sum);
  }
}
