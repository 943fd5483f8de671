// Static, instance and volatile fields of every type keep their values and leave their neighbours alone.
// flags: -Xbatch
import static support.Edges.LONGS;
import static support.Edges.mix;

public class Fields {
  static class Base {
    byte b;
    long j;
    Object hidden = "base";
  }

  static class Derived extends Base {
    boolean z;
    char c;
    short s;
    int i;
    float f;
    double d;
    Object hidden = "derived";
    volatile byte volatileByte;
    volatile long volatileLong;
    volatile double volatileDouble;
    volatile Object volatileObject;
  }

  interface Constants {
    long[] INHERITED = {42};
  }

  static class Statics implements Constants {
    static boolean z;
    static byte b;
    static char c;
    static short s;
    static volatile int i;
    static long j;
    static float f;
    static double d;
    static Object o;
  }

  static void write(Derived to, long value) {
    Statics.j = to.volatileLong = to.j = value;
    Statics.d = to.volatileDouble = to.d = value;
    Statics.f = to.f = value;
    Statics.i = to.i = (int) value;
    Statics.s = to.s = (short) value;
    Statics.c = to.c = (char) ~value;
    Statics.b = to.volatileByte = to.b = (byte) value;
    Statics.z = to.z = value < 0;
    Statics.o = to.volatileObject = new long[] {value};
  }

  static long read(Derived from) {
    long digest = mix(mix(from.b, from.j), mix(from.c, from.s)) + mix(from.z ? 1 : 0, from.f) + mix(from.i, from.d);
    digest += mix(from.volatileByte + from.volatileLong, from.volatileDouble) + ((long[]) from.volatileObject)[0];
    digest = mix(digest, mix(Statics.b, Statics.j) + mix(Statics.c, Statics.s) + mix(Statics.i, Statics.d));
    return digest + mix(Statics.z ? 1 : 0, Statics.f) + ((long[]) Statics.o)[0] + Statics.INHERITED[0];
  }

  static int aliased(Derived a, Derived b) {
    a.i = 1;
    b.i = 2;
    int first = a.i;
    clear(b);
    return first * 10 + a.i;
  }

  static synchronized void clear(Derived object) {
    object.i = 0;
  }

  public static void main(String[] args) {
    Derived object = new Derived();
    System.out.println(object.hidden + " " + ((Base) object).hidden + " " + object.d + object.z + Statics.o);
    for (long value : LONGS) {
      long digest = 0;
      for (int i = 0; i < 50; i++) {
        write(object, value + i);
        digest = mix(digest, read(object)) + aliased(object, i % 2 == 0 ? object : new Derived());
      }
      System.out.println(value + " " + digest);
    }
  }
}
