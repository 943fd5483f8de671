import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Summarises orders. */
public class B {
  enum Region { NORTH, SOUTH, EAST }

  record Order(int id, Region region, double price, List<String> items) {}

  static Order order(int id) {
    List<String> items = IntStream.rangeClosed(0, id % 3).mapToObj(i -> "item-" + (id + i) % 7).toList();
    return new Order(id, Region.values()[id * id % 7 % 3], id * 37 % 100 + 0.25, items);
  }

  public static void main(String[] args) {
    List<Order> orders = IntStream.range(1, 500).mapToObj(B::order).toList();
    orders.stream()
        .collect(Collectors.groupingBy(Order::region, TreeMap::new, Collectors.summarizingDouble(Order::price)))
        .forEach(
            (region, sums) -> System.out.println(region + ": " + sums.getCount() + " orders for " + sums.getSum()));
    orders.stream()
        .max(Comparator.comparingDouble(Order::price))
        .ifPresent(order -> System.out.println("top " + order));
    String items = orders.stream().flatMap(order -> order.items().stream()).distinct().collect(Collectors.joining("/"));
    System.out.println("total " + orders.size() + " of " + items + ' ' + orders.stream().anyMatch(o -> o.price() > 99));
  }
}
