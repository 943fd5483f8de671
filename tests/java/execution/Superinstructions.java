// Instructions that share a dispatch can still be entered one by one, and each throws at its own place.
import static support.Show.*;

public class Superinstructions {
  int number = 5;
  volatile byte narrow;
  volatile char letter;
  volatile double wide;
  Superinstructions next;

  // The branch of each conditional expression ends between a load and the instruction that fuses with it.
  static int intoField(boolean first, Superinstructions a, Superinstructions b) {
    return (first ? a : b).number;
  }

  static int intoCall(boolean first, Object a, Object b) {
    return (first ? a : b).toString().length();
  }

  static int intoElement(boolean first, int[] a, int[] b, int index) {
    return (first ? a : b)[index];
  }

  static boolean intoComparison(boolean first, int a, int b) {
    return (first ? a : b) < 7;
  }

  static int chain(Superinstructions a, int[] array, int index) {
    int sum = a.number;
    sum += a.next.number;
    sum += array[index];
    return sum / index;
  }

  static String placeOf(Statement statement) {
    try {
      statement.run();
      return "ok";
    } catch (Throwable thrown) {
      return thrown + " in line " + thrown.getStackTrace()[0].getLineNumber();
    }
  }

  public static void main(String[] args) {
    Superinstructions one = new Superinstructions(), two = new Superinstructions();
    two.number = 9;
    two.next = one;
    int[] small = {1}, large = {2, 3};
    for (boolean first : new boolean[] {true, false, true}) {
      hot("field " + first, () -> intoField(first, one, two));
      hot("field of null " + first, () -> intoField(first, one, null));
      hot("call " + first, () -> intoCall(first, "a", "bb"));
      hot("element " + first, () -> intoElement(first, small, large, 1));
      hot("comparison " + first, () -> intoComparison(first, 6, 7));
    }
    hot("no object", () -> placeOf(() -> chain(null, large, 1)));
    hot("no next", () -> placeOf(() -> chain(one, large, 1)));
    hot("no array", () -> placeOf(() -> chain(two, null, 1)));
    hot("no element", () -> placeOf(() -> chain(two, large, -1)));
    hot("no divisor", () -> placeOf(() -> chain(two, large, 0)));
    hot("volatile fields", () -> {
      one.narrow = -3;
      one.letter = '\uffff';
      one.wide = 0.25;
      return one.narrow + one.letter + one.wide;
    });
    hotExec("volatile field of null", () -> one.next.narrow = 1);
  }
}
