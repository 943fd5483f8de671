// Vectors and masks that are in registers while compiled code traps, faults, calls, polls, allocates or is invalidated.
// flags: -Xbatch --add-modules=jdk.incubator.vector
// javac: --add-modules=jdk.incubator.vector
// modes: compiled mixed stress wide
// stress: 20011
// timeout: 240
import static jdk.incubator.vector.VectorOperators.*;

import java.util.Arrays;
import java.util.function.IntFunction;
import jdk.incubator.vector.*;

public class LiveVectors {
  static final VectorSpecies<Integer> INTS = IntVector.SPECIES_256;
  static final VectorSpecies<Short> SHORTS = ShortVector.SPECIES_128;
  static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_256;
  static final int LENGTH = 4096;
  static final int[] ints = new int[LENGTH];
  static final short[] shorts = new short[LENGTH];
  static final double[] doubles = new double[LENGTH];
  static Object sink;
  static volatile boolean isCollecting;

  static class Step {
    int next(int i) {
      return i + 1;
    }
  }
  static class OtherStep extends Step {
    int next(int i) {
      return i + 2;
    }
  }
  static class Cell {
    int value = 3;
    Object next;
  }

  static IntVector load(int i) {
    return IntVector.fromArray(INTS, ints, i);
  }

  // In each of these, something happens in round `odd` that has not happened before. Nothing may branch on it
  // earlier, or the interpreter would take over there.
  static Object trap(int odd) {
    IntVector sum = IntVector.zero(INTS);
    DoubleVector half = DoubleVector.broadcast(DOUBLES, 0.5);
    double scalar = 0;
    for (int i = 0; i < LENGTH; i += 8) {
      VectorMask<Integer> wide = load(i).lt(0);
      VectorMask<Short> narrow = ShortVector.fromArray(SHORTS, shorts, i).lt((short) 0);
      if (i == odd)
        return wide + " " + narrow + " " + sum + " " + half + " " + scalar;
      sum = sum.add(load(i), wide).add(narrow.trueCount());
      half = half.add(DoubleVector.fromArray(DOUBLES, doubles, i));
      scalar += Math.sqrt(i);
    }
    return sum.add((int) (scalar + half.lane(3)));
  }

  static Cell[] cells = new Cell[LENGTH];

  static Object fault(int odd) {
    cells[odd & (LENGTH - 1)] = null;
    IntVector sum = IntVector.zero(INTS);
    try {
      for (int i = 0; i < LENGTH; i += 8) sum = sum.add(load(i)).mul(cells[i].value);
    } catch (NullPointerException e) {
      cells[odd] = new Cell();
      return "null " + sum;
    }
    return sum;
  }

  static Object bounds(int odd) {
    IntVector sum = INTS.zero().reinterpretAsInts();
    try {
      for (int i = 0; i < LENGTH + 1 + (odd >> 31); i += 8) sum = sum.add(load(i));
    } catch (IndexOutOfBoundsException e) {
      return e.getMessage() + " " + sum;
    }
    return sum;
  }

  static final String[] STEP_NAMES = {"LiveVectors$OtherStep", "LiveVectors$Step"};
  static Step step = new Step();

  static void meet(int i, int odd) throws ReflectiveOperationException {
    String name = STEP_NAMES[Integer.signum(i ^ odd) & 1];
    step = (Step) Class.forName(name).getDeclaredConstructor().newInstance();
  }

  static Object invalidate(int odd) {
    IntVector sum = IntVector.zero(INTS);
    for (int i = 0; i < LENGTH; i += 8) {
      sum = sum.add(load(i)).add(step.next(i));
      if ((i & 0x78) == 0) {
        try {
          meet(i, odd);
        } catch (ReflectiveOperationException e) {
          throw new AssertionError(e);
        }
      }
    }
    return sum;
  }

  // More than there are registers, and they change places.
  static Object spill(int odd) {
    IntVector a = load(0), b = load(1), c = load(2), d = load(3), e = load(4), f = load(5), g = load(6), h = load(7),
              j = load(8), k = load(9), l = load(10), m = load(11), n = load(12), o = load(13), p = load(14),
              q = load(15), r = load(16), s = load(17);
    for (int i = 0; i < LENGTH && i != odd; i += 8) {
      IntVector first = a;
      a = b;
      b = c;
      c = d;
      d = e;
      e = f;
      f = g;
      g = h;
      h = j;
      j = k;
      k = l;
      l = m;
      m = n;
      n = o;
      o = p;
      p = first;
      IntVector other = q;
      q = r;
      r = other;
      s = s.mul(3).add(a).sub(q);
      if ((i & 0xf8) == 0)
        s = s.add(Integer.toString(i).hashCode() + (int) Math.pow(2, i & 7));
    }
    return Arrays.asList(a, b, c, d, e, f, g, h, j, k, l, m, n, o, p, q, r, s);
  }

  static Object allocate(int odd) {
    IntVector sum = IntVector.zero(INTS);
    Cell last = new Cell();
    for (int i = 0; i < LENGTH; i += 8) {
      IntVector loaded = load(i);
      Cell cell = new Cell();
      sink = last.next = cell;
      last = cell;
      if (i % 1024 == 0 || i == odd)
        cell.next = loaded.lt(sum);
      synchronized (cell) {
        sum = i % 24 == 0 ? loaded : sum.add(loaded);
      }
    }
    return sum;
  }

  static Object lock(int odd) {
    IntVector sum = IntVector.zero(INTS);
    for (int i = 0; i < LENGTH; i += 8) {
      Object held = sum = sum.add(load(i));
      synchronized (held) {
        if (i == odd)
          return Thread.holdsLock(held) + " " + sum;
      }
    }
    return sum;
  }

  static Object changeSpecies(int odd) {
    Vector<Integer> carried = load(0);
    for (int i = 0; i < LENGTH; i += 8)
      carried = i == odd ? IntVector.broadcast(IntVector.SPECIES_128, 1) : carried.addIndex(3);
    return carried;
  }

  static Object startWithNull(int odd) {
    IntVector previous = new IntVector[] {null, load(0)}[odd >>> 31];
    IntVector sum = IntVector.zero(INTS);
    for (int i = 0; i < LENGTH; i += 8) {
      if (previous != null)
        sum = sum.add(previous).mul(5);
      previous = i == odd ? null : load(i);
    }
    return sum;
  }

  // The inner loop is vectorised by the compiler itself.
  static Object aroundLoop(int odd) {
    IntVector sum = IntVector.zero(INTS);
    int[] scratch = new int[256];
    for (int i = 0; i < 64 && i != odd; i += 8) {
      sum = sum.add(load(i));
      for (int k = 0; k < scratch.length; k++) scratch[k] += ints[k + i];
      sum = sum.lanewise(XOR, IntVector.fromArray(INTS, scratch, i));
    }
    return sum;
  }

  static Object preferred(int odd) {
    VectorSpecies<Integer> species = IntVector.SPECIES_MAX;
    IntVector sum = IntVector.zero(species);
    int end = (odd - 2) & (LENGTH - 1);
    for (int i = 0; i < end; i += species.length())
      sum = sum.add(IntVector.fromArray(species, ints, i, species.indexInRange(i, end)));
    return sum.reduceLanes(ADD);
  }

  static void run(String name, IntFunction<Object> work) {
    Object usual = work.apply(-1);
    for (int round = 0; round < 1300; round++) {
      Object again = work.apply(-1);
      if (!again.equals(usual))
        throw new AssertionError(name + " gave " + again + " in round " + round);
    }
    System.out.println(name + " " + usual);
    for (int odd : new int[] {2048, 8}) System.out.println(name + " " + odd + " " + work.apply(odd));
  }

  // The loop is entered from the interpreter, and polls while another thread collects.
  static Object poll() throws InterruptedException {
    Thread collector = new Thread(() -> {
      for (int i = 0; i < 20; i++) System.gc();
      isCollecting = false;
    });
    IntVector kept = load(8).add(1);
    IntVector turned = load(0);
    int turns = 0;
    for (isCollecting = true; isCollecting || (turns & 31) != 0; turns++) {
      turned = turned.lanewise(ROL, 1);
      if (turns == 1_000_000)
        collector.start();
    }
    collector.join();
    return turned.add(kept);
  }

  // The inner loop is entered from the interpreter, and the species is no constant.
  static Object nested(VectorSpecies<Integer> species) {
    IntVector outer = IntVector.zero(species);
    for (int round = 0; round < 30; round++) {
      IntVector inner = outer;
      for (int i = 0; i < 100_000; i++) inner = inner.mul(3).add(IntVector.fromArray(species, ints, i & 1023));
      outer = outer.add(inner).lanewise(ROR, round);
    }
    return outer;
  }

  public static void main(String[] args) throws InterruptedException {
    for (int i = 0; i < LENGTH; i++) {
      ints[i] = i * 0x9e3779b9;
      shorts[i] = (short) (i * 20011);
      doubles[i] = i * 0.25;
      cells[i] = new Cell();
    }
    run("trap", LiveVectors::trap);
    run("fault", LiveVectors::fault);
    run("bounds", LiveVectors::bounds);
    run("invalidate", LiveVectors::invalidate);
    run("spill", LiveVectors::spill);
    run("allocate", LiveVectors::allocate);
    run("lock", LiveVectors::lock);
    run("changeSpecies", LiveVectors::changeSpecies);
    run("startWithNull", LiveVectors::startWithNull);
    run("aroundLoop", LiveVectors::aroundLoop);
    run("preferred", LiveVectors::preferred);
    System.out.println("nested " + nested(INTS) + " " + nested(IntVector.SPECIES_128));
    System.out.println("poll " + poll());
  }
}
