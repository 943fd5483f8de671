// A NullPointerException says what failed and what was null.
// flags: -Xbatch
// stress: 503
import static support.Show.*;

import java.util.List;

public class NullMessages {
  static NullMessages none;
  static long[][] grid = new long[200][];
  NullMessages next;
  int count;
  double[] values;

  static NullMessages find(String name, int[] keys, List<String> more) {
    return null;
  }

  private void own() {}

  final int inlined() {
    return 1;
  }

  int throughThis() {
    return next.count;
  }

  static void lock(Object monitor) {
    synchronized (monitor) {
      none = null;
    }
  }

  public static void main(String[] args) {
    NullMessages one = new NullMessages();
    List<String> list = null;
    Integer boxed = null;
    Object[] objects = null;
    byte[] bytes = null;
    RuntimeException exception = null;
    int index = args.length;
    hot("read field", () -> none.count);
    hot("write field", () -> one.next.next.count = 1);
    hot("this", one::throughThis);
    hot("length", () -> one.values.length);
    hot("load", () -> grid[150][0]);
    hot("store", () -> grid[index][0] = 1);
    hot("computed index", () -> grid[index + 1][0]);
    hot("index from a field", () -> grid[one.count][0]);
    hot("far element", () -> bytes[1 << 30]);
    hot("object store", () -> objects[-1] = "");
    hot("virtual", () -> none.equals(one));
    hot("inlined", () -> none.inlined());
    hot("interface", () -> list.subList(0, 1));
    hotExec("private", () -> none.own());
    hot("result", () -> find("", null, list).values);
    hot("unboxing", () -> boxed + 1);
    hot("getClass", () -> none.getClass());
    hot("either", () -> (index == 0 ? none : one).count);
    hot("cast", () -> ((String) (Object) list).length());
    hot("constant", () -> ((int[]) null)[0]);
    hotExec("monitor", () -> lock(null));
    hot("throw", () -> { throw exception; });
    hot("explicit", () -> { throw new NullPointerException(); });
    eval("reflective", () -> NullPointerException.class.getConstructor().newInstance());
    one.next = new NullMessages();
    one.next.next = one;
    eval("long path", () -> one.next.next.next.next.next.next.values[0]);
  }
}
