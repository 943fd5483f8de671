// The JNI functions that came after JDK 17.
// release: 25
// flags: --enable-native-access=ALL-UNNAMED
// modes: mixed
public class NewerJni {
  static native boolean isVirtual(Object thread);

  static native long encodedLength(String text);

  public static void main(String[] arguments) {
    System.loadLibrary("NewerJni");
    for (Object thread : new Object[] {Thread.currentThread(), Thread.ofVirtual().unstarted(() -> {}), null})
      System.out.println(isVirtual(thread));
    System.out.println(encodedLength("a\0\u00e9\u20ac\ud83d\ude00"));
  }
}
