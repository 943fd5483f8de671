// StackWalker sees the same frames in every tier, in batches, with and without reflection frames.
// flags: -Xbatch
// stress: 503
import static java.lang.StackWalker.Option.*;
import static support.Show.*;

import java.util.stream.Stream;

public class Walking {
  static final StackWalker CLASSES = StackWalker.getInstance(RETAIN_CLASS_REFERENCE);

  static class Callee {
    public static Class<?> caller() {
      return CLASSES.getCallerClass();
    }

    public static Object frames(StackWalker walker) {
      return walker.walk(frames -> frames.limit(5).map(StackWalker.StackFrame::getMethodName).toList());
    }
  }

  static Object details(long unused) {
    return CLASSES.walk(frames -> frames.limit(2).map(Walking::describe).toList());
  }

  static String describe(StackWalker.StackFrame frame) {
    return frame + " " + frame.getByteCodeIndex() + " " + frame.getDescriptor() + " " + frame.getDeclaringClass();
  }

  static long count(int depth) {
    return depth == 0 ? StackWalker.getInstance().walk(Stream::count) : count(depth - 1);
  }

  public static void main(String[] args) throws Exception {
    hot("caller", () -> Callee.caller());
    hot("caller through a method reference", Callee::caller);
    hot("caller through reflection", () -> Callee.class.getMethod("caller").invoke(null));
    hot("details", () -> details(1));
    for (StackWalker walker : new StackWalker[] {CLASSES, StackWalker.getInstance(SHOW_REFLECT_FRAMES)}) {
      show("reflection", Callee.class.getMethod("frames", StackWalker.class).invoke(null, walker));
    }
    eval("hidden", () -> Callee.frames(StackWalker.getInstance(SHOW_HIDDEN_FRAMES)));
    for (int depth : new int[] {0, 5, 6, 7, 40, 2000}) show("count", count(depth));
    eval("nested", () -> CLASSES.walk(frames -> frames.map(frame -> count(1) > 2).toList()));
    eval("escaped stream", () -> CLASSES.walk(frames -> frames).count());
    eval("no classes", () -> StackWalker.getInstance().getCallerClass());
    eval("throwing", () -> CLASSES.walk(frames -> 1 / args.length));
  }
}
