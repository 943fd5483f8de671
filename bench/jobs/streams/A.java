import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Counts words. */
public class A {
  static final String TEXT =
      "a loop is hot when the loop runs often and a method is hot when the method is called often";

  public static void main(String[] args) {
    Map<String, Long> counts =
        Arrays.stream(TEXT.split(" ")).collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
    Comparator<Map.Entry<String, Long>> byCount = Map.Entry.comparingByValue(Comparator.reverseOrder());
    counts.entrySet()
        .stream()
        .filter(entry -> entry.getKey().length() > 2)
        .sorted(byCount.thenComparing(Map.Entry::getKey))
        .limit(5)
        .forEach(entry -> System.out.println(entry.getKey() + " occurs " + entry.getValue() + " times"));
    System.out.println("total " + counts.values().stream().mapToLong(Long::longValue).sum());
  }
}
