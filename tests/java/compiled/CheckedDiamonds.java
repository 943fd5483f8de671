// A check on one side of a branch that has become a select fails only when that side is taken.
// flags: -Xbatch
import java.util.Random;

public class CheckedDiamonds {
  static int rare;

  static int choose(int flag, int value) {
    int result = value;
    if ((flag & 1) != 0) {
      if (value == -7)
        return ++rare;
      result = value * 3;
    }
    return result;
  }

  public static void main(String[] args) {
    Random random = new Random(1);
    for (int oddOneOut = 0; oddOneOut < 2; oddOneOut++) {
      long sum = 0;
      for (int i = 0; i < 300_000; i++) sum += choose(random.nextInt(), i);
      System.out.println(sum + " " + choose(0, -7) + " " + (oddOneOut == 0 ? 0 : choose(1, -7)) + " " + rare);
    }
  }
}
