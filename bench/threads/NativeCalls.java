// Times a JNI call and a downcall of a C function that adds two ints. NativeCalls.c has both.
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

public class NativeCalls {
  static final int CALLS = 10_000_000;

  static {
    System.loadLibrary("NativeCalls");
  }

  static final MethodHandle DOWNCALL = Linker.nativeLinker().downcallHandle(
      SymbolLookup.loaderLookup().findOrThrow("add"), FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT));

  static native int add(int left, int right);

  interface Loop {
    int run() throws Throwable;
  }

  static int throughJni() {
    int sum = 0;
    for (int i = 0; i < CALLS; i++) sum = add(sum, 1);
    return sum;
  }

  static int throughDowncall() throws Throwable {
    int sum = 0;
    for (int i = 0; i < CALLS; i++) sum = (int) DOWNCALL.invokeExact(sum, 1);
    return sum;
  }

  static void time(String name, Loop loop) throws Throwable {
    long best = Long.MAX_VALUE;
    for (int round = 0; round < 8; round++) {
      long start = System.nanoTime();
      if (loop.run() != CALLS)
        throw new AssertionError(name);
      best = Math.min(best, System.nanoTime() - start);
    }
    System.out.printf("%-8s %5.1f ns%n", name, best / (double) CALLS);
  }

  public static void main(String[] arguments) throws Throwable {
    time("JNI", NativeCalls::throughJni);
    time("downcall", NativeCalls::throughDowncall);
  }
}
