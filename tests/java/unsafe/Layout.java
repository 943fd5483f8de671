// What libraries assume about offsets: look-alike classes agree, fields are aligned, and padding stays in place.
// flags: -XX:-RestrictContended
// flags: --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.vm.annotation=ALL-UNNAMED
import static support.Show.*;

import java.lang.reflect.AccessibleObject;
import java.util.List;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.Contended;

public class Layout {
  static final Unsafe U = Unsafe.getUnsafe();

  static class LikeAccessibleObject {
    boolean first;
    volatile Object second;
  }

  static class Mixed {
    byte a;
    long b;
    short c;
    Object d;
    double e;
    int f;
  }

  static class Head {
    long head;
  }

  static class Padding extends Head {
    long p0, p1, p2, p3, p4, p5, p6, p7;
  }

  static class Tail extends Padding {
    long tail;
  }

  static class Groups {
    int plain;
    @Contended long alone;
    @Contended("pair") int left;
    @Contended("pair") int right;
  }

  @Contended
  static class Whole {
    int inside;
  }

  static long offset(Class<?> type, String name) {
    return U.objectFieldOffset(type, name);
  }

  static boolean apart(Class<?> type, String one, String other) {
    return Math.abs(offset(type, one) - offset(type, other)) >= 128;
  }

  public static void main(String[] args) throws Exception {
    AccessibleObject field = String.class.getDeclaredField("value");
    U.putBoolean(field, offset(LikeAccessibleObject.class, "first"), true);
    show("opened through a look-alike", ((java.lang.reflect.Field) field).get("ab"));
    show("aligned",
        List.of(offset(Mixed.class, "b") % 8, offset(Mixed.class, "c") % 2, offset(Mixed.class, "e") % 8,
            offset(Mixed.class, "f") % 4));
    show("arrays",
        List.of(U.arrayBaseOffset(byte[].class) % 8, U.arrayBaseOffset(long[].class) % 8,
            Integer.bitCount(U.arrayIndexScale(Object[].class)), U.arrayIndexScale(char[].class)));
    show("padding", offset(Tail.class, "tail") - offset(Head.class, "head"));
    show("contended",
        List.of(apart(Groups.class, "plain", "alone"), apart(Groups.class, "alone", "left"),
            apart(Groups.class, "left", "right"), offset(Whole.class, "inside") >= 128));
    show("contended in the JDK", apart(Thread.class, "threadLocalRandomSeed", "name"));
  }
}
