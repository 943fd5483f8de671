/** A class is loaded when it is named, but initialised only at its first active use, and after its superclass. */
public class Initialization {
  static class Parent {
    static {
      System.out.println("Parent is initialised");
    }
  }

  static class Child extends Parent {
    static final int CONSTANT = 42;

    static {
      System.out.println("Child is initialised");
    }
  }

  public static void main(String[] args) {
    System.out.println("1. read a constant: " + Child.CONSTANT);
    System.out.println("2. make an array");
    Child[] children = new Child[1];
    System.out.println("3. make an instance");
    children[0] = new Child();
  }
}
