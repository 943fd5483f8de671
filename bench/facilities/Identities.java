package facilities;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.WeakHashMap;
import steady.Kernels.Sizes;

/** The size is the number of objects. */
final class Identities {
  private static long generation;

  /** Each string is new once, and known once. */
  @Sizes({1000, 200_000})
  public static int intern(int count) {
    String[] kept = new String[count];
    String prefix = generation++ + "-";
    for (int i = 0; i < count; i++) kept[i] = (prefix + i).intern();
    int same = 0;
    for (int i = 0; i < count; i++) same += (prefix + i).intern() == kept[i] ? 1 : 0;
    return same;
  }

  @Sizes({1000, 200_000})
  public static int identityHash(int count) {
    Map<Object, Object> seen = new IdentityHashMap<>();
    for (int i = 0; i < count; i++) seen.put(new Object(), seen);
    int found = 0;
    for (Object key : seen.keySet()) found += seen.containsKey(key) ? 1 : 0;
    return found;
  }

  @Sizes({1000, 200_000})
  public static int weakKeys(int count) {
    Map<Object, Integer> numbers = new WeakHashMap<>();
    Integer[] kept = new Integer[count / 2];
    for (int i = 0; i < count; i++) numbers.put(kept[i / 2] = 1000 + i, i % 100);
    int sum = 0;
    for (Integer key : kept) sum += numbers.get(key);
    Reference.reachabilityFence(kept);
    return sum;
  }

  @Sizes({1000, 200_000})
  public static int clearWeakReferences(int count) throws InterruptedException {
    ReferenceQueue<Object> queue = new ReferenceQueue<>();
    Reference<?>[] references = new Reference<?>[count];
    for (int i = 0; i < count; i++) references[i] = new WeakReference<>(new Object(), queue);
    System.gc();
    for (int i = 0; i < count; i++) queue.remove();
    Reference.reachabilityFence(references);
    return count;
  }
}
