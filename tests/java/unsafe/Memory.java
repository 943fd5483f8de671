// Unsafe reads and writes fields, arrays and native memory at plain offsets, aligned or not.
// flags: -Xbatch --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// stress: 251
import static support.Show.*;

import java.util.List;
import jdk.internal.misc.Unsafe;

public class Memory {
  static final Unsafe U = Unsafe.getUnsafe();
  static final long BYTES = Unsafe.ARRAY_BYTE_BASE_OFFSET;
  static final long NUMBER = U.objectFieldOffset(Memory.class, "number");
  static final long OBJECT = U.objectFieldOffset(Memory.class, "object");
  static long shared = 5;
  int number = 1;
  Object object = "constructed";

  static class Lazy {
    static {
      System.out.println("initializing Lazy");
    }
  }

  static Object unaligned(Object base, long at) {
    U.setMemory(base, at, 32, (byte) 0x80);
    U.putLong(base, at + 1, 0x0102030405060708L);
    U.putShort(base, at + 9, (short) -2);
    U.putFloat(base, at + 11, 1.5f);
    U.putDouble(base, at + 15, -0.25);
    U.copyMemory(base, at, base, at + 3, 24);
    U.copySwapMemory(base, at + 4, base, at + 4, 8, 4);
    return List.of(U.getInt(base, at + 5), U.getByte(base, at), (int) U.getChar(base, at + 12),
        U.getShort(base, at + 12), U.getFloat(base, at + 14), U.getDouble(base, at + 18),
        U.getLongUnaligned(base, at + 3, true), U.getBoolean(base, at + 31));
  }

  // The plain reads must notice the writes through Unsafe.
  static Object atomics(Memory m) {
    return List.of(m.number, U.getAndAddInt(m, NUMBER, 2), m.number, U.compareAndSetInt(m, NUMBER, 1, 9),
        U.compareAndExchangeInt(m, NUMBER, 3, -1), m.number, m.object, U.getAndSetReference(m, OBJECT, "swapped"),
        m.object, U.compareAndExchangeReference(m, OBJECT, null, "no"),
        U.compareAndSetReference(m, OBJECT, "swapped", 1.5), m.object);
  }

  public static void main(String[] args) throws Exception {
    long address = U.reallocateMemory(U.allocateMemory(8), 32);
    hot("array", () -> unaligned(new byte[32], BYTES));
    hot("native", () -> unaligned(null, address));
    U.putAddress(address, -2);
    show("address", U.getAddress(address) + " " + U.addressSize() + " " + U.pageSize() + " " + U.isBigEndian());
    U.freeMemory(address);
    hot("atomics", () -> atomics(new Memory()));
    hot("reference array",
        ()
            -> U.getReference(
                new String[] {"a", "b", "c"}, Unsafe.ARRAY_OBJECT_BASE_OFFSET + 2L * Unsafe.ARRAY_OBJECT_INDEX_SCALE));
    java.lang.reflect.Field field = Memory.class.getDeclaredField("shared");
    U.putLongVolatile(U.staticFieldBase(field), U.staticFieldOffset(field), 1L << 40);
    show("static", shared);
    hot("no constructor", () -> ((Memory) U.allocateInstance(Memory.class)).object);
    for (Class<?> type : List.of(Number.class, List.class, int[].class, int.class, Class.class)) {
      kind("allocate " + type, () -> U.allocateInstance(type));
    }
    show("pending", U.shouldBeInitialized(Lazy.class));
    U.ensureClassInitialized(Lazy.class);
    show("pending", U.shouldBeInitialized(Lazy.class));
    exec("throw", () -> U.throwException(new Exception("checked")));
    kind("too much", () -> U.allocateMemory(Long.MAX_VALUE / 2));
    kind("no such field", () -> U.objectFieldOffset(Memory.class, "absent"));
  }
}
