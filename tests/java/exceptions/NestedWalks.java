// A stack walk keeps its place over many batches, also while other walks begin and end inside it.
// stress: 10007
import static support.Show.*;

import java.lang.StackWalker.StackFrame;
import java.util.Iterator;
import java.util.stream.Stream;

public class NestedWalks {
  static final StackWalker WALKER = StackWalker.getInstance();

  static String interleave(Stream<StackFrame> frames) {
    Iterator<StackFrame> outer = frames.iterator();
    StringBuilder lines = new StringBuilder();
    while (outer.hasNext()) {
      StackFrame next = WALKER.walk(inner -> {
        lines.append(inner.findFirst().get().getMethodName().charAt(0));
        for (int skipped = 0; skipped < 6 && outer.hasNext(); skipped++) lines.append(outer.next().getLineNumber());
        return outer.hasNext() ? outer.next() : null;
      });
      lines.append(next).append('\n');
    }
    return lines.toString();
  }

  static String descend(int depth) {
    if (depth == 0)
      return WALKER.walk(NestedWalks::interleave);
    if (depth % 3 == 0)
      return descend(depth - 1);
    return descend(depth - 1);
  }

  public static void main(String[] args) {
    for (int depth : new int[] {0, 27, 28, 29, 30, 31, 1500}) show("depth " + depth, descend(depth));
    Stream<StackFrame> escaped = WALKER.walk(frames -> frames);
    eval("after the walk", escaped::count);
  }
}
