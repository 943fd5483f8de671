// Traces have exact lines through inlined code, hide lambda and method-handle frames, and stop at 1,024 frames.
// flags: -Xbatch
// stress: 1009
import static support.Show.*;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.stream.Stream;

public class StackTraces {
  static class Custom extends RuntimeException {
    Custom() {
      this("custom");
    }

    Custom(String message) {
      super(message);
    }

    @Override
    public Throwable fillInStackTrace() {
      return super.fillInStackTrace();
    }
  }

  static class Initialized {
    static final StackTraceElement[] TRACE = new Throwable().getStackTrace();
  }

  static int leaf(int[] array) {
    int first = array[0];
    return first / array[1];
  }

  static int middle(int[] array) {
    return leaf(array) + 1;
  }

  static Throwable deep(int depth) {
    return depth == 0 ? new Throwable() : deep(depth - 1);
  }

  static Object traceOf(Statement statement) {
    try {
      statement.run();
      return "no exception";
    } catch (Throwable thrown) {
      return thrown.getStackTrace();
    }
  }

  public static void main(String[] args) throws Throwable {
    hot("null", () -> traceOf(() -> middle(null)));
    hot("index", () -> traceOf(() -> middle(new int[1])));
    hot("division", () -> traceOf(() -> middle(new int[2])));
    hot("constructors", () -> new Custom().getStackTrace());
    MethodHandle handle =
        MethodHandles.lookup().findStatic(StackTraces.class, "middle", MethodType.methodType(int.class, int[].class));
    hot("method handle", () -> traceOf(() -> handle.invoke((Object) null)));
    show("native", traceOf(() -> System.arraycopy(args, 0, args, 1, 1)));
    show("library", traceOf(() -> Stream.of("x").map(Integer::valueOf).toList()));
    show("initializer", Initialized.TRACE);
    show("current thread", Thread.currentThread().getStackTrace());
    eval("reflection",
        () -> ((Throwable) StackTraces.class.getDeclaredMethod("deep", int.class).invoke(null, 1)).getStackTrace());
    for (int depth : new int[] {1021, 1022, 1023, 3000}) {
      StackTraceElement[] trace = deep(depth).getStackTrace();
      show("depth " + depth, trace.length + " " + trace[trace.length - 1]);
    }
    StackTraceElement top = deep(0).getStackTrace()[0];
    show("element",
        Arrays.asList(top.getClassLoaderName(), top.getModuleName(), top.getFileName(), top.isNativeMethod()));
    show("refilled", deep(3).fillInStackTrace().getStackTrace());
    new IllegalStateException("outer", deep(1)).printStackTrace(System.out);
  }
}
