// Var handles on fields, arrays and byte views, in every access mode and for narrow and wide types.
// flags: -Xbatch
// stress: 1009
import static java.lang.invoke.MethodHandles.*;
import static support.Show.*;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import support.Threads;

public class VarHandles {
  static final VarHandle WIDE, NAME, RATIO;
  static final VarHandle BYTES = arrayElementVarHandle(byte[].class);
  static final VarHandle OBJECTS = arrayElementVarHandle(Object[].class);
  static final VarHandle VIEW = byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  static final VarHandle BUFFER = byteBufferViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static float ratio;
  long wide;
  String name;

  static {
    try {
      WIDE = lookup().findVarHandle(VarHandles.class, "wide", long.class);
      NAME = lookup().findVarHandle(VarHandles.class, "name", String.class);
      RATIO = lookup().findStaticVarHandle(VarHandles.class, "ratio", float.class);
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  static Object modes(VarHandles o) {
    WIDE.setRelease(o, 1L << 40);
    NAME.setOpaque(o, "a");
    RATIO.setVolatile(-0f);
    VarHandle.fullFence();
    return List.of((long) WIDE.getAndAdd(o, -1L), (long) WIDE.getAndBitwiseXor(o, 0xffL),
        (long) WIDE.compareAndExchange(o, 0L, 1L), WIDE.getAcquire(o), NAME.compareAndSet(o, "b", "c"),
        NAME.compareAndSet(o, "a", "b"), (String) NAME.getAndSet(o, null), RATIO.compareAndSet(0f, 1f),
        (float) RATIO.getAndAdd(1.5f), ratio);
  }

  public static void main(String[] args) throws Exception {
    hot("modes", () -> modes(new VarHandles()));
    hot("narrow", () -> {
      byte[] bytes = {1, -2, 3};
      return new Object[] {
          BYTES.compareAndSet(bytes, 1, (byte) -2, (byte) 127), BYTES.getAndAdd(bytes, 1, (byte) 1), bytes};
    });
    hot("unaligned view", () -> (long) VIEW.get(new byte[] {0, 1, 2, 3, 4, 5, 6, 7, 8}, 1));
    hot("view index", () -> (long) VIEW.get(new byte[8], 1));
    kind("unaligned atomic", () -> VIEW.getVolatile(new byte[16], 1));
    ByteBuffer direct = ByteBuffer.allocateDirect(16).putInt(4, 0x01020304);
    hot("direct buffer", () -> (int) BUFFER.getVolatile(direct, 4));
    hotExec("array store", () -> OBJECTS.setVolatile(new String[1], 0, 1));
    hot("null holder", () -> (long) WIDE.get((VarHandles) null));
    kind("unsupported", () -> NAME.getAndAdd(new VarHandles(), "x"));
    kind("wrong type", () -> WIDE.set(new VarHandles(), "x"));

    VarHandles shared = new VarHandles();
    byte[] neighbours = new byte[4];
    Threads.together(4, index -> {
      for (int i = 0; i < 5000; i++) {
        WIDE.getAndAdd(shared, 1L);
        BYTES.getAndAdd(neighbours, index, (byte) (index + 1));
      }
    });
    show("contended", new Object[] {shared.wide, neighbours});
  }
}
