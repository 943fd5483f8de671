/** Does the same work in whichever mode the VM runs, and times it. */
public class Modes {
  static int collatzSteps(long number) {
    int steps = 0;
    for (; number != 1; steps++) number = number % 2 == 0 ? number / 2 : 3 * number + 1;
    return steps;
  }

  public static void main(String[] args) {
    long start = System.nanoTime();
    int most = 0;
    for (int number = 1; number < 200_000; number++) most = Math.max(most, collatzSteps(number));
    long millis = (System.nanoTime() - start) / 1_000_000;
    System.out.println(System.getProperty("java.vm.info") + ": at most " + most + " steps, in " + millis + " ms");
  }
}
