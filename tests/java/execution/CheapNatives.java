// The native methods that run without JNI, on the cases that they serve and on those that they hand back.
// flags: -Xbatch --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import static support.Show.*;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import jdk.internal.misc.Unsafe;

public class CheapNatives {
  static final Unsafe UNSAFE = Unsafe.getUnsafe();

  static String accesses(Object base, long offset) {
    UNSAFE.putLongVolatile(base, offset, -1);
    UNSAFE.putByte(base, offset, (byte) 0x80);
    UNSAFE.putChar(base, offset + 2, '\u8001');
    return Arrays
        .asList(UNSAFE.getByte(base, offset), UNSAFE.getShort(base, offset + 2), (int) UNSAFE.getChar(base, offset + 2),
            UNSAFE.getIntVolatile(base, offset), UNSAFE.getLong(base, offset),
            UNSAFE.compareAndSetInt(base, offset + 4, 0, 1), UNSAFE.compareAndSetInt(base, offset + 4, -1, 2),
            UNSAFE.compareAndSetLong(base, offset, UNSAFE.getLong(base, offset), 1L << 33),
            UNSAFE.getLong(base, offset))
        .toString();
  }

  static void copy(String label, Object from, int fromIndex, Object[] to, int toIndex, int length) {
    hot(label, () -> {
      System.arraycopy(from, fromIndex, to, toIndex, length);
      return Arrays.toString(to);
    });
  }

  public static void main(String[] args) {
    long address = UNSAFE.allocateMemory(8);
    hot("in an array", () -> accesses(new long[1], Unsafe.ARRAY_LONG_BASE_OFFSET));
    hot("outside the heap", () -> accesses(null, address));

    copy("into a wider type", new String[] {"a", "b"}, 0, new Object[3], 1, 2);
    copy("into a narrower type", new Object[] {"a", "b"}, 0, new String[2], 0, 2);
    copy("a wrong element", new Object[] {"a", 1}, 0, new String[2], 0, 2);
    copy("a length that overflows", new Object[2], 1, new Object[2], 1, Integer.MAX_VALUE);
    copy("a negative index", new Object[2], -1, new Object[2], 0, 0);
    copy("no array", "text", 0, new Object[2], 0, 0);
    copy("a primitive array", new int[2], 0, new Object[2], 0, 1);

    Class<?>[] types = {int.class, long.class, Object.class, Runnable.class, int[].class, Object[].class};
    for (Class<?> type : types) {
      StringBuilder line = new StringBuilder();
      for (Class<?> other : types) line.append(type.isAssignableFrom(other) ? 'y' : 'n');
      show(type.getName(),
          line + " " + type.isInstance(new int[0]) + " " + type.isInstance(null) + " " + type.isArray() + " "
              + type.isInterface() + " " + type.isPrimitive());
    }
    kind("assignable from null", () -> Object.class.isAssignableFrom(null));
    hot("hash of null", () -> System.identityHashCode(null));
    hot("bits", () -> Float.intBitsToFloat(Float.floatToRawIntBits(-1.5f) + 1) + " " + StrictMath.sqrt(-0.0));
    WeakReference<Object> weak = new WeakReference<>(args);
    hot("refers to", () -> weak.refersTo(args) + " " + weak.refersTo(null) + " " + (weak.get() == args));
  }
}
