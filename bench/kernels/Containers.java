package kernels;

import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Collections and streams. */
final class Containers {
  private record Person(String name, int age, int town) {}

  private static final List<Integer> NUMBERS = new Random(3).ints(10_000, 0, 5000).boxed().toList();
  private static final List<Person> PEOPLE = NUMBERS.stream().map(n -> new Person("p" + n, n % 90, n % 37)).toList();

  public static long hashMaps() {
    Map<Integer, Integer> counts = new HashMap<>();
    Set<String> names = new HashSet<>();
    for (Integer number : NUMBERS) counts.put(number, counts.getOrDefault(number, 0) + 1);
    for (Person person : PEOPLE) names.add(person.name());
    long sum = names.size();
    for (Map.Entry<Integer, Integer> entry : counts.entrySet()) sum += entry.getKey() * entry.getValue();
    return sum;
  }

  public static long concurrentMaps() {
    Map<Person, Integer> counts = new ConcurrentHashMap<>();
    for (Person person : PEOPLE) counts.merge(person, 1, Integer::sum);
    return counts.hashCode();
  }

  public static long orderedCollections() {
    TreeMap<Integer, Integer> tree = new TreeMap<>();
    PriorityQueue<Integer> queue = new PriorityQueue<>();
    long sum = 0;
    for (Integer number : NUMBERS.subList(0, 5000)) {
      tree.put(number, number);
      queue.add(tree.ceilingKey(number / 2));
      if (queue.size() > 100)
        sum += queue.remove();
    }
    return sum;
  }

  public static long comparators() {
    List<Person> people = new ArrayList<>(PEOPLE.subList(0, 3000));
    people.sort(Comparator.comparingInt(Person::age).thenComparing(Person::name));
    long sum = 0;
    for (Person person : people) sum = sum * 31 + person.town();
    return sum;
  }

  public static long objectStreams() {
    return PEOPLE.stream()
               .filter(person -> person.age() >= 18)
               .collect(Collectors.groupingBy(Person::town, Collectors.summingInt(Person::age)))
               .hashCode()
        + PEOPLE.stream().map(Person::name).distinct().mapToInt(String::length).sum();
  }

  /** Each stage makes an object that only the next one sees. */
  public static long mappedStreams() {
    return PEOPLE.stream()
        .map(person -> new Person(person.name(), person.age() + 1, person.town()))
        .filter(person -> person.town() != 5)
        .map(person -> Map.entry(person.name(), person.age() * 1000))
        .mapToLong(entry -> entry.getKey().length() + entry.getValue())
        .sum();
  }

  public static long primitiveStreams() {
    return IntStream.range(0, 300)
        .flatMap(i -> IntStream.range(0, i))
        .filter(i -> i % 3 != 0)
        .mapToLong(i -> (long) i * i)
        .sum();
  }
}
