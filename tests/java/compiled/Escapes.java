// Objects that the optimising compiler does not allocate behave as if it had: on rare paths, in loops, with locks, and
// when a trap or an invalidation has to build them.
// flags: -Xbatch -XX:-TieredCompilation -XX:MaxInlineSize=100
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

public class Escapes {
  static final int ROUNDS = 30_000;
  static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
  static final MethodHandle GENERATION = SITE.dynamicInvoker();
  static final Object SHARED = new Object();
  static final int[] TABLE = new int[ROUNDS];
  static Object sink;

  static final class Cell {
    byte small;
    char letter;
    int count;
    long wide;
    float single;
    double real;
    Cell next;

    Cell(int seed) {
      small = (byte) seed;
      letter = (char) (seed * 7);
      count = seed;
      wide = seed * 1_000_000_007L;
      single = seed / 3f;
      real = seed / 7d;
    }

    Cell plus(Cell other) {
      return new Cell(count + other.count);
    }

    synchronized int lockedElement(int index) {
      synchronized (SHARED) {
        synchronized (this) {
          count++;
          return TABLE[index];
        }
      }
    }

    long digest() {
      return small + letter + count + wide + (long) single + (long) real;
    }
  }

  static long rarePath(int i) {
    Cell cell = new Cell(i);
    cell.next = new Cell(-i);
    if (i % 1000 == 999) {
      sink = cell;
      cell.next.count++;
      return ((Cell) sink).next.digest();
    }
    return cell.digest() + cell.next.count;
  }

  static long usedAfterRarePath(int i) {
    Cell cell = new Cell(i);
    if (i % 1000 == 999)
      sink = cell;
    cell.count += 5;
    return cell.count + (sink == cell ? ((Cell) sink).count : 0);
  }

  static long sumInLoop(int i) {
    Cell sum = new Cell(0);
    Cell previous = new Cell(1);
    for (int step = 0; step < i % 7; step++) {
      Cell next = sum.plus(previous);
      previous = sum;
      sum = next;
    }
    return sum.digest() + previous.count + TABLE[i];
  }

  static long aliasedMerge(int i) {
    Cell left = new Cell(i);
    Cell right = new Cell(2 * i);
    Cell chosen = i % 3 == 0 ? left : right;
    chosen.count = -1;
    return left.count + 3L * right.count + (chosen == left ? 1 : 0);
  }

  // In the last round the index is out of bounds, and the handler sees objects that were never allocated.
  static long cycleAtTrap(int i) {
    Cell first = new Cell(i);
    Cell[] pair = {first, new Cell(i + 1)};
    first.next = pair[1];
    pair[1].next = first;
    try {
      return TABLE[i] + first.next.next.count;
    } catch (ArrayIndexOutOfBoundsException e) {
      System.gc();
      return first.next.next == first && pair[0] == first ? pair[1].digest() : -1;
    }
  }

  static long locksAtTrap(int i) {
    Cell outer = new Cell(i);
    Cell inner = new Cell(1);
    synchronized (outer) {
      try {
        return inner.lockedElement(i) + inner.count;
      } catch (ArrayIndexOutOfBoundsException e) {
        outer.notify();
        return Thread.holdsLock(inner) || Thread.holdsLock(SHARED) ? -1 : inner.digest();
      }
    }
  }

  static String text(int i, int depth) {
    if (depth > 0)
      return text(i, depth - 1);
    if (i == ROUNDS)
      SITE.setTarget(MethodHandles.constant(int.class, 1));
    if (i == ROUNDS)
      System.gc();
    return i == ROUNDS ? new String("fresh") : "";
  }

  static long invalidatedInCall(int i) {
    try {
      Cell cell = new Cell(i + (int) GENERATION.invokeExact());
      synchronized (cell) {
        return text(i, 5).length() + cell.digest() + (int) GENERATION.invokeExact();
      }
    } catch (Throwable e) {
      throw new AssertionError(e);
    }
  }

  // A box that is built for the handler must be the cached one, if there is such a one.
  static long boxesAtTrap(int i) {
    Integer small = i % 100;
    Long large = i * 1000L;
    Integer sum = 0;
    for (int step = 0; step < i % 5; step++) sum += small + 100;
    Object[] holder = {small};
    try {
      return TABLE[i] + sum + large + (sum == Integer.valueOf(100) ? 7 : 0);
    } catch (ArrayIndexOutOfBoundsException e) {
      return holder[0] == Integer.valueOf(0) && large != Long.valueOf(i * 1000L) ? large + sum : -1;
    }
  }

  static long escapingBoxes(int i) {
    Integer narrow = i - 200;
    Long wide = (i - 200L) * (i % 2 == 0 ? 1 : 1L << 32);
    sink = i % 3 == 0 ? (Object) narrow : (Object) wide;
    return sink.hashCode() + (narrow == Integer.valueOf(i - 200) ? 1 : 0)
        + (wide == Long.valueOf(wide.longValue()) ? 2 : 0);
  }

  static final List<String> WORDS = new ArrayList<>(List.of("a", "bb", "ccc"));

  static long iterator(int i) {
    long total = 0;
    for (String word : WORDS) total += word.length() + TABLE[i];
    return total;
  }

  static void check(String name, IntFunction<Long> body) {
    long total = 0;
    for (int i = 0; i < ROUNDS; i++) total = total * 31 + body.apply(i);
    try {
      System.out.println(name + ": " + total + " " + body.apply(ROUNDS));
    } catch (ArrayIndexOutOfBoundsException e) {
      System.out.println(name + ": " + total + " " + e.getMessage());
    }
  }

  public static void main(String[] args) {
    check("rare path", Escapes::rarePath);
    check("used after a rare path", Escapes::usedAfterRarePath);
    check("loop", Escapes::sumInLoop);
    check("aliased merge", Escapes::aliasedMerge);
    check("cycle", Escapes::cycleAtTrap);
    check("locks", Escapes::locksAtTrap);
    check("invalidation", Escapes::invalidatedInCall);
    check("boxes", Escapes::boxesAtTrap);
    check("escaping boxes", i -> escapingBoxes(i % 400));
    check("iterator", Escapes::iterator);
  }
}
