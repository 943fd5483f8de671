// Table and lookup switches at the ends of the int range, and switches on strings and enums.
// flags: -Xbatch
import static support.Edges.INTS;

public class Switches {
  enum Colour { RED, GREEN, BLUE }

  static int dense(int key) {
    int result = 0;
    switch (key) {
      case -2: result += 1;
      case -1: result += 2; break;
      case 1: return 7;
      default: result += 4;
      case 2: result += 8; break;
      case 3: result = -1;
    }
    return result;
  }

  static int top(int key) {
    return switch (key) {
      case Integer.MAX_VALUE - 2 -> 1;
      case Integer.MAX_VALUE - 1 -> 2;
      case Integer.MAX_VALUE -> 3;
      default -> 0;
    };
  }

  static int bottom(int key) {
    switch (key) {
      case Integer.MIN_VALUE: return 4;
      case Integer.MIN_VALUE + 1: return 5;
      case Integer.MIN_VALUE + 2: return 6;
    }
    switch (key) {
      default: return 0;
    }
  }

  static int sparse(int key) {
    return 100 + switch (key) {
      case Integer.MIN_VALUE -> 1;
      case -32769, -129 -> 2;
      case 0 -> 3;
      case 31, 32, 33 -> 4;
      case 255, 65536, 0x12345678 -> 5;
      case Integer.MAX_VALUE -> 6;
      default -> 7;
    };
  }

  static int named(String key, Colour colour) {
    // "Aa" and "BB" have the same hash.
    int first = switch (key) {
      case "Aa" -> 1;
      case "BB" -> 2;
      default -> 3;
    };
    return switch (colour) {
      case RED -> first;
      case GREEN, BLUE -> -first;
    };
  }

  public static void main(String[] args) {
    String[] names = {"Aa", "BB", "C#", ""};
    for (int round = 0; round < 20; round++) {
      StringBuilder line = new StringBuilder();
      for (int key : INTS) {
        line.append(dense(key)).append(top(key)).append(top(key - 1)).append(bottom(key)).append(sparse(key));
        line.append(named(names[key & 3], Colour.values()[Math.floorMod(key, 3)])).append(' ');
      }
      if (round % 19 == 0)
        System.out.println(line);
    }
  }
}
