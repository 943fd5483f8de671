import java.util.*;
import java.util.function.Function;
import java.util.stream.*;

/** Many short pipelines, as application code has them. */
final class StreamExercises {
  private record Item(String name, int weight) {}

  static void run(List<String> words) {
    for (int start = 0; start + 12 < words.size(); start += 12) {
      List<String> some = words.subList(start, start + 12);
      for (Collection<String> source : List.of(new ArrayList<>(some), new HashSet<>(some), List.copyOf(some))) {
        objects(source);
      }
      primitives(some);
    }
  }

  private static void objects(Collection<String> words) {
    List<Item> items = words.stream().map(word -> new Item(word, word.length())).collect(Collectors.toList());
    Exercises.use(items.stream().filter(item -> item.weight() > 4).map(Item::name).collect(Collectors.joining(",")));
    Exercises.use(items.stream().collect(Collectors.groupingBy(Item::weight)).size());
    Exercises.use(items.stream().collect(Collectors.toMap(Item::name, Function.identity(), (first, last) -> last)));
    Exercises.use(items.stream().sorted(Comparator.comparing(Item::name)).skip(1).limit(5).toList());
    Exercises.use(items.stream().max(Comparator.comparingInt(Item::weight)).map(Item::toString));
    Exercises.use(words.stream().flatMap(word -> Arrays.stream(word.split("_"))).distinct().count());
    Exercises.use(words.stream().filter(Objects::nonNull).map(String::trim).collect(Collectors.toSet()));
    Exercises.use(words.stream().anyMatch(String::isEmpty) | words.stream().allMatch(word -> word.length() < 15));
    Exercises.use(words.stream().filter(word -> word.endsWith("n")).findFirst().orElseGet(String::new));
    Exercises.use(Stream.concat(words.stream(), Stream.of("a", "b")).toArray(String[] ::new).length);
    words.stream().map(String::length).forEach(Exercises::use);
  }

  private static void primitives(List<String> words) {
    Exercises.use(words.stream().mapToInt(String::length).filter(length -> length % 2 == 0).sum());
    Exercises.use(words.stream().mapToLong(String::hashCode).max());
    Exercises.use(words.stream().mapToDouble(String::length).average());
    Exercises.use(IntStream.range(0, words.size()).map(index -> index / 2).mapToObj(words::get).reduce(String::concat));
    Exercises.use(words.get(0).chars().boxed().toList());
  }
}
