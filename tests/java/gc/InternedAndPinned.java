// Threads link young trees into one old table, intern the same strings and compress arrays, while collections go on.
// flags: -Xmx64m -Xmn2m
// stress: 20011
import static support.Show.*;

import java.util.*;
import java.util.concurrent.atomic.*;
import java.util.zip.Deflater;
import support.Threads;

public class InternedAndPinned {
  record Tree(Tree left, Tree right, int size, String name) {
    static Tree of(int depth, int number) {
      String name = ("tree \u03b1".substring(0, 5 + number % 2) + number).intern();
      if (depth == 0)
        return new Tree(null, null, 1, name);
      return new Tree(of(depth - 1, number), of(depth - 1, number), (2 << depth) - 1, name);
    }

    boolean isWhole() {
      if (name != new String(name.toCharArray()).intern())
        return false;
      return left == null || size == 1 + left.size + right.size && left.isWhole() && right.isWhole();
    }
  }

  // The JDK's zlib binding works on arrays inside JNI critical sections.
  static int compressedSize() {
    byte[] input = new byte[30_000], output = new byte[1000];
    for (int i = 0; i < input.length; i += 97) input[i] = (byte) i;
    Deflater deflater = new Deflater();
    deflater.setInput(input);
    deflater.finish();
    int size = deflater.deflate(output);
    deflater.end();
    return Arrays.hashCode(output) + size;
  }

  public static void main(String[] args) throws Exception {
    AtomicReferenceArray<Tree> table = new AtomicReferenceArray<>(40_000);
    AtomicInteger faults = new AtomicInteger();
    int expectedSize = compressedSize();
    Threads.together(4, seed -> {
      Random random = new Random(seed);
      for (int i = 0; i < 3000; i++) {
        Tree replaced = table.getAndSet(random.nextInt(2000) * 20, Tree.of(random.nextInt(4), random.nextInt(5000)));
        if (replaced != null && !replaced.isWhole())
          faults.incrementAndGet();
        if (i % 40 == 0 && compressedSize() != expectedSize)
          faults.incrementAndGet();
        if (i % 1000 == 0)
          System.gc();
      }
    });
    show("faults", faults);
  }
}
