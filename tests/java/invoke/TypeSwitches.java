// Switches over patterns: each kind of label, and guards that restart the search.
// release: 21
// stress: 503
import static support.Show.*;

import java.util.*;

public class TypeSwitches {
  enum Color { RED, GREEN }

  record Box(Object content) {}

  static String ofObject(Object value) {
    return switch (value) {
      case null -> "null";
      case String text when text.isEmpty() -> "empty";
      case Box(Box(Integer number)) -> "deep " + number;
      case Box(String text) -> "boxed " + text;
      case CharSequence text -> "text " + text;
      case int[] numbers -> "ints";
      case Object[] objects when objects.length > 0 -> "objects";
      case Collection<?> items -> "items " + items.size();
      case Number number when number.intValue() > 1 -> "large";
      default -> "other";
    };
  }

  static String ofText(String value) {
    return switch (value) {
      case "one" -> "first";
      case String text when text.length() > 4 -> "long";
      case "two", "three" -> "later";
      default -> "other";
    };
  }

  static String ofConstant(Object value) {
    return switch (value) {
      case Color.RED -> "red";
      case Color color -> "color";
      default -> "other";
    };
  }

  public static void main(String[] args) {
    for (Object value : Arrays.asList(null, "", "one", "two", "three", new StringBuilder("built"), new Box("x"),
             new Box(new Box(3)), new Box(new Box(3L)), new int[0], new String[0], new String[1], List.of(1), 1, 2L,
             Color.RED, Color.GREEN)) {
      hot("object", () -> ofObject(value));
      hot("text", () -> ofText(value instanceof String text ? text : null));
      hot("constant", () -> ofConstant(value));
    }
  }
}
