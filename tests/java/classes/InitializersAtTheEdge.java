// Initialisers overflow the stack with ever more of it left, and none leaves the making of stack traces broken.
// HotSpot can be left broken.
// modes: template mixed
import support.Loader;

public class InitializersAtTheEdge {
  static class Deep {
    static int value = depth(3000);

    static int depth(int left) {
      return left == 0 ? 0 : depth(left - 1) + 1;
    }
  }

  static final String NAME = Deep.class.getName();
  static final Loader[] LOADERS = new Loader[1500];
  static int started;

  static void dive() {
    try {
      dive();
    } catch (StackOverflowError e) {
    }
    try {
      if (started < LOADERS.length)
        Class.forName(NAME, true, LOADERS[started++]);
    } catch (Throwable e) {
    }
  }

  public static void main(String[] args) {
    byte[] bytes = Loader.bytesOf(NAME);
    for (int i = 0; i < LOADERS.length; i++) (LOADERS[i] = new Loader("deep", null)).define(NAME, bytes).getFields();
    dive();
    try {
      Integer.parseInt("x");
    } catch (NumberFormatException e) {
      System.out.println(e.getStackTrace()[0].getMethodName());
    }
    try {
      System.out.println(Broken.value);
    } catch (ExceptionInInitializerError e) {
      System.out.println(e.getCause().getClass());
    }
  }

  static class Broken {
    static int value = 1 / Integer.parseInt("0");
  }
}
