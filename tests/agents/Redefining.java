import java.lang.instrument.ClassDefinition;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.function.Supplier;

/** What goes on to the new code after a redefinition, what stays with the old, and what is refused. */
public class Redefining {
  static void refuse(String what, ClassDefinition... batch) {
    try {
      Agent.instrumentation.redefineClasses(batch);
      System.out.println(what + ": accepted");
    } catch (Throwable refusal) {
      System.out.println(what + ": " + refusal);
    }
  }

  public static void main(String[] args) throws Throwable {
    Subject subject = new Subject();
    Method reflected = Subject.class.getDeclaredMethod("name");
    MethodHandle handle =
        MethodHandles.lookup().findVirtual(Subject.class, "name", MethodType.methodType(String.class));
    Supplier<String> lambda = subject.lambda();

    ClassDefinition good = Agent.version("second", Subject.class);
    byte[] other = Agent.version("second", Other.class).getDefinitionClassFile();
    for (String folder : new String[] {"with_field", "with_method", "with_super"}) {
      refuse(folder, good, Agent.version(folder, Other.class));
    }
    refuse("cut", good, new ClassDefinition(Other.class, java.util.Arrays.copyOf(other, other.length - 5)));
    refuse("misnamed", good, new ClassDefinition(Other.class, good.getDefinitionClassFile()));
    // iconst_2 and ireturn become iconst_2 and areturn.
    refuse("unverifiable", good, new ClassDefinition(Other.class, Agent.replace(other, "\5\u00ac", "\5\u00b0")));
    System.out.println(subject.name() + " " + Other.number());

    System.out.println(subject.around(() -> {
      Agent.swap("second", Subject.class, Other.class);
      return null;
    }));
    System.out.println(subject.name() + " " + Other.number() + " " + subject.calls);
    System.out.println(reflected.invoke(subject) + " " + (String) handle.invokeExact(subject) + " " + lambda.get());
    System.out.println(subject.failure().getStackTrace()[0]);
    System.out.println(Subject.class.getDeclaredMethod("name").getAnnotation(Deprecated.class));
  }
}
