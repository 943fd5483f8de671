/** One call, which never comes back to the start of its method until the work is done. */
public class LongLoop {
  public static void main(String[] args) {
    long sum = 0;
    for (int i = 0; i < 10_000_000; i++) sum += i % 7;
    System.out.println("LongLoop: " + sum);
  }
}
