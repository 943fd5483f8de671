// The JNI functions that exist once per primitive type: fields, the nine forms of call, and arrays.
// stress: 11
public class Primitives {
  boolean Z;
  byte B;
  char C;
  short S;
  int I;
  long J;
  float F;
  double D;
  static boolean sharedZ;
  static byte sharedB;
  static char sharedC;
  static short sharedS;
  static int sharedI;
  static long sharedJ;
  static float sharedF;
  static double sharedD;

  boolean own(boolean value) {
    return !value;
  }
  byte own(byte value) {
    return ++value;
  }
  char own(char value) {
    return ++value;
  }
  short own(short value) {
    return ++value;
  }
  int own(int value) {
    return ++value;
  }
  long own(long value) {
    return ++value;
  }
  float own(float value) {
    return ++value;
  }
  double own(double value) {
    return ++value;
  }
  static boolean shared(boolean value) {
    return value;
  }
  static byte shared(byte value) {
    return --value;
  }
  static char shared(char value) {
    return --value;
  }
  static short shared(short value) {
    return --value;
  }
  static int shared(int value) {
    return --value;
  }
  static long shared(long value) {
    return --value;
  }
  static float shared(float value) {
    return --value;
  }
  static double shared(double value) {
    return --value;
  }

  static native void run(Primitives receiver);

  public static void main(String[] args) {
    System.loadLibrary("Primitives");
    Primitives p = new Primitives() {
      int own(int value) {
        return 0;
      }
      double own(double value) {
        return 0;
      }
    };
    run(p);
    support.Show.show("fields", new Object[] {p.Z, p.B, (int) p.C, p.S, p.I, p.J, p.F, p.D});
    support.Show.show(
        "statics", new Object[] {sharedZ, sharedB, (int) sharedC, sharedS, sharedI, sharedJ, sharedF, sharedD});
  }
}
