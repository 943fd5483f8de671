// What triggers initialization and in which order (JVMS 5.5), and what follows a failure.
// flags: -Xbatch
import static support.Show.*;

public class Initialization {
  static int note(String name) {
    System.out.println("  initializing " + name);
    return 1;
  }

  interface Plain {
    int PLAIN = note("Plain");
  }

  interface Top {
    int TOP = note("Top");

    default void top() {}
  }

  interface Middle extends Top {
    int MIDDLE = note("Middle");

    default void middle() {}
  }

  static class Parent {
    static int inherited = note("Parent");

    static void inheritedMethod() {}
  }

  static class Child extends Parent implements Plain, Middle {
    static final String CONSTANT = "constant";
    static int own = note("Child");
  }

  static class Ping {
    static int value = Pong.value + 1;
  }

  static class Pong {
    static int value = Ping.value + 10;
  }

  static class Broken {
    static int value = 1 / (note("Broken") - 1);
  }

  static class BrokenChild extends Broken {}

  static class Fatal {
    static {
      if (note("Fatal") == 1)
        throw new AssertionError("not wrapped");
    }
  }

  static class Late {
    static final long VALUE = note("Late") + 41;
  }

  // Its method is compiled while the class is still being initialized, and the final field changes after that.
  static class Busy {
    static final int SUM = spin();

    static int read() {
      return SUM + 1;
    }

    static int spin() {
      int sum = 0;
      for (int i = 0; i < 20_000; i++) sum += read();
      return sum;
    }
  }

  static long rarely(int i) {
    return i == 20_000 ? Late.VALUE : 0;
  }

  public static void main(String[] args) throws Exception {
    eval("passive", () -> Child.CONSTANT + new Child[1].length + Child.class + ((Object) args instanceof Child));
    eval("forName without", () -> Class.forName("Initialization$Child", false, Child.class.getClassLoader()));
    eval("array class", () -> Class.forName("[LInitialization$Child;"));
    eval("members", () -> Child.class.getDeclaredField("own").getName());
    exec("inherited method", () -> Child.inheritedMethod());
    eval("inherited field", () -> Child.inherited);
    eval("new", () -> new Child().getClass());
    eval("interface field", () -> Child.PLAIN);
    eval("cycle", () -> Ping.value + " " + Pong.value);
    for (int i = 0; i < 2; i++) {
      kind("subclass of broken", () -> new BrokenChild());
      eval("fatal", () -> Class.forName("Initialization$Fatal"));
    }
    hot("broken", () -> Broken.value);
    long sum = 0;
    for (int i = 0; i <= 20_000; i++) {
      if (i == 20_000)
        System.out.println("last round");
      sum += rarely(i);
    }
    show("late", sum);
    hot("busy", () -> Busy.read());
  }
}
