/** Counts visits, waits until its Counter prints itself differently, and counts one more. */
public class Visits {
  public static void main(String[] args) throws InterruptedException {
    Counter counter = new Counter();
    for (String visitor : new String[] {"Ada", "Ben", "Cleo"}) counter.add(visitor);
    String before = counter.toString();
    System.out.println(before);
    while (counter.toString().equals(before)) Thread.sleep(10);
    System.out.println(counter);
    counter.add("Dan");
    System.out.println(counter);
  }
}
