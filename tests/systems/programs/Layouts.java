import java.util.*;
import org.openjdk.jol.info.*;

/** What JOL finds out about objects. */
public class Layouts {
  public static void main(String[] args) {
    System.out.println("Integer " + ClassLayout.parseInstance(1000).instanceSize());
    System.out.println("String " + GraphLayout.parseInstance("ten chars.").totalSize());
    System.out.println("objects " + GraphLayout.parseInstance(new ArrayList<>(List.of(1000, 2000))).totalCount());
    System.out.println(ClassLayout.parseClass(HashMap.class).toPrintable());
  }
}
