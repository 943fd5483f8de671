package shop;

import lombok.RequiredArgsConstructor;
import lombok.Value;

@RequiredArgsConstructor
public class Till {
  @Value
  public static class Item {
    String name;
    int count;
  }

  public static final class Prices {
    public int of(String name) {
      throw new IllegalStateException("no price for " + name);
    }
  }

  private final Prices prices;

  public int total(Item item) {
    return item.getCount() < 0 ? 0 : prices.of(item.getName()) * item.getCount();
  }
}
