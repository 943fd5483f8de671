// Litmus tests: outcomes that the Java memory model forbids are never seen.
// flags: -Xbatch
// stress: 1009
import static support.Show.*;

import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import support.Threads;

public class MemoryModel {
  static final int BATCHES = 40, BATCH = 1000;

  static class Cell {
    volatile int x, y;
    volatile long wide;
    int plainX, plainY;
    byte left, right;
    Frozen frozen;
    long first, second;
  }

  static class Frozen {
    final int[] values = {7};
  }

  /** Two threads sweep fresh cells side by side, and meet before each batch so that they really overlap. */
  static void litmus(String label, Consumer<Cell> one, Consumer<Cell> other, Predicate<Cell> forbidden)
      throws InterruptedException {
    Cell[] cells = Stream.generate(Cell::new).limit(BATCHES * BATCH).toArray(Cell[] ::new);
    AtomicIntegerArray arrived = new AtomicIntegerArray(BATCHES);
    Threads.together(2, index -> {
      for (int batch = 0; batch < BATCHES; batch++) {
        arrived.incrementAndGet(batch);
        while (arrived.get(batch) < 2) Thread.yield();
        for (int i = 0; i < BATCH; i++) (index == 0 ? one : other).accept(cells[batch * BATCH + i]);
      }
    });
    show(label, Stream.of(cells).filter(forbidden).count());
  }

  public static void main(String[] args) throws Exception {
    litmus("store buffering",
        cell
        -> {
          cell.x = 1;
          cell.first = cell.y;
        },
        cell
        -> {
          cell.y = 1;
          cell.second = cell.x;
        },
        cell -> cell.first + cell.second == 0);
    litmus("full fences",
        cell
        -> {
          cell.plainX = 1;
          VarHandle.fullFence();
          cell.first = cell.plainY;
        },
        cell
        -> {
          cell.plainY = 1;
          VarHandle.fullFence();
          cell.second = cell.plainX;
        },
        cell -> cell.first + cell.second == 0);
    // The early read tempts a compiler to reuse its value.
    litmus("message passing",
        cell
        -> {
          cell.plainX = 1;
          cell.x = 1;
        },
        cell
        -> {
          cell.plainY = cell.plainX;
          cell.first = cell.x;
          cell.second = cell.plainX;
        },
        cell -> cell.first > cell.second);
    litmus("torn long",
        cell -> cell.wide = -1, cell -> cell.first = cell.wide, cell -> cell.first != 0 && cell.first != -1);
    litmus("word tearing", cell -> cell.left = 1, cell -> cell.right = 1, cell -> cell.left + cell.right != 2);
    litmus("final fields", cell -> cell.frozen = new Frozen(), cell -> {
      Frozen seen = cell.frozen;
      cell.first = seen == null ? 7 : seen.values[0];
    }, cell -> cell.first != 7);
  }
}
