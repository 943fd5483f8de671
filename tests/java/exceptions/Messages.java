// The VM's own exceptions have HotSpot's classes and messages, and keep them in hot code.
// flags: -Xbatch
// stress: 503
import static support.Show.*;

import java.lang.reflect.Array;
import java.util.List;

public class Messages {
  static class Uncloneable {
    Object copy() throws CloneNotSupportedException {
      return clone();
    }
  }

  static native void unlinked(int[] array, String text);

  static void copy(Object from, int start, Object to, int at, int length) {
    hotExec("arraycopy", () -> System.arraycopy(from, start, to, at, length));
  }

  public static void main(String[] args) {
    Object text = "text", own = new Uncloneable(), numbers = new int[1][1], sql = new java.sql.Date(0);
    hot("same module", () -> (Integer) text);
    hot("two modules", () -> (List<?>) own);
    hot("unnamed module", () -> (Messages) own);
    hot("platform loader", () -> (Runnable) sql);
    hot("array", () -> (long[]) numbers);
    hot("object array", () -> (Messages[]) (Object) args);
    hot("Class.cast", () -> Integer.class.cast(text));
    hot("divide", () -> 1 / args.length);
    hot("remainder", () -> 1L % args.length);
    hot("charAt", () -> "abc".charAt(3));
    hot("addExact", () -> Math.addExact(Integer.MAX_VALUE, args.length + 1));
    hot("checkIndex", () -> java.util.Objects.checkIndex(-1, args.length));
    hot("clone", () -> new Uncloneable().copy());
    hotExec("unlinked", () -> unlinked(null, null));
    exec("notify", text::notify);
    exec("wait", text::wait);
    exec("negative wait", () -> text.wait(-1));
    exec("negative sleep", () -> Thread.sleep(-1));
    eval("forName", () -> Class.forName("no.Such"));
    eval("forName with slashes", () -> Class.forName("java/lang/String"));
    eval("forName of an array", () -> Class.forName("[Lno.Such;"));
    eval("Array.get", () -> Array.get(text, 0));
    eval("Array.getInt", () -> Array.getInt(new long[1], 0));
    eval("Array.get index", () -> Array.get(new long[1], 1));
    exec("Array.set", () -> Array.set(new String[1], 0, 1));
    eval("Array.newInstance", () -> Array.newInstance(int.class, -3));
    eval("Array.newInstance of void", () -> Array.newInstance(void.class, 1));
    eval("largest array", () -> new long[Integer.MAX_VALUE]);
    copy(null, 0, new int[1], 0, 0);
    copy(text, 0, new int[1], 0, 0);
    copy(new int[1], 0, text, 0, 0);
    copy(new int[1], 0, new long[1], 0, 0);
    copy(new int[1], 0, new Object[1], 0, 0);
    copy(new Object[1], 0, new int[1], 0, 0);
    copy(new int[2], -1, new int[2], 0, 1);
    copy(new byte[2], 0, new byte[2], -1, 1);
    copy(new char[2], 0, new char[2], 0, -1);
    copy(new long[2], 1, new long[5], 0, 2);
    copy(new String[5], 0, new String[2], 1, 2);
    copy(new String[5], Integer.MAX_VALUE, new String[2], 0, 2);
    copy(new Object[] {"a", 1}, 0, new String[2], 0, 2);
    copy(new Integer[] {1}, 0, new String[2], 0, 1);
  }
}
