// An interpreted frame keeps a local's object after its last use, which programs that hold a lock file rely on.
// modes: bytecode template
import java.lang.ref.WeakReference;

public class InterpretedLocals {
  public static void main(String[] args) {
    Object held = new Object();
    WeakReference<Object> reference = new WeakReference<>(held);
    System.gc();
    System.out.println("after its last use: " + !reference.refersTo(null));
    held = null;
    System.gc();
    System.out.println("once overwritten: " + !reference.refersTo(null));
  }
}
