/** Calls one method more and more often, and says how far it has come. */
public class Tiers {
  static int clamp(int value) {
    return value > 1000 ? 1000 : value;
  }

  public static void main(String[] args) {
    int calls = 0;
    for (int goal = 100; goal <= 1_000_000; goal *= 10) {
      for (; calls < goal; calls++) clamp(calls % 2000);
      System.out.println("Tiers: " + calls + " calls");
    }
  }
}
