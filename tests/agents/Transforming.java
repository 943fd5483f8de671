import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.StringJoiner;

/** Transformers at load and at retransformation, on a class of the application and one of the JDK. */
public class Transforming {
  static class Text {
    static String get() {
      return "aaa bbb";
    }
  }

  record Replacing(String name, String old, String replacement) implements ClassFileTransformer {
    @Override
    public byte[] transform(ClassLoader loader, String given, Class<?> type, ProtectionDomain domain, byte[] bytes) {
      return name.equals(given) ? Agent.replace(bytes, old, replacement) : null;
    }
  }

  static String refusal() {
    try {
      return new StringJoiner(null).toString();
    } catch (NullPointerException e) {
      return e.getMessage();
    }
  }

  public static void main(String[] args) throws Exception {
    Instrumentation agent = Agent.instrumentation;
    Agent.replace(new byte[0], "a", "b");
    ClassFileTransformer undoable = new Replacing("Transforming$Text", "bbb", "BBB");
    agent.addTransformer(undoable, true);
    agent.addTransformer(new Replacing("Transforming$Text", "aaa", "AAA"), false);
    System.out.println(Text.get());
    agent.removeTransformer(undoable);
    agent.retransformClasses(Text.class);
    System.out.println(Text.get());

    System.out.println(refusal());
    agent.addTransformer(new Replacing("java/util/StringJoiner", "must not", "MUST NOT"), true);
    agent.retransformClasses(StringJoiner.class, Object.class, String.class, Thread.class);
    System.out.println(refusal());
    System.out.println(agent.isModifiableClass(int[].class) + " " + agent.isModifiableClass(Text.class));
  }
}
