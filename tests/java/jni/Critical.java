// An array stays where native code holds it while other threads fill the heap.
// flags: -Xmx32m -Xmn2m
// stress: 251
import support.Threads;

public class Critical {
  static volatile Object garbage;

  static native void incrementSlowly(int[] first, int[] second);

  public static void main(String[] args) throws Exception {
    System.loadLibrary("Critical");
    int[] sums = new int[3];
    Threads.together(sums.length, index -> {
      for (int round = 0; round < 100; round++) {
        int[] first = new int[100], second = new int[1];
        if (index > 0)
          incrementSlowly(first, second);
        for (int i = 0; i < 200; i++) garbage = new byte[2000];
        sums[index] += first[99] + second[0];
      }
    });
    System.out.println(java.util.Arrays.toString(sums));
  }
}
