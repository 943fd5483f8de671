// Long loops that are entered by on-stack replacement, with every kind of state alive across the entry.
// flags: -Xbatch
import static support.Edges.mix;

public class Loops {
  static final int LONG = 70_000;

  static String allTypes(int seed, long wide, Object kept) {
    float f = seed;
    double d = wide;
    byte b = 0;
    char c = 'a';
    int[] cells = new int[8];
    for (int i = 0; i < LONG; i++) {
      f = f * 0.5f + i;
      d = d / 3 + f;
      b += 3;
      c -= 7;
      wide = wide * 31 + (cells[i & 7] += b);
    }
    return seed + " " + f + " " + d + " " + b + " " + (int) c + " " + wide + " " + kept;
  }

  static long nested() {
    long digest = 0;
  outer:
    for (int i = 0; i < 60; i++) {
      int j = 0;
      do {
        for (int k = 40; k > 0; k--) {
          if ((i ^ j ^ k) == 61)
            continue outer;
          digest = mix(digest, i * j - k);
        }
      } while (++j < 60);
    }
    return digest;
  }

  static synchronized String locked(Object first, Object second) {
    int held = 0;
    synchronized (first) {
      synchronized (second) {
        synchronized (first) {
          for (int i = 0; i < LONG; i++) held += i % 1000 == 0 && Thread.holdsLock(first) ? 1 : 0;
        }
        second.notify();
      }
    }
    return held + " " + Thread.holdsLock(first) + " " + Thread.holdsLock(second) + " " + Thread.holdsLock(Loops.class);
  }

  static String leftByException() {
    int[] values = new int[LONG];
    long sum = 0;
    int i = 0;
    try {
      while (true) sum += values[i] + i++;
    } catch (ArrayIndexOutOfBoundsException e) {
      for (int j = 0; j < LONG; j++) sum ^= j * 3L;
      return i + " " + sum + " " + e.getMessage();
    }
  }

  // javac keeps `first` on the operand stack while the loop runs.
  static long withOperands(long first, int selector) {
    return first + switch (selector) {
      case 0 -> 0;
      default -> {
        int sum = 0;
        for (int i = 0; i < LONG; i++) sum += i ^ selector;
        yield sum;
      }
    };
  }

  // One slot holds a reference, then an int, then half of a double.
  static double reusedSlots() {
    double sum = 0;
    for (int i = 0; i < LONG / 4; i++) {
      if (i % 3 == 0) {
        int[] box = {i};
        sum += box[0];
      } else if (i % 3 == 1) {
        int number = i * 0x01010101;
        sum += number;
      } else {
        double fraction = 1.0 / i;
        sum += fraction;
      }
    }
    return sum;
  }

  // More values than registers, permuted by the loop's phis.
  static long rotation() {
    long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, j = 9, k = 10, l = 11, m = 12, n = 13, o = 14, p = 15;
    double x = 1, y = 2;
    for (int i = 0; i < LONG; i++) {
      long first = a;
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
      p = first / (i | 1) + (h << i) + i;
      double swap = x;
      x = y;
      y = swap;
    }
    return mix(a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + j * k + l * m + n * o + p, x - y);
  }

  static int overflowingCounter() {
    int count = 0;
    for (int i = Integer.MAX_VALUE - 3 * LONG; i > 0; i += 3) count++;
    return count;
  }

  public static void main(String[] args) {
    for (int round = 0; round < 2; round++) {
      System.out.println(allTypes(round, Long.MIN_VALUE + 5, "kept"));
      System.out.println(nested());
      System.out.println(locked(new Object(), new Object()));
      System.out.println(leftByException());
      System.out.println(withOperands(1L << 40, 5));
      System.out.println(reusedSlots());
      System.out.println(rotation());
      System.out.println(overflowingCounter());
    }
  }
}
