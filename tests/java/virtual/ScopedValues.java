// Bindings follow a virtual thread between carriers, and outlast a StackOverflowError.
// release: 21
// preview: 21
public class ScopedValues {
  static final ScopedValue<Integer> LEVEL = ScopedValue.newInstance();

  static void descend() {
    ScopedValue.where(LEVEL, LEVEL.get() + 1).run(ScopedValues::descend);
  }

  static void check(int expected) {
    for (int i = 0; i < 50; i++) {
      Thread.yield();
      if (LEVEL.get() != expected)
        System.out.println("lost " + expected);
    }
  }

  void main() throws Exception {
    Thread[] threads = new Thread[20];
    for (int i = 0; i < threads.length; i++) {
      int level = i;
      threads[i] = Thread.startVirtualThread(() -> ScopedValue.where(LEVEL, level).run(() -> check(level)));
    }
    for (Thread thread : threads) thread.join();
    ScopedValue.where(LEVEL, 5).run(() -> {
      try {
        descend();
      } catch (StackOverflowError e) {
        System.out.println(LEVEL.get());
      }
    });
    System.out.println(LEVEL.isBound());
  }
}
