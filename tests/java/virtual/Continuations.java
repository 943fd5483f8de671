// Continuations nest, move between stacks that hold different monitors, and keep their classes loaded.
// HotSpot crashes when a continuation comes back under other monitors, so the output is stated.
// release: 21
// flags: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// modes: template compiled mixed stress
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

public class Continuations {
  static final ContinuationScope OUTER = new ContinuationScope("outer");
  static final ContinuationScope INNER = new ContinuationScope("inner");

  static void showTrace(Continuation continuation) {
    System.out.println(Arrays.stream(continuation.getStackTrace()).map(StackTraceElement::getMethodName).toList());
  }

  static void inner() {
    for (int i = 0; i < 8; i++) Continuation.yield(i % 2 == 0 ? OUTER : INNER);
    throw new IllegalStateException("from the inner one");
  }

  static void outer() {
    Continuation inner = new Continuation(INNER, Continuations::inner);
    try {
      while (!inner.isDone()) inner.run();
    } catch (IllegalStateException e) {
      System.out.println(e.getMessage());
    }
    Continuation.yield(OUTER);
  }

  static void nest() {
    Continuation outer = new Continuation(OUTER, Continuations::outer);
    outer.run();
    showTrace(outer);
    int runs = 1;
    for (; !outer.isDone(); runs++) outer.run();
    System.out.println(runs + " runs");
  }

  static int lockAfterYielding(int depth) {
    int below = depth == 0 ? 0 : lockAfterYielding(depth - 1);
    for (int i = 0; i < 3; i++) Continuation.yield(OUTER);
    synchronized (new int[0]) {
      return below + depth;
    }
  }

  static void runUnderLocks(Continuation continuation, int locks) {
    if (locks == 0) {
      continuation.run();
      return;
    }
    synchronized (new int[0]) {
      runUnderLocks(continuation, locks - 1);
    }
  }

  static void pin() {
    Continuation.pin();
    try {
      System.out.println(Continuation.isPinned(OUTER));
      Continuation.yield(OUTER);
    } catch (IllegalStateException e) {
      System.out.println(e.getMessage());
    }
    Continuation.unpin();
    System.out.println(Continuation.isPinned(OUTER));
  }

  public static class Yielder implements Runnable {
    // Nothing but the frame refers to the class while it is parked.
    public void run() {
      Continuation.yield(OUTER);
      System.out.println("still loaded");
    }
  }

  static void keepClass() throws Exception {
    byte[] bytes = Continuations.class.getResourceAsStream("Continuations$Yielder.class").readAllBytes();
    Class<?>[] hidden = {MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass()};
    Runnable[] task = {(Runnable) hidden[0].getConstructor().newInstance()};
    WeakReference<Class<?>> watched = new WeakReference<>(hidden[0]);
    Continuation continuation = new Continuation(OUTER, () -> task[0].run());
    continuation.run();
    hidden[0] = null;
    task[0] = null;
    System.gc();
    System.out.println(watched.get() != null);
    continuation.run();
  }

  public static void main(String[] arguments) throws Exception {
    nest();
    Continuation locking = new Continuation(OUTER, () -> System.out.println(lockAfterYielding(10)));
    for (int run = 0; !locking.isDone(); run++) runUnderLocks(locking, run % 3);
    new Continuation(OUTER, Continuations::pin).run();
    keepClass();
  }
}
