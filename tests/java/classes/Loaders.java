// Delegation, defining and initiating loaders, lazy loading, misbehaving loaders and loader constraints.
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static support.Assembly.*;
import static support.Show.*;

import java.util.ArrayList;
import java.util.List;
import support.Assembly;
import support.Loader;

public class Loaders {
  static final ClassLoader APP = ClassLoader.getSystemClassLoader();

  public static class Token {}

  public static class Provider {
    public static Token token = new Token();

    public static Token make() {
      return token;
    }

    public void accept(Token token) {}
  }

  public static class Client {
    public static Object lazy(boolean use) {
      return use ? new Token().getClass().getClassLoader().getName() : "unused";
    }

    public static Object method() {
      new Token();
      return Provider.make();
    }

    public static Object field() {
      new Token();
      return Provider.token;
    }

    public static Object constrainFirst() {
      Provider.make();
      return new Token();
    }
  }

  public static class Overrider extends Provider {
    public void accept(Token token) {}
  }

  static class Logging extends Loader {
    final List<String> requests = new ArrayList<>();

    Logging() {
      super("logging", APP);
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (name.startsWith("Loaders"))
        requests.add(name);
      return super.loadClass(name, resolve);
    }
  }

  static ClassLoader answering(Expression answer) {
    return new ClassLoader(APP) {
      @Override
      public Class<?> loadClass(String name) throws ClassNotFoundException {
        try {
          return (Class<?>) answer.evaluate();
        } catch (Throwable thrown) {
          throw new ClassNotFoundException("refused", thrown);
        }
      }
    };
  }

  static void delegation() throws Throwable {
    show("loaders",
        String.class.getClassLoader() + " " + java.sql.Date[].class.getClassLoader().getName() + " "
            + Loaders[][].class.getClassLoader().getName() + " " + int[].class.getClassLoader());
    Logging loader = new Logging();
    loader.copy("Loaders$Client");
    show("before use", loader.call("Loaders$Client", "lazy", false) + " " + loader.loaded("Loaders$Token"));
    show("after use", loader.call("Loaders$Client", "lazy", true) + " " + loader.loaded("Loaders$Token"));
    show("again", Class.forName("[[LLoaders$Token;", false, loader) == Token[][].class);
    show("requests", loader.requests);
    Class<?> twin = new Loader("twin", APP).copy("Loaders$Token").loadClass("Loaders$Token");
    eval("twin", () -> (Token) twin.getConstructor().newInstance());
  }

  static void definition() {
    Loader loader = new Loader("definer", APP);
    byte[] token = Loader.bytesOf("Loaders$Token");
    eval("wrong name", () -> loader.define("Other", token));
    eval("no name", () -> loader.define(null, token));
    eval("twice", () -> loader.define("Loaders$Token", token));
    eval("prohibited", () -> loader.define(null, type("java/lang/Mine", OBJECT).bytes()));
    eval("missing superclass", () -> load(type("A", "Missing")).loadClass("A"));
    eval("circular", () -> load(type("A", "B"), type("B", "A")).loadClass("A"));
    eval("circular interfaces", () -> load(anInterface("I", "I")).loadClass("I"));
    eval("null answer", () -> Class.forName("A", false, answering(() -> null)));
    eval("wrong answer", () -> Class.forName("A", false, answering(() -> String.class)));
    eval("throwing loader", () -> Class.forName("A", false, answering(() -> 1 / (token.length & 0))));
    eval("name outside ASCII",
        () -> load(type("p/\u00e9\u4e16\ud83c\udf77", OBJECT)).loadClass("p.\u00e9\u4e16\ud83c\udf77"));
    for (String name : new String[] {"", "[", "[V", "[I", "int", "[Ljava.lang.String", "Ljava.lang.String;", "a..b",
             "[".repeat(255) + "I", "[".repeat(256) + "I"}) {
      kind("forName of " + name.length() + " characters", () -> Class.forName(name));
    }
  }

  static void constraints() {
    for (String method : new String[] {"method", "field", "constrainFirst"}) {
      Loader loader = new Loader("second", APP).copy("Loaders$Client", "Loaders$Token");
      eval(method, () -> loader.call("Loaders$Client", method));
    }
    Loader loader = new Loader("second", APP).copy("Loaders$Overrider", "Loaders$Token");
    eval("override", () -> loader.loadClass("Loaders$Token") + "" + Class.forName("Loaders$Overrider", true, loader));
  }

  public static void main(String[] args) throws Throwable {
    delegation();
    definition();
    constraints();
  }
}
