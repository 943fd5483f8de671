// A loop that asks for the current thread sees it also after the virtual thread has moved to another carrier.
// release: 21
// flags: -XX:+IgnoreUnrecognizedVMOptions -Xbatch -XX:+ForceLLVM -Djdk.virtualThreadScheduler.parallelism=4
// modes: mixed
import java.util.*;
import java.util.concurrent.atomic.AtomicInteger;

public class CarrierInLoops {
  static final int SIZE = 400;

  // The unrolled copies of the loop leave for one block.
  static Thread afterLoop(int[] marks, Thread[] owners) {
    for (int i = 0; i < marks.length; i++) {
      if (marks[i] != 0 && owners[i] == Thread.currentThread()) {
        Thread.yield();
        return Thread.currentThread();
      }
    }
    return null;
  }

  static int inLoop(Thread[] owners) {
    int count = 0;
    for (int round = 0; round < 4; round++) {
      Thread.yield();
      for (Thread owner : owners) {
        if (owner == Thread.currentThread())
          count++;
      }
    }
    return count;
  }

  public static void main(String[] args) throws Exception {
    AtomicInteger wrong = new AtomicInteger();
    List<Thread> threads = new ArrayList<>();
    for (int t = 0; t < 8; t++) {
      threads.add(Thread.startVirtualThread(() -> {
        Thread[] owners = new Thread[SIZE];
        int[] marks = new int[SIZE];
        for (int i = 0; i < SIZE; i += 10) marks[i] = 1;
        Thread self = owners[SIZE - 10] = Thread.currentThread();
        for (int i = 0; i < 15_000; i++) {
          if (afterLoop(marks, owners) != self || inLoop(owners) != 4)
            wrong.incrementAndGet();
        }
      }));
    }
    for (Thread thread : threads) thread.join();
    System.out.println("wrong " + wrong);
  }
}
