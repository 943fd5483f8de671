// Each intrinsic gives the method's own result at the edges, and the method's own exception beyond them. Every call
// site runs often enough with good arguments to be compiled before it meets a bad one.
// flags: -Xbatch
// modes: compiled mixed stress
// stress: 4001
import static support.Edges.*;
import static support.Show.*;

import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Function;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

public class Intrinsics {
  static final Object[] OBJECTS = {
      "text", 1, new int[2], new String[3], new Object[1], new ArrayList<>(), new Object()};
  static final Class<?>[] CLASSES = {Object.class, String.class, Number.class, Comparable.class, List.class, int.class,
      void.class, int[].class, Object[].class, Comparable[].class, Cloneable.class};

  static long ints(long digest, int a, int b) {
    digest = mix(digest, Math.min(a, b) * 31L + Math.max(a, b) + Math.abs(a));
    digest = mix(digest, Integer.rotateLeft(a, b) * 31L + Integer.rotateRight(a, b) + Integer.reverseBytes(a));
    digest = mix(digest, Short.reverseBytes((short) a) * 65537L + Character.reverseBytes((char) b));
    digest = mix(
        digest, Integer.numberOfLeadingZeros(a) << 16 | Integer.numberOfTrailingZeros(a) << 8 | Integer.bitCount(a));
    return mix(digest, Float.intBitsToFloat(a));
  }

  static long longs(long digest, long a, long b) {
    digest = mix(digest, Math.min(a, b) * 31 + Math.max(a, b) + Math.abs(a) + Math.multiplyHigh(a, b));
    digest = mix(digest, Long.rotateLeft(a, (int) b) * 31 + Long.rotateRight(a, (int) b) + Long.reverseBytes(a));
    digest = mix(digest, Long.numberOfLeadingZeros(a) << 16 | Long.numberOfTrailingZeros(a) << 8 | Long.bitCount(a));
    return mix(digest, Double.longBitsToDouble(a));
  }

  static long doubles(long digest, double a, double b) {
    double[] results = {Math.abs(a), Math.abs((float) a), Math.sqrt(a), Math.floor(a), Math.ceil(a), Math.rint(a),
        StrictMath.sin(a), StrictMath.cos(a), StrictMath.tan(a), StrictMath.asin(a), StrictMath.acos(a),
        StrictMath.atan(a), StrictMath.atan2(a, b), StrictMath.log(a), StrictMath.log10(a), StrictMath.log1p(a),
        StrictMath.expm1(a), StrictMath.sinh(a), StrictMath.cosh(a), StrictMath.tanh(a),
        Math.fma(a % 100, 0.1, (float) b)};
    for (double result : results) digest = mix(digest, result);
    return digest;
  }

  static long classes(long digest, Class<?> type, Class<?> other, Object object) {
    boolean[] results = {type.isInstance(object), type.isInstance(null), type.isAssignableFrom(other), type.isArray(),
        type.isPrimitive(), type.isInterface(), object.getClass() == type, object.getClass() == String.class,
        object.getClass().isArray(), Comparable.class.isInstance(object), Object[].class.isAssignableFrom(type),
        object.hashCode() == System.identityHashCode(object), System.identityHashCode(null) == 0};
    return mix(digest, Arrays.hashCode(results));
  }

  static String text(Random random, char highest) {
    char[] chars = new char[random.nextInt(70)];
    for (int i = 0; i < chars.length; i++)
      chars[i] = random.nextInt(50) == 0 ? highest : (char) ('a' + random.nextInt(2));
    return new String(chars);
  }

  static long strings(long digest, String a, String b, int at) {
    String prefix = b.substring(0, Math.min(b.length(), at & 7));
    String longer = a + prefix;
    CharBuffer chars = CharBuffer.wrap(a.toCharArray());
    StandardCharsets.US_ASCII.newEncoder().encode(chars, ByteBuffer.allocate(100), true);
    int[] results = {a.compareTo(b), a.compareTo(longer), longer.compareTo(a), a.equals(longer) ? 1 : 0,
        a.indexOf(prefix, at), a.indexOf('\u00ff', at), new StringBuilder(a).append(b).indexOf(prefix),
        (a + b).substring(a.length()).hashCode(),
        new String(a.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).hashCode(), chars.position(),
        Arrays.mismatch(a.toCharArray(), longer.replace("aab", "aaa").toCharArray()),
        Arrays.compare(a.chars().asLongStream().toArray(), b.chars().asLongStream().toArray())};
    return mix(digest, Arrays.hashCode(results));
  }

  static long checksum(Checksum sum, byte[] bytes, int start, int length) {
    sum.update(bytes, start, length);
    return sum.getValue();
  }

  @SafeVarargs
  static <T> void warmThenTry(String label, Function<T, Object> site, T good, T... others) {
    hot(label, () -> site.apply(good));
    for (T other : others) eval(label, () -> site.apply(other));
    for (T other : others) hot(label, () -> site.apply(other));
  }

  static Object copy(Object from, int fromIndex, Object to, int toIndex, int length) {
    try {
      System.arraycopy(from, fromIndex, to, toIndex, length);
      return to;
    } catch (ArrayStoreException e) {
      return new Object[] {e.getMessage(), to};
    }
  }

  static void failures() {
    warmThenTry("copy range", at -> copy(new int[] {1, 2, 3}, at, new int[3], 1, 2), 1, 2, -1, Integer.MAX_VALUE);
    warmThenTry("copy type",
        from
        -> copy(from, 0, new String[2], 0, 2),
        (Object) new Object[] {"a", null}, new Object[] {"a", 1}, new int[2], "text", null);
    warmThenTry(
        "overlap", (long[] array) -> copy(array = array.clone(), 0, array, 1, 2), new long[] {1, 2, 3}, (long[]) null);
    warmThenTry("clone", (Object[] array) -> array.clone().getClass(), new Object[1], new String[0], null);
    warmThenTry("cast", object -> Number.class.cast(object), (Object) 1, null, "text");
    warmThenTry("assignable", (Class<?> type) -> Number.class.isAssignableFrom(type), Long.class, (Class<?>) null);
    warmThenTry("length", array -> Array.getLength(array), (Object) new int[2], "text", null);
    warmThenTry("new array",
        (Class<?> type) -> Array.newInstance(type, 1).getClass(), String.class, int.class, void.class, null);
    warmThenTry("new strings", length -> Array.newInstance(String.class, length), 1, 0, -1);
    warmThenTry("index", index -> Objects.checkIndex(index, 3), 2, 3, -1);
    warmThenTry("limit", length -> Objects.checkIndex(1L, length), 2L, 1L, -1L);
    WeakReference<Object> reference = new WeakReference<>(OBJECTS);
    warmThenTry("referent",
        object -> reference.refersTo(object) + " " + (reference.get() == object), (Object) OBJECTS, "", null);
  }

  public static void main(String[] args) {
    long digest = 0;
    for (int a : INTS)
      for (int b : INTS) digest = ints(digest, a, b);
    for (long a : LONGS)
      for (long b : LONGS) digest = longs(digest, a, b);
    for (double a : DOUBLES)
      for (double b : DOUBLES) digest = doubles(digest, a, b);
    show("numbers", digest);
    for (Class<?> type : CLASSES)
      for (Class<?> other : CLASSES)
        for (Object object : OBJECTS) digest = classes(digest, type, other, object);
    show("classes", digest);

    Random random = new Random(1);
    char[] highest = {'\u007f', '\u0080', '\u00ff', '\u0100', '\uffee'};
    for (int i = 0; i < 3000; i++) {
      digest = strings(digest, text(random, highest[i % 5]), text(random, highest[i / 5 % 5]), random.nextInt(80) - 5);
    }
    show("strings", digest);
    byte[] bytes = new byte[1000];
    random.nextBytes(bytes);
    Checksum[] sums = {new CRC32(), new CRC32C()};
    for (int length = 0; length < 900; length++)
      for (Checksum sum : sums) digest = mix(digest, checksum(sum, bytes, length % 17, length));
    show("checksums", digest);
    failures();
  }
}
