package recent;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/** Calls of a C function that adds two ints. */
final class Foreign {
  private static final int CALLS = 100_000;

  static {
    System.loadLibrary("recent");
  }

  private static final MethodHandle DOWNCALL = Linker.nativeLinker().downcallHandle(
      SymbolLookup.loaderLookup().findOrThrow("add"), FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_INT));

  private static native int add(int left, int right);

  public static int jniCalls() {
    int sum = 0;
    for (int i = 0; i < CALLS; i++) sum = add(sum, i);
    return sum;
  }

  public static int downcalls() throws Throwable {
    int sum = 0;
    for (int i = 0; i < CALLS; i++) sum = (int) DOWNCALL.invokeExact(sum, i);
    return sum;
  }
}
