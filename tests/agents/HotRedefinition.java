import java.lang.instrument.ClassDefinition;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.function.IntSupplier;

/**
 * HotRedefinition SEED SWAPS: redefines hot, inlined classes at random while threads call them. Each version returns a
 * higher number, and a call that begins after a swap must not see a lower one.
 */
public class HotRedefinition {
  static final int FIRST = 0x41414141;

  static class Static {
    static int get() {
      return FIRST;
    }
  }

  static class Virtual {
    int get() {
      int[] garbage = {FIRST};
      last = garbage;
      return garbage[0];
    }
  }

  interface Default {
    default int get() {
      return FIRST;
    }
  }

  static class Locked {
    synchronized int get() {
      int number = 0;
      for (int i = 0; i < 20; i++) number = Math.max(number, inner());
      return number;
    }

    private int inner() {
      try {
        throw FAILURE;
      } catch (IllegalStateException e) {
        return FIRST;
      }
    }
  }

  static class Lambda {
    static int get() {
      IntSupplier supplier = () -> FIRST;
      return supplier.getAsInt();
    }
  }

  static class Handled {
    static int get() {
      return FIRST;
    }
  }

  static final Class<?>[] CLASSES = {
      Static.class, Virtual.class, Default.class, Locked.class, Lambda.class, Handled.class};
  static final AtomicIntegerArray floors = new AtomicIntegerArray(CLASSES.length);
  static final AtomicLongArray rounds = new AtomicLongArray(3);
  static final IllegalStateException FAILURE = new IllegalStateException();
  static final MethodHandle HANDLE;
  static Object last;
  static volatile boolean isOver;

  static {
    try {
      HANDLE = MethodHandles.lookup().findStatic(Handled.class, "get", MethodType.methodType(int.class));
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  static void check(int index, int floor, int seen) {
    if (seen < floor)
      throw new AssertionError(CLASSES[index] + " gave " + seen + " after " + floor);
  }

  static void callAll(Virtual virtual, Default inherited, Locked locked) throws Throwable {
    check(0, floors.get(0), Static.get());
    check(1, floors.get(1), virtual.get());
    check(2, floors.get(2), inherited.get());
    check(3, floors.get(3), locked.get());
    check(4, floors.get(4), Lambda.get());
    check(5, floors.get(5), (int) HANDLE.invokeExact());
  }

  static void work(int index) {
    Virtual virtual = new Virtual() {};
    Default inherited = new Default() {};
    Locked locked = new Locked();
    try {
      for (; !isOver; rounds.incrementAndGet(index)) callAll(virtual, inherited, locked);
    } catch (Throwable failure) {
      failure.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  static String text(int number) {
    return new String(new char[] {
        (char) (number >> 24), (char) (number >> 16 & 255), (char) (number >> 8 & 255), (char) (number & 255)});
  }

  public static void main(String[] args) throws Exception {
    Random random = new Random(Long.parseLong(args[0]));
    List<Thread> threads = new ArrayList<>();
    for (int i = 0; i < rounds.length(); i++) {
      int index = i;
      threads.add(new Thread(() -> work(index)));
      threads.get(i).start();
    }
    int swaps = Integer.parseInt(args[1]);
    for (int number = FIRST + 1; number <= FIRST + swaps; number++) {
      long goal = rounds.get(0) + (1 << random.nextInt(16));
      while (rounds.get(0) < goal) Thread.sleep(1);
      int chosen = 1 + random.nextInt((1 << CLASSES.length) - 1);
      List<ClassDefinition> batch = new ArrayList<>();
      for (int i = 0; i < CLASSES.length; i++) {
        if ((chosen >> i & 1) == 0)
          continue;
        byte[] first = Agent.version(".", CLASSES[i]).getDefinitionClassFile();
        batch.add(new ClassDefinition(CLASSES[i], Agent.replace(first, text(FIRST), text(number))));
      }
      Agent.instrumentation.redefineClasses(batch.toArray(ClassDefinition[] ::new));
      for (int i = 0; i < CLASSES.length; i++) {
        if ((chosen >> i & 1) != 0)
          floors.set(i, number);
      }
    }
    isOver = true;
    for (Thread thread : threads) thread.join();
    System.out.println(swaps + " swaps");
  }
}
