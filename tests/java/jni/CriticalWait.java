// A thread stays in a critical section until another has been through young and full collections.
// flags: -Xmx32m --enable-native-access=ALL-UNNAMED
// stress: 20011
public class CriticalWait {
  static volatile Object garbage;

  // Sets the first element, waits for the second, and sets the third.
  static native void hold(int[] signals);

  public static void main(String[] args) throws Exception {
    System.loadLibrary("CriticalWait");
    int[] signals = new int[3];
    var holder = new Thread(() -> hold(signals));
    holder.start();
    while (signals[0] == 0) Thread.sleep(1);
    var weak = new java.lang.ref.WeakReference<>(new Object());
    for (int i = 0; i < 10_000; i++) garbage = new byte[10_000];
    System.gc();
    System.out.println("collected meanwhile: " + (weak.get() == null));
    signals[1] = 1;
    holder.join();
    System.out.println(java.util.Arrays.toString(signals));
  }
}
