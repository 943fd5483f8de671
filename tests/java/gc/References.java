// Soft, weak and phantom references, their queues, finalizers and cleaners.
// flags: -Xmx32m
import static support.Show.*;

import java.lang.ref.*;
import java.util.*;
import java.util.concurrent.*;

public class References {
  static final BlockingQueue<Object> EVENTS = new LinkedBlockingQueue<>();
  static final ReferenceQueue<Object> QUEUE = new ReferenceQueue<>();

  static class Phoenix implements Cloneable {
    final int[] child = {42};

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() {
      EVENTS.add(this);
      throw new IllegalStateException("ignored");
    }

    Object copy() throws CloneNotSupportedException {
      return clone();
    }
  }

  static void clearing() throws InterruptedException {
    Object kept = new Object();
    Reference<Object> strong = new WeakReference<>(kept), weak = new WeakReference<>(new Object(), QUEUE);
    Reference<Object> soft = new SoftReference<>(new int[] {1}), throughSoft = new WeakReference<>(soft.get());
    System.gc();
    show("after a collection", new Object[] {strong.refersTo(kept), weak.get(), soft.get(), throughSoft.get()});
    show("enqueued", QUEUE.remove() == weak);
    try {
      for (List<long[]> hog = new ArrayList<>();;) hog.add(new long[100_000]);
    } catch (OutOfMemoryError e) {
      show("soft references go before memory runs out", new Object[] {soft.get(), throughSoft.get()});
    }
    strong.clear();
    show("cleared by hand", strong.get() + " " + strong.refersTo(null));
  }

  static List<Reference<Object>> watch(Object object) {
    return List.of(new WeakReference<>(object), new PhantomReference<>(object, QUEUE));
  }

  static void finalization() throws Exception {
    List<Reference<Object>> watchers = watch(new Phoenix());
    System.gc();
    Object[] risen = {EVENTS.take()};
    show("resurrected", ((Phoenix) risen[0]).child[0] + " " + watchers.get(0).get() + " " + QUEUE.poll());
    risen[0] = null;
    // The finalizer's thread may still hold the object for a moment.
    while (!watchers.get(1).refersTo(null)) System.gc();
    show("phantom after the finalizer, which ran once", (QUEUE.remove() == watchers.get(1)) + " " + EVENTS.size());
    new Phoenix().copy();
    System.gc();
    show("a clone is finalized too", EVENTS.take() != EVENTS.take());
  }

  public static void main(String[] args) throws Exception {
    clearing();
    finalization();
    Cleaner.create().register(new Object(), () -> EVENTS.add("cleaned"));
    Map<Object, String> map = new WeakHashMap<>(Map.of(args, "kept"));
    for (int i = 0; i < 1000; i++) map.put(new Object(), "dropped");
    System.gc();
    show("cleaner", EVENTS.take());
    support.Threads.await(() -> map.size() == 1);
    show("weak map", map.get(args));
  }
}
