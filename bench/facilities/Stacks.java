package facilities;

import java.util.function.IntSupplier;
import steady.Kernels.Sizes;

/** The size is the depth of the stack. Results leave out the frames of the timer, which differ between VMs. */
final class Stacks {
  private static final int TIMES = 100;
  private static final StackWalker WALKER = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  private static int atDepth(int depth, IntSupplier work) {
    return depth == 0 ? work.getAsInt() : atDepth(depth - 1, work) + 1;
  }

  private static int repeatedAtDepth(int depth, IntSupplier work) {
    return atDepth(depth, () -> {
      int sum = 0;
      for (int i = 0; i < TIMES; i++) sum += work.getAsInt();
      return sum;
    });
  }

  @Sizes({5, 500})
  public static int throwThrough(int depth) {
    int sum = 0;
    for (int i = 0; i < TIMES; i++) {
      try {
        atDepth(depth, () -> { throw new IllegalStateException("thrown"); });
      } catch (IllegalStateException thrown) {
        sum += thrown.getMessage().length();
      }
    }
    return sum;
  }

  @Sizes({5, 500})
  public static int stackTrace(int depth) {
    return repeatedAtDepth(depth, () -> new Throwable().getStackTrace()[depth].getLineNumber());
  }

  @Sizes({5, 500})
  public static int walkStack(int depth) {
    return repeatedAtDepth(depth,
        () -> WALKER.walk(frames -> frames.limit(depth).mapToInt(frame -> frame.getMethodName().length()).sum()));
  }

  @Sizes({5, 500})
  public static int findCaller(int depth) {
    return repeatedAtDepth(depth, () -> WALKER.getCallerClass().getName().length());
  }
}
