import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Swap FILE...: keeps 100 MB of one hot class's instances alive, redefines the class with each file in turn, and prints
 * the longest time that this took. It is its own agent.
 */
public class Swap {
  static Instrumentation instrumentation;

  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
  }

  static long sum(List<Item> items) {
    long sum = 0;
    for (Item item : items) sum += item.value();
    return sum;
  }

  public static void main(String[] files) throws Exception {
    List<Item> items = new ArrayList<>();
    for (long left = (100 << 20) / instrumentation.getObjectSize(new Item(0)); left > 0; left--) items.add(new Item(1));
    long longest = 0;
    for (String file : files) {
      for (int round = 0; round < 5; round++) sum(items);
      var version = new ClassDefinition(Item.class, Files.readAllBytes(Path.of(file)));
      long start = System.nanoTime();
      instrumentation.redefineClasses(version);
      longest = Math.max(longest, System.nanoTime() - start);
      System.out.println("checksum " + (double) sum(items) / items.size());
    }
    System.out.println("the longest swap takes " + longest + " ns");
  }
}
