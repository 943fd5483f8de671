/** Has been running for a while, in compiled code, when Debugging attaches. */
public class LateDebuggee {
  static volatile boolean isHeld = true;
  static long sum;

  static void hold(boolean holds) throws InterruptedException {
    if (!holds)
      return;
    System.out.println("holding");
    while (isHeld) Thread.sleep(1);
    System.gc();
  }

  static void pause() {}

  static void serve(String spent, long stamp, String needed, int mode) throws InterruptedException {
    int size = spent.length() + (int) stamp;
    sum += size;
    hold(mode == 1);
    System.identityHashCode(needed);
    if (mode > 0) {
      System.gc();
      pause();
    }
    sum += needed.length() + mode;
  }

  public static void main(String[] args) throws Exception {
    String unused = "unused";
    for (int i = 0; i < 6000; i++) serve("spent", 7, "needed", Math.max(0, i - 5997));
    System.out.println(sum);
  }
}
