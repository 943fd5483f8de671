// What a program can see of lambdas, concatenation and record methods besides their results.
// javac: -g -XDstringConcat=indyWithConstants
// stress: 503
import static support.Show.*;

import java.io.*;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.*;
import support.Loader;

public class LinkedSites {
  interface Marker {}

  interface Source<T> {
    T get();
  }

  interface TextSource {
    String get();
  }

  interface Bridged extends Source<String>, TextSource {}

  interface Noisy {
    Object STATE = note("Noisy is initialised");

    void run();

    default void other() {}
  }

  interface Failing {
    int STATE = 1 / "".length();

    void run();

    default void other() {}
  }

  static class Late {
    static {
      note("Late is initialised");
    }

    static void run() {}
  }

  record Loud(String name) {
    @Override
    public String toString() {
      // Later JDKs have other frames below a record's component.
      StackTraceElement[] trace = new Throwable().getStackTrace();
      note(name + " is asked" + (Runtime.version().feature() == 17 ? " by " + Arrays.toString(trace) : ""));
      return name.isEmpty() ? null : name;
    }

    @Override
    public int hashCode() {
      note(name + " is hashed");
      return name.length();
    }

    @Override
    public boolean equals(Object other) {
      note(name + " is compared");
      return other instanceof Loud loud && loud.name.equals(name);
    }
  }

  record Nothing() {}

  record Everything(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object first, Loud second) {}

  /** Runs in a loader that prints every request. */
  public static class Watched {
    public static class Argument {}

    public static class Result {
      static Result of(Argument argument) {
        return null;
      }
    }

    public record Pair(Argument argument, int count) {}

    public static void entry(Consumer<Object> out) {
      Function<Argument, Result> function = Result::of;
      out.accept(function.apply(null));
      IntFunction<Object> boxing = Objects::toString;
      out.accept(boxing.apply(3));
      out.accept("a " + out.equals(null) + 1.5f);
      Pair pair = new Pair(null, 2);
      out.accept(pair.toString());
      out.accept(pair.equals(new Pair(null, pair.hashCode())));
    }
  }

  static Object note(String text) {
    System.out.println(text);
    return text;
  }

  static String plain(Object text) {
    return text.toString().replaceAll("\\$\\$Lambda(\\$\\d+)?/0x\\p{XDigit}+", "\\$\\$Lambda");
  }

  static void describe(String label, Object lambda) {
    Class<?> type = lambda.getClass();
    show(label, plain(type.toGenericString()) + Arrays.toString(type.getInterfaces()));
    show("  flags",
        List.of(type.isHidden(), type.isSynthetic(), type.isAnonymousClass(), type.getNestHost(),
            type.getProtectionDomain() == LinkedSites.class.getProtectionDomain()));
    for (Member[] members :
        List.of(type.getDeclaredFields(), type.getDeclaredConstructors(), type.getDeclaredMethods()))
      show("  members", Arrays.stream(members).map(LinkedSites::plain).sorted().toList());
  }

  @SuppressWarnings("unchecked")
  static <T> T copy(String label, T lambda) throws Exception {
    Method replace = lambda.getClass().getDeclaredMethod("writeReplace");
    replace.setAccessible(true);
    show(label, (SerializedLambda) replace.invoke(lambda));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(lambda);
    }
    return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  static Runnable constant() {
    return Late::run;
  }

  static void lambdas(long wide, String text) throws Exception {
    describe("constant", constant());
    describe("capturing", (Supplier<String>) () -> text + wide);
    describe("marked", (Bridged & Marker & Serializable) text::trim);
    Runnable first = Late::run, second = Late::run;
    show("identity", List.of(constant() == constant(), first == second, first.getClass() == second.getClass()));
    first.run();
    Noisy noisy = () -> note(Arrays.toString(new Throwable().getStackTrace()));
    noisy.run();
    for (int i = 0; i < 2; i++) eval("failing interface", () -> (Failing) () -> {});
    eval("caller", () -> ((Supplier<Object>) java.lang.invoke.MethodHandles::lookup).get().getClass());
    show("captures", copy("body", (Supplier<String> & Serializable) () -> text + wide).get());
    show("new", copy("constructor", (Function<String, Object> & Serializable) StringBuilder::new).apply("made"));
    show("size", copy("interface", (ToIntFunction<List<?>> & Serializable) List::size).applyAsInt(List.of(1)));
    show("text",
        copy("inherited", (Function<ArrayList<?>, String> & Serializable) ArrayList::toString)
            .apply(new ArrayList<>()));
    show("count", copy("default", (Function<ArrayList<?>, Object> & Serializable) ArrayList::stream) != null);
  }

  static void concatenation(String none, String empty, byte b, char wide, long j, float f, double d, boolean z) {
    Loud a = new Loud("a"), c = new Loud("c"), mute = new Loud("");
    show("one", List.of("" + a, "" + none, "" + b, "" + wide, "" + j, "" + f, "" + d, "" + z, "" + mute));
    show("two", List.of(a + none, "<" + a, a + ">", "<" + b, j + "\u20ac", none + mute));
    show("many", a + "\1" + f + c + "\2\0" + d + mute + wide + z + none + j + b + "\u00e9");
    show("wide constants", List.of("\u20ac" + b + none, none + b + "\ud83d\ude00").toString().chars().boxed().toList());
    show("fresh", List.of(empty + "" == empty, empty + empty == empty, "x" + empty == "x", empty + "x" + empty == "x"));
  }

  static Everything everything(float f, double d, String name) {
    return new Everything(true, (byte) -1, 'c', (short) -2, 3, 1L << 40, f, d, new Loud(name), new Loud("last"));
  }

  static void records() {
    show("empty", List.of(new Nothing(), new Nothing().hashCode(), new Nothing().equals(new Nothing())));
    Everything some = everything(Float.NaN, 0.0, "");
    show("full", List.of(some.toString(), some.hashCode(), some.equals(some), some.equals(null), some.equals("")));
    for (Everything other : List.of(everything(Float.NaN, 0.0, ""), everything(Float.NaN, -0.0, ""),
             everything(1, 0.0, ""), everything(Float.NaN, 0.0, "x")))
      show("equal", some.equals(other));
  }

  static void watch(String... defined) throws Throwable {
    Loader loader = new Loader("watching", LinkedSites.class.getClassLoader()) {
      @Override
      protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        note("load " + name);
        if (name.endsWith("$Result") && !List.of(defined).contains(name))
          throw new ClassNotFoundException(name);
        return super.loadClass(name, resolve);
      }
    }.copy(defined);
    Method run = loader.loadClass(defined[0]).getMethod("entry", Consumer.class);
    for (int i = 0; i < 2; i++) {
      try {
        run.invoke(null, (Consumer<Object>) System.out::println);
      } catch (InvocationTargetException thrown) {
        show("watched", thrown.getCause().toString());
      }
    }
  }

  public static void main(String[] args) throws Throwable {
    lambdas(1L << 40, " text ");
    concatenation(null, "", (byte) -128, '\u0100', Long.MIN_VALUE, 0.1f, -1e300, false);
    records();
    String watched = Watched.class.getName();
    watch(watched, "LinkedSites", watched + "$Argument", watched + "$Pair", watched + "$Result");
    watch(watched, "LinkedSites", watched + "$Argument", watched + "$Pair");
  }
}
