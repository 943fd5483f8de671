// Hidden classes cannot be found by name, refer to themselves, carry class data and may join a nest.
import static java.lang.invoke.MethodHandles.Lookup.ClassOption.NESTMATE;
import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Field;
import java.util.function.Supplier;
import support.Loader;

public class HiddenClasses {
  static String name(Object value) {
    return withoutIdentities(String.valueOf(value));
  }

  public static void main(String[] args) throws Throwable {
    byte[] bytes = Loader.bytesOf("Template");
    Lookup lookup = MethodHandles.lookup();
    Class<?> lazy = lookup.defineHiddenClass(bytes, false).lookupClass();
    Class<?> mate = lookup.defineHiddenClassWithClassData(bytes, "data", true, NESTMATE).lookupClass();
    for (Class<?> type : new Class<?>[] {lazy, mate}) {
      show("names", name(type + " " + type.getSimpleName() + " " + type.descriptorString() + " " + type.arrayType()));
      show("traits", type.isHidden() + " " + type.getCanonicalName() + " " + name(type.getNestHost()));
      kind("by name", () -> Class.forName(type.getName()));
      Supplier<?> instance = (Supplier<?>) type.getDeclaredConstructor().newInstance();
      hot("get", instance::get);
      Field field = type.getDeclaredField("fixed");
      field.setAccessible(true);
      kind("final field", () -> field.set(instance, 2));
    }
    show("distinct", lazy != mate && lazy != Class.forName("Template"));
    kind("other package", () -> lookup.defineHiddenClass(Loader.bytesOf("support.Show"), false));
    Runnable lambda = () -> {};
    show("lambda",
        lambda.getClass().isHidden() + " " + lambda.getClass().isSynthetic() + " " + lambda.getClass().getNestHost());
  }
}

class Template implements Supplier<String> {
  final int fixed = Integer.signum(1);

  public String get() {
    Object other = new Template();
    try {
      return (other.getClass() == getClass()) + " " + (other instanceof Template) + " "
          + new Template[0].getClass().componentType().isHidden() + " "
          + MethodHandles.classData(MethodHandles.lookup(), "_", String.class) + " "
          + new Throwable().getStackTrace()[0].getMethodName();
    } catch (IllegalAccessException e) {
      throw new AssertionError(e);
    }
  }

  static {
    System.out.println("initializing, hidden: " + Template.class.isHidden());
  }
}
