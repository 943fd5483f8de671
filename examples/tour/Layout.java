import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Comparator;
import jdk.internal.misc.Unsafe;

/** Shows where the fields of an object lie. */
public class Layout {
  static class Order {
    boolean isPaid;
    long id;
    String customer;
    short quantity;
  }

  public static void main(String[] args) {
    Unsafe unsafe = Unsafe.getUnsafe();
    Field[] fields = Order.class.getDeclaredFields();
    Arrays.sort(fields, Comparator.comparingLong(unsafe::objectFieldOffset));
    for (Field field : fields) {
      System.out.println(
          unsafe.objectFieldOffset(field) + ": " + field.getType().getSimpleName() + " " + field.getName());
    }
    System.out.println("a reference takes " + unsafe.arrayIndexScale(Object[].class) + " bytes");
    System.out.println("an array's elements start at " + unsafe.arrayBaseOffset(int[].class));
  }
}
