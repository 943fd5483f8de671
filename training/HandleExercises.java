import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.*;

/** Reflection, method handles and variable handles of many shapes, so that the JDK image has their forms. */
final class HandleExercises {
  private static final Lookup LOOKUP = lookup();

  public static class Bean {
    public static Object shared;
    public static int count;
    public static long total;
    public static boolean enabled;
    public Object value;
    public String text;
    public int number;
    public long time;
    public boolean flag;
    public double ratio;
    public float weight;
    public volatile Object link;
    public volatile String name;
    public volatile int state;
    public volatile long stamp;
    public volatile boolean done;

    public Bean() {}
    public Bean(Bean first) {}
    public Bean(Bean first, String second) {}
    public Bean(Bean first, String second, List<?> third) {}
    public Bean(Bean first, String second, List<?> third, Map<?, ?> fourth) {}

    public String describe(int number, String text) {
      return text + number;
    }
  }

  /** What is needed once, as it leaves forms but makes nothing hot. */
  static void runOnce() throws Throwable {
    Class<?> shapes = LOOKUP.defineClass(MethodShapes.classFile());
    // The VM calls this for each instruction that invokes a handle.
    Method link = Class.forName("java.lang.invoke.MethodHandleNatives")
                      .getDeclaredMethod("linkMethod", Class.class, int.class, Class.class, String.class, Object.class,
                          Object[].class);
    link.setAccessible(true);
    for (Method method : shapes.getDeclaredMethods()) {
      call(method);
      MethodType type = methodType(method.getReturnType(), method.getParameterTypes());
      for (String name : List.of("invoke", "invokeExact"))
        link.invoke(null, shapes, MethodHandleInfo.REF_invokeVirtual, MethodHandle.class, name, type, new Object[1]);
    }
    for (Constructor<?> constructor : Bean.class.getConstructors()) {
      Object[] arguments = new Object[constructor.getParameterCount()];
      constructor.newInstance(arguments);
      LOOKUP.unreflectConstructor(constructor).invokeWithArguments(arguments);
    }
    for (Field field : Bean.class.getFields()) access(field);
    for (Class<?> type : List.of(Object[].class, byte[].class, int[].class, long[].class)) accessElements(type);
  }

  private static Object zero(Class<?> type) {
    return Array.get(Array.newInstance(type, 1), 0);
  }

  // Each call fails, but only once its forms are made.
  private static void call(Method method) throws Throwable {
    List<Object> arguments = new ArrayList<>();
    for (Class<?> type : method.getParameterTypes()) arguments.add(zero(type));
    try {
      method.invoke(null, arguments.toArray());
    } catch (InvocationTargetException | NullPointerException expected) {
      if (!Modifier.isStatic(method.getModifiers()))
        arguments.add(0, null);
    }
    try {
      LOOKUP.unreflect(method).invokeWithArguments(arguments);
    } catch (UnsatisfiedLinkError | NullPointerException expected) {
      Exercises.use(expected.getClass().getName());
    }
  }

  private static void access(Field field) throws Throwable {
    Bean bean = new Bean();
    field.set(bean, field.get(bean));
    List<Object> place = Modifier.isStatic(field.getModifiers()) ? List.of() : List.of(bean);
    LOOKUP.unreflectGetter(field).invokeWithArguments(place);
    LOOKUP.unreflectSetter(field).invokeWithArguments(with(place, 1, field.getType()));
    update(LOOKUP.unreflectVarHandle(field), place);
  }

  private static void accessElements(Class<?> type) throws Throwable {
    List<Object> place = List.of(Array.newInstance(type.getComponentType(), 1), 0);
    arrayElementGetter(type).invokeWithArguments(place);
    arrayElementSetter(type).invokeWithArguments(with(place, 1, type.getComponentType()));
    update(arrayElementVarHandle(type), place);
  }

  private static void update(VarHandle variable, List<Object> place) throws Throwable {
    variable.toMethodHandle(VarHandle.AccessMode.GET).invokeWithArguments(place);
    variable.toMethodHandle(VarHandle.AccessMode.SET).invokeWithArguments(with(place, 1, variable.varType()));
    variable.toMethodHandle(VarHandle.AccessMode.COMPARE_AND_SET)
        .invokeWithArguments(with(place, 2, variable.varType()));
  }

  private static List<Object> with(List<Object> place, int count, Class<?> type) {
    List<Object> arguments = new ArrayList<>(place);
    arguments.addAll(Collections.nCopies(count, zero(type)));
    return arguments;
  }

  static void run(int number) throws Throwable {
    Bean bean = new Bean();
    MethodHandle describe =
        LOOKUP.findVirtual(Bean.class, "describe", methodType(String.class, int.class, String.class));
    Exercises.use((String) describe.invokeExact(bean, number, "exact"));
    Exercises.use(describe.invoke((Object) bean, (Object) number, (Object) "generic"));
    MethodHandle label = insertArguments(describe.bindTo(bean), 0, number);
    MethodHandle trim = LOOKUP.findVirtual(String.class, "trim", methodType(String.class));
    MethodHandle join = LOOKUP.findVirtual(String.class, "concat", methodType(String.class, String.class));
    MethodHandle isEmpty = LOOKUP.findVirtual(String.class, "isEmpty", methodType(boolean.class));
    MethodHandle length = LOOKUP.findVirtual(String.class, "length", methodType(int.class));
    MethodHandle recover = dropArguments(trim, 0, RuntimeException.class);
    for (MethodHandle handle : List.of(label, trim, length, isEmpty, identity(String.class),
             dropArguments(constant(String.class, "constant"), 0, String.class), filterArguments(label, 0, trim),
             filterArguments(trim, 0, trim), filterReturnValue(trim, label), filterReturnValue(trim, length),
             foldArguments(join, trim), collectArguments(trim, 0, trim), permuteArguments(join, trim.type(), 0, 0),
             guardWithTest(isEmpty, trim, label), catchException(trim, RuntimeException.class, recover),
             tryFinally(trim, dropArguments(join, 0, Throwable.class)), new MutableCallSite(trim).dynamicInvoker(),
             new SwitchPoint().guardWithTest(trim, label), exactInvoker(trim.type()).bindTo(trim),
             invoker(trim.type()).bindTo(trim), trim.asSpreader(String[].class, 1).asCollector(String[].class, 1))) {
      Exercises.use(handle.invoke("handle"));
      Exercises.use(handle.asType(handle.type().generic()).invokeWithArguments("handle"));
    }
  }
}
