// Annotations of every kind and place reach reflection.
import static support.Show.*;

import java.lang.annotation.*;
import java.lang.reflect.Method;
import java.util.List;

@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE_USE, ElementType.TYPE_PARAMETER})
@interface Use {
  int value();
}

@Annotations.Tag("class")
@Annotations.Tag("again")
@Annotations.Unseen
public class Annotations<@Use(1) T> implements @Use
(2) Cloneable {
  @Retention(RetentionPolicy.RUNTIME)
  @Repeatable(Tags.class)
  @Inherited
  @interface Tag {
    String value();
  }

  @Retention(RetentionPolicy.RUNTIME)
  @Inherited
  @interface Tags {
    Tag[] value();
  }

  @interface Unseen {}

  @Retention(RetentionPolicy.RUNTIME)
  @interface Everything {
    long wide() default Long.MIN_VALUE;
    float single() default Float.NaN;
    double[] doubles() default {-0.0, 1e300};
    char letter() default '\u4e16';
    Class<?> type() default int[].class;
    ElementType place() default ElementType.FIELD;
    Tag nested() default @Tag("nested \u0000");
  }

  static class Heir extends Annotations<String> {}

  @Tag("field") List<@Use(3) String> field;

  @Tag("constructor")
  Annotations() {}

  @Everything(wide = 1L << 40, type = void.class)
  @Use(4)
  String method(int plain, @Tag("parameter") String @Use(5)[] marked) throws @Use(6) Exception {
    return null;
  }

  public static void main(String[] args) throws Exception {
    Class<?> type = Annotations.class;
    show("class", type.getAnnotations());
    show("inherited", Heir.class.getAnnotationsByType(Tag.class));
    show("types", new Object[] {type.getAnnotatedInterfaces(), type.getTypeParameters()[0].getAnnotations()});
    show("field",
        new Object[] {
            type.getDeclaredField("field").getAnnotations(), type.getDeclaredField("field").getAnnotatedType()});
    show("constructor", type.getDeclaredConstructor().getAnnotations());
    Method method = type.getDeclaredMethod("method", int.class, String[].class);
    show("method",
        new Object[] {method.getParameterAnnotations(), method.getAnnotatedReturnType(),
            method.getAnnotatedParameterTypes(), method.getAnnotatedExceptionTypes()});
    for (String name : List.of("wide", "single", "doubles", "letter", "type", "place", "nested")) {
      Method element = Everything.class.getMethod(name);
      show(name, new Object[] {element.getDefaultValue(), element.invoke(method.getAnnotation(Everything.class))});
    }
  }
}
