package races;

import static org.openjdk.jcstress.annotations.Expect.*;

import java.lang.invoke.*;
import java.util.concurrent.atomic.*;
import org.openjdk.jcstress.annotations.*;
import org.openjdk.jcstress.infra.results.*;

/** What the memory model forbids. jcstress fails a test that has an outcome which is forbidden or not listed. */
public class Races {
  static VarHandle handle(Class<?> holder, String name) {
    try {
      return MethodHandles.lookup().findVarHandle(holder, name, int.class);
    } catch (ReflectiveOperationException missing) {
      throw new AssertionError(missing);
    }
  }

  @JCStressTest
  @State
  @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
  public static class VolatileStoreThenLoad {
    volatile int x, y;
    @Actor
    void first(II_Result r) {
      x = 1;
      r.r1 = y;
    }
    @Actor
    void second(II_Result r) {
      y = 1;
      r.r2 = x;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = {"0, 1", "1, 0", "1, 1"}, expect = ACCEPTABLE)
  public static class FullFence {
    int x, y;
    @Actor
    void first(II_Result r) {
      x = 1;
      VarHandle.fullFence();
      r.r1 = y;
    }
    @Actor
    void second(II_Result r) {
      y = 1;
      VarHandle.fullFence();
      r.r2 = x;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = {"0, 0", "0, 1", "1, 1"}, expect = ACCEPTABLE)
  public static class VolatileEndsAnEarlierRead {
    int data, early;
    volatile int flag;
    @Actor
    void write() {
      data = 1;
      flag = 1;
    }
    @Actor
    void read(II_Result r) {
      early = data;
      r.r1 = flag;
      r.r2 = data;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = {"0, 0", "0, 1", "1, 1"}, expect = ACCEPTABLE)
  public static class ReleaseAndAcquire {
    static final VarHandle FLAG = handle(ReleaseAndAcquire.class, "flag");
    int data, early, flag;
    @Actor
    void write() {
      data = 1;
      FLAG.setRelease(this, 1);
    }
    @Actor
    void read(II_Result r) {
      early = data;
      r.r1 = (int) FLAG.getAcquire(this);
      r.r2 = data;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = {"0, 0", "1, 1"}, expect = ACCEPTABLE)
  public static class LockEndsAnEarlierRead {
    int x, y, early;
    @Actor
    void write() {
      synchronized (this) {
        x = 1;
        y = 1;
      }
    }
    @Actor
    void read(II_Result r) {
      early = x;
      synchronized (this) {
        r.r1 = y;
        r.r2 = x;
      }
    }
  }

  @JCStressTest
  @State
  @Outcome(id = {"-1", "10"}, expect = ACCEPTABLE)
  public static class FinalFields {
    record Holder(int a, long b, int[] c) {}
    int one = 1;
    Holder holder;
    @Actor
    void publish() {
      holder = new Holder(one, one + 1, new int[] {one + 2, one + 3});
    }
    @Actor
    void read(I_Result r) {
      Holder seen = holder;
      r.r1 = seen == null ? -1 : (int) (seen.a + seen.b + seen.c[0] + seen.c[1]);
    }
  }

  @JCStressTest
  @State
  @Outcome(id = {"null", "a1b"}, expect = ACCEPTABLE)
  public static class Concatenation {
    int one = 1;
    String text;
    @Actor
    void publish() {
      text = "a" + one + "b";
    }
    @Actor
    void read(L_Result r) {
      String seen = text;
      r.r1 = seen == null ? null : new String(seen.toCharArray());
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "2, 2, 2", expect = ACCEPTABLE)
  public static class Counters {
    int locked;
    final AtomicLong added = new AtomicLong();
    final AtomicReference<Integer> swapped = new AtomicReference<>(0);
    void count() {
      synchronized (this) {
        locked++;
      }
      added.getAndIncrement();
      swapped.updateAndGet(value -> value + 1);
    }
    @Actor
    void first() {
      count();
    }
    @Actor
    void second() {
      count();
    }
    @Arbiter
    void check(III_Result r) {
      r.r1 = locked;
      r.r2 = added.intValue();
      r.r3 = swapped.get();
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "true, 1", expect = ACCEPTABLE)
  public static class HashWhileLocked {
    final Object object = new Object();
    int first, second, entered;
    @Actor
    void lock() {
      synchronized (object) {
        entered++;
        first = object.hashCode();
      }
    }
    @Actor
    void hash() {
      second = object.hashCode();
    }
    @Arbiter
    void check(ZI_Result r) {
      r.r1 = first == second && first == object.hashCode();
      r.r2 = entered;
    }
  }

  @JCStressTest
  @State
  @Outcome(id = "1, 2", expect = ACCEPTABLE)
  public static class NeighbouringBytes {
    final byte[] bytes = new byte[64];
    @Actor
    void even() {
      for (int i = 0; i < bytes.length; i += 2) bytes[i] = 1;
    }
    @Actor
    void odd() {
      for (int i = 1; i < bytes.length; i += 2) bytes[i] = 2;
    }
    @Arbiter
    void check(II_Result r) {
      for (int i = 0; i < bytes.length; i += 2) {
        r.r1 += bytes[i];
        r.r2 += bytes[i + 1];
      }
      r.r1 /= bytes.length / 2;
      r.r2 /= bytes.length / 2;
    }
  }

  @JCStressTest(Mode.Termination)
  @State
  @Outcome(id = "TERMINATED", expect = ACCEPTABLE)
  public static class OpaqueLoopEnds {
    static final VarHandle STOP = handle(OpaqueLoopEnds.class, "stop");
    int stop;
    @Actor
    void spin() {
      while ((int) STOP.getOpaque(this) == 0) {
      }
    }
    @Signal
    void signal() {
      STOP.setOpaque(this, 1);
    }
  }
}
