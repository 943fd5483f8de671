package kernels;

import java.util.Arrays;

/** Allocation: objects that die at once, that live for a while, and that are stored into old ones. */
final class Memory {
  private record Tree(Tree left, Tree right) {
    static Tree ofDepth(int depth) {
      return depth == 0 ? new Tree(null, null) : new Tree(ofDepth(depth - 1), ofDepth(depth - 1));
    }

    int size() {
      return left == null ? 1 : 1 + left.size() + right.size();
    }
  }

  private record Vector(double x, double y) {
    Vector plus(Vector other) {
      return new Vector(x + other.x, y + other.y);
    }

    Vector times(double factor) {
      return new Vector(x * factor, y * factor);
    }
  }

  private static final int[][] CACHE = new int[100_000][];
  private static int cursor;
  private static Vector outlier;

  public static long trees() {
    Tree lasting = Tree.ofDepth(13);
    long sum = 0;
    for (int i = 0; i < 100; i++) sum += Tree.ofDepth(8).size();
    return sum + lasting.size();
  }

  public static long temporaries() {
    Vector position = new Vector(0, 0);
    for (int i = 0; i < 50_000; i++) position = position.plus(new Vector(i, -i).times(0.5)).times(0.999);
    return (long) (position.x() - position.y());
  }

  /** Each vector escapes on a branch that is taken once in about a thousand times. */
  public static long rareEscapes() {
    double sum = 0;
    for (int i = 0; i < 200_000; i++) {
      Vector step = new Vector(i, 1).times(0.25);
      if (i % 1021 == 0)
        outlier = step;
      sum += step.x() + step.y();
    }
    return (long) (sum + outlier.x());
  }

  public static long survivors() {
    long sum = 0;
    for (int i = 0; i < 20_000; i++) {
      cursor = (cursor + 7919) % CACHE.length;
      CACHE[cursor] = new int[2 + i % 16];
      sum += CACHE[cursor].length;
    }
    return sum;
  }

  public static long copies() {
    long sum = 0;
    int[] numbers = {1};
    Object[] references = {numbers};
    for (int i = 1; i < 10_000; i++) {
      numbers = Arrays.copyOf(numbers, 2 + i % 100);
      references = Arrays.copyOf(references, 1 + i % 30);
      System.arraycopy(numbers, 0, numbers, 1, numbers.length - 1);
      numbers[0] = i;
      sum += numbers.clone()[numbers.length / 2] + references.length;
    }
    return sum;
  }
}
