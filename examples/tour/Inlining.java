/** Two calls through an interface: the first always meets one class, and the second five. */
public class Inlining {
  interface Shape {
    double area();

    int corners();
  }

  record Square(double side) implements Shape {
    public double area() {
      return side * side;
    }
    public int corners() {
      return 4;
    }
  }

  record Circle(double area, int corners) implements Shape {}
  record Triangle(double area, int corners) implements Shape {}
  record Pentagon(double area, int corners) implements Shape {}
  record Hexagon(double area, int corners) implements Shape {}

  static double measure(Shape usual, Shape any) {
    return usual.area() + any.corners();
  }

  public static void main(String[] args) {
    Shape[] shapes = {new Square(1), new Circle(1, 0), new Triangle(1, 3), new Pentagon(1, 5), new Hexagon(1, 6)};
    for (int i = 0; i < 500_000; i++) measure(shapes[0], shapes[i % shapes.length]);
  }
}
