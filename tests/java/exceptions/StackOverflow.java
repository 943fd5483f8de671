// A StackOverflowError can be caught again and again, and releases the locks of the frames that it ends.
// stress: 1009
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;

public class StackOverflow {
  static final Object LOCK = new Object();
  static MethodHandle handle;
  static int entered, left;

  static void plain() {
    plain();
  }

  static synchronized void locked() {
    synchronized (LOCK) {
      synchronized (new Object()) {
        locked();
      }
    }
  }

  static long wide(long a, long b, long c, long d, double e, double f, Object g, Object h, long i, long j) {
    return wide(b, c, d, a, f, e, h, g, j, i) + a + b + c + d + (long) (e * f) + i + j;
  }

  static void counted() {
    entered++;
    try {
      counted();
    } finally {
      left++;
    }
  }

  static void throughNative() throws Throwable {
    try {
      StackOverflow.class.getDeclaredMethod("throughNative").invoke(null);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  static void throughHandle() throws Throwable {
    handle.invokeExact();
  }

  // Calls into the VM and allocates with almost no stack left.
  static int atTheEdge() {
    try {
      return atTheEdge();
    } catch (StackOverflowError e) {
      return new int[3][3].clone().length + new Object().toString().intern().indexOf('@');
    }
  }

  static int depth(int remaining) {
    return remaining == 0 ? 0 : 1 + depth(remaining - 1);
  }

  static void overflow() {
    for (int round = 0; round < 3; round++) {
      exec("plain", StackOverflow::plain);
      exec("locked", StackOverflow::locked);
      show("still held", Thread.holdsLock(LOCK) || Thread.holdsLock(StackOverflow.class));
      eval("wide", () -> wide(1, 2, 3, 4, 5, 6, "", "", 7, 8));
      exec("counted", StackOverflow::counted);
      show("finally blocks missed", entered - left);
      exec("handle", StackOverflow::throughHandle);
      eval("edge", StackOverflow::atTheEdge);
    }
  }

  public static void main(String[] args) throws Throwable {
    // HotSpot's interpreter holds about 9,000 such frames in its default stack.
    show("default stack", depth(8900));
    handle = MethodHandles.lookup().findStatic(StackOverflow.class, "throughHandle", MethodType.methodType(void.class));
    new Object().toString();
    overflow();
    for (long size : new long[] {1, 300_000}) {
      Thread thread = new Thread(null, StackOverflow::overflow, "small", size);
      thread.start();
      thread.join();
    }
    Thread large = new Thread(null, () -> show("large stack", depth(200_000)), "large", 64 << 20);
    large.start();
    large.join();
    try {
      plain();
    } catch (StackOverflowError e) {
      show("trace", e.getStackTrace().length + " " + e.getStackTrace()[1]);
    }
    kind("reflection", StackOverflow::throughNative);
  }
}
