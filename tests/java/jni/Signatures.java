// Native methods: finding them by name, passing every type in registers and on the stack, and narrow results.
// flags: -Xbatch
import static support.Show.*;

public class Signatures {
  static native double many(boolean z, byte b, char c, short s, int i, long j, float f1, double d1, float f2, double d2,
      float f3, double d3, float f4, double d4, float f5, double d5, int[] array, byte last);

  static native boolean asBoolean(int value);
  static native byte asByte(int value);
  static native char asChar(int value);
  static native short asShort(int value);
  static native float half(float value);
  static native long twice(long value);
  static native int overloaded(int[] array);
  static native int overloaded(String text);
  static native int under_scor\u00e9();
  static native int registered();
  static native void rebind(boolean register);
  native Object choose(Object first, Object second, int which);
  synchronized native boolean holdsOwnLock(boolean thenThrow);

  public static void main(String[] args) {
    kind("before loading", () -> twice(1));
    System.loadLibrary("Signatures");
    Signatures self = new Signatures();
    hot("many",
        ()
            -> many(true, (byte) -1, '\uffff', (short) -2, -3, 1L << 40, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, new int[7],
                (byte) -9));
    hot("narrow",
        () -> new Object[] {asBoolean(0x100), asBoolean(2), asByte(0x1ff), (int) asChar(-1), asShort(0x18000)});
    hot("wide", () -> half(3) + " " + twice(1L << 40));
    hot("names", () -> new int[] {overloaded(new int[0]), overloaded(""), under_scor\u00e9()});
    hot("references",
        () -> new Object[] {self.choose("a", null, 0), self.choose("a", null, 1), self.choose(1, 2, 2) == self});
    hot("synchronized", () -> self.holdsOwnLock(false) + " " + Thread.holdsLock(self));
    hot("synchronized, throwing", () -> outcome(() -> self.holdsOwnLock(true)) + " " + Thread.holdsLock(self));
    hot("registered on load", () -> registered());
    rebind(true);
    hot("registered again", () -> registered());
    rebind(false);
    hot("unregistered", () -> registered());
  }
}
