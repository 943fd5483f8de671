// Threads that ask at once for an object's first hash, while others lock it, all get the hash that it keeps.
// stress: 20011
import static support.Show.*;

import java.util.Arrays;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.IntStream;

public class RacingHashes {
  static final int THREADS = 3;
  static final int COUNT = 50_000;

  static class Counter {
    int count;
  }

  static class PaddedCounter extends Counter {
    int more;
  }

  public static void main(String[] args) throws Exception {
    Counter[] objects = new Counter[COUNT];
    Arrays.setAll(objects, i -> i % 2 == 0 ? new Counter() : new PaddedCounter());
    int[][] seen = new int[THREADS][COUNT];
    CyclicBarrier abreast = new CyclicBarrier(THREADS);
    Thread[] threads = new Thread[THREADS];
    for (int t = 0; t < THREADS; t++) {
      int[] hashes = seen[t];
      boolean locksFirst = t == 0;
      threads[t] = new Thread(new java.util.concurrent.FutureTask<>(() -> {
        for (int i = 0; i < COUNT; i++) {
          if (i % 1000 == 0)
            abreast.await();
          if (!locksFirst)
            hashes[i] = objects[i].hashCode();
          synchronized (objects[i]) {
            objects[i].count++;
          }
          if (locksFirst)
            hashes[i] = objects[i].hashCode();
        }
        return null;
      }));
      threads[t].start();
    }
    for (Thread thread : threads) thread.join();
    System.gc();
    for (int[] hashes : seen)
      show("differing", IntStream.range(0, COUNT).filter(i -> hashes[i] != objects[i].hashCode()).count());
    show("miscounted", Arrays.stream(objects).filter(object -> object.count != THREADS).count());
  }
}
