// Hot call sites and type checks stay right as they meet more and more receiver classes, loaded late.
// flags: -Xbatch
public class InlineCaches {
  interface Shape {
    int sides();

    default int corners() {
      return sides();
    }
  }

  interface Round extends Shape {
    default int corners() {
      return -1;
    }
  }

  abstract static class Base implements Shape {
    int weight() {
      return 1;
    }
  }

  static class Triangle extends Base {
    public int sides() {
      return 3;
    }
  }

  static class Square extends Triangle {
    public int sides() {
      return super.sides() + 1;
    }
  }

  static class Heavy extends Square {
    int weight() {
      return 100;
    }
  }

  static class Circle extends Base implements Round {
    public int sides() {
      return 0;
    }
  }

  static class Deep1 extends Heavy {}
  static class Deep2 extends Deep1 {}
  static class Deep3 extends Deep2 {}
  static class Deep4 extends Deep3 {}
  static class Deep5 extends Deep4 {}
  static class Deep6 extends Deep5 implements Round {}

  static int measure(Base base) {
    Shape shape = base;
    int checks =
        (shape instanceof Round ? 1 : 0) + (shape instanceof Square ? 2 : 0) + (shape instanceof Deep5 ? 4 : 0);
    return shape.sides() + 10 * shape.corners() + 100 * base.corners() + 1000 * base.weight() + 1000000 * checks;
  }

  public static void main(String[] args) throws Exception {
    String[] names = {"Triangle", "Square", "Heavy", "Circle", "Deep4", "Deep6"};
    Base[] seen = new Base[names.length];
    for (int count = 1; count <= names.length; count++) {
      seen[count - 1] = (Base) Class.forName("InlineCaches$" + names[count - 1]).getDeclaredConstructor().newInstance();
      long sum = 0;
      for (int i = 0; i < 6000; i++) sum += measure(seen[i % count]);
      System.out.println(count + " classes: " + sum);
    }
  }
}
