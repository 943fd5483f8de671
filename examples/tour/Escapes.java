/** Makes a million points and a million locked counters that never escape, then has jmap count those in the heap. */
public class Escapes {
  record Point(int x, int y) {}

  static class Counter {
    int count;

    synchronized void add(int amount) {
      count += amount;
    }
  }

  static int thousand() {
    int sum = 0;
    for (int i = 0; i < 1000; i++) {
      Point point = new Point(i, 1);
      Counter counter = new Counter();
      counter.add(point.x() * point.y());
      sum += counter.count;
    }
    return sum;
  }

  static void million() {
    for (int i = 0; i < 1000; i++) thousand();
  }

  public static void main(String[] args) throws Exception {
    million();
    million();
    // The code is optimised now. What the earlier tiers allocated is cleared away.
    System.gc();
    million();

    String jmap = System.getProperty("java.home") + "/bin/jmap";
    Process tool = new ProcessBuilder(jmap, "-histo", "" + ProcessHandle.current().pid()).start();
    String histogram = new String(tool.getInputStream().readAllBytes());
    if (tool.waitFor() != 0)
      throw new IllegalStateException("jmap failed: " + histogram);
    for (Class<?> type : new Class<?>[] {Point.class, Counter.class}) {
      String row = histogram.lines().filter(line -> line.endsWith(" " + type.getName())).findAny().orElse("-: 0");
      System.out.println(type.getSimpleName() + ": " + row.trim().split(" +")[1] + " in the heap");
    }
  }
}
