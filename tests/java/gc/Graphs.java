// Threads mutate graphs that span both generations, through every kind of reference store, and check them.
// flags: -Xmx48m -Xmn2m
// stress: 1009
import static support.Edges.mix;

import java.util.*;
import java.util.concurrent.atomic.AtomicReferenceArray;
import support.Threads;

public class Graphs {
  static final int SLOTS = 2000;

  static class Node implements Cloneable {
    final int id;
    final byte[] payload;
    Node link;
    int linkId;
    int hash;

    Node(int id) {
      this.id = id;
      payload = new byte[id % 5000 == 0 ? 300_000 : id % 200 + 1];
      payload[payload.length - 1] = (byte) id;
      if (id % 3 == 0)
        hash = hashCode();
    }

    long check() {
      if (payload[payload.length - 1] != (byte) id || link != null && link.id != linkId
          || hash != 0 && hash != hashCode()) {
        throw new AssertionError("node " + id + " is damaged");
      }
      return id + linkId;
    }

    Node copy() {
      try {
        Node copy = (Node) clone();
        copy.hash = 0;
        return copy;
      } catch (CloneNotSupportedException e) {
        throw new AssertionError(e);
      }
    }
  }

  static long mutate(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Node[] nodes = new Node[SLOTS];
    Arrays.setAll(nodes, Node::new);
    AtomicReferenceArray<Node> atomic = new AtomicReferenceArray<>(nodes);
    long digest = 0;
    for (int id = SLOTS; id < 60_000; id++) {
      int at = random.nextInt(SLOTS - 2);
      Node fresh = new Node(id);
      digest = mix(digest, nodes[at].check() + atomic.get(at).check());
      switch (random.nextInt(6)) {
        case 0 -> nodes[at] = fresh;
        case 1 -> System.arraycopy(new Object[] {fresh, nodes[at].copy()}, 0, nodes, at, 2);
        case 2 -> atomic.compareAndSet(at, atomic.get(at), fresh);
        case 3 -> nodes[at] = atomic.getAndSet(at, fresh);
        default -> {
          nodes[at].link = fresh;
          nodes[at].linkId = id;
        }
      }
      if (id % 7000 == 0)
        nodes = nodes.clone();
      if (id % 25_000 == 0)
        System.gc();
    }
    return digest;
  }

  public static void main(String[] args) throws Exception {
    long[] digests = new long[3];
    Threads.together(digests.length, index -> digests[index] = mutate(index));
    System.out.println(Arrays.toString(digests));
  }
}
