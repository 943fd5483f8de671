/** What Debugging steps through. Its methods are compiled by the time that it is stopped. */
public class Debuggee {
  static int watched;

  static void pause() {}

  static int leaf(int number) {
    return number + 1;
  }

  static int middle(int number, boolean stops) {
    int unused = number * 3;
    int[] box = {number};
    int bonus = number & 1;
    if (stops)
      pause();
    return leaf(box[0]) + bonus;
  }

  static int risky(int number) {
    try {
      if (number % 1000 == 999)
        throw new IllegalStateException("at " + number);
      return number;
    } catch (IllegalStateException e) {
      return -1;
    }
  }

  static void store(int number) {
    watched = number;
  }

  static long round(int number, boolean stops) {
    store(number);
    return middle(number, stops) + risky(number);
  }

  public static void main(String[] args) {
    long sum = 0;
    for (int i = 0; i < 60_000; i++) sum += round(i, i % 100 == 0);
    ready();
    System.out.println(sum + " " + round(999, true) + " " + round(7, false));
  }

  static void ready() {}
}
