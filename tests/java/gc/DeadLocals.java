// Compiled code keeps no dead local alive, but obeys reachabilityFence and keeps an object whose lock it holds.
// flags: -Xbatch
// modes: compiled mixed stress
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;

public class DeadLocals {
  static boolean survives(Reference<Object> reference, boolean collect) {
    if (collect)
      System.gc();
    return !reference.refersTo(null);
  }

  static boolean dead(boolean collect) {
    Object local = new Object();
    return survives(new WeakReference<>(local), collect);
  }

  static boolean fenced(boolean collect) {
    Object local = new Object();
    boolean result = survives(new WeakReference<>(local), collect);
    Reference.reachabilityFence(local);
    return result;
  }

  static boolean locked(boolean collect) {
    Object local = new Object();
    synchronized (local) {
      return survives(new WeakReference<>(local), collect);
    }
  }

  public static void main(String[] args) {
    for (int i = 0; i <= 3000; i++) {
      boolean last = i == 3000;
      boolean dead = dead(last), fenced = fenced(last), locked = locked(last);
      if (last)
        System.out.println(dead + " " + fenced + " " + locked);
    }
  }
}
