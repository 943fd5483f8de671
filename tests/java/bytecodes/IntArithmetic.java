// Every int bytecode on every pair of edge values, with variable and with constant operands.
// flags: -Xbatch
import static support.Edges.INTS;
import static support.Edges.mix;

public class IntArithmetic {
  static final int OPERATIONS = 24;

  static long apply(int operation, int a, int b) {
    return switch (operation) {
      case 0 -> a + b;
      case 1 -> a - b;
      case 2 -> (a * b);
      case 3 -> a / b;
      case 4 -> a % b;
      case 5 -> -a;
      case 6 -> a << b;
      case 7 -> a >> b;
      case 8 -> a >>> b;
      case 9 -> a & b;
      case 10 -> a | b;
      case 11 -> a ^ b;
      case 12 -> (byte) a;
      case 13 -> (char) a;
      case 14 -> (short) a;
      case 15 -> increments(a);
      case 16 -> bits(a == b, a != b, a > b, a <= b, a < b, a >= b);
      case 17 -> bits(a == 0, a != 0, a - b < 0, a + b >= 0, (a & b) > 0, -a <= 0);
      case 18 ->
        all(a / 1, a / -1, a / 2, a / -2, a / 3, a / 7, a / -7, a / 10, a / 65536, a / 0x7fffffff, a / 0x80000000);
      case 19 ->
        all(a % 1, a % -1, a % 2, a % -2, a % 3, a % 7, a % -7, a % 10, a % 65536, a % 0x7fffffff, a % 0x80000000);
      case 20 -> all(a * 0, a * 1, a * -1, a * 2, a * 3, a * 5, a * 9, a * 31, a * -8, a * 0x80000000);
      case 21 -> all(a << 0, a << 32, a << 33, a << -1, a >> 31, a >> 32, a >>> 32, a >>> -1, a << 24 >> 24, 1 << a);
      case 22 ->
        all(a - a, a ^ a, a & -1, a | -1, 0 - a, ~a, a + 1 - 1, a - 0x80000000, a + 1 > a ? 1 : 0, 0 / a, a / a);
      default -> folded();
    };
  }

  static long increments(int a) {
    int small = a, negative = a, wide = a;
    small += 127;
    negative -= 128;
    wide -= 32768;
    return all(small, negative, wide, a++ + ++a, a);
  }

  // The operands are constants to a JIT, but not to javac.
  static long folded() {
    int min = Integer.MIN_VALUE, minusOne = -1, far = 35;
    return all(min / minusOne, min % minusOne, -min, min * minusOne, min - 1, minusOne << far, minusOne >>> far,
        min >> minusOne, (char) minusOne, (byte) (far * 4));
  }

  static long bits(boolean... values) {
    int bits = 0;
    for (boolean value : values) bits = bits * 2 + (value ? 1 : 0);
    return bits;
  }

  static long all(int... values) {
    long digest = 0;
    for (int value : values) digest = mix(digest, value);
    return digest;
  }

  public static void main(String[] args) {
    for (int round = 0; round < 2; round++) {
      for (int operation = 0; operation < OPERATIONS; operation++) {
        long digest = 0;
        for (int a : INTS) {
          for (int b : INTS) {
            try {
              digest = mix(digest, apply(operation, a, b));
            } catch (ArithmeticException e) {
              digest = mix(digest, e.getMessage().hashCode());
            }
          }
        }
        System.out.println("operation " + operation + ": " + digest);
      }
    }
  }
}
