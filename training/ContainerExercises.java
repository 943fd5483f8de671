import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.*;
import java.util.concurrent.locks.*;
import java.util.function.Function;

/** Lists, sets, maps, queues, sorting, and their concurrent kin. */
final class ContainerExercises {
  private static final ThreadLocal<int[]> DEPTH = ThreadLocal.withInitial(() -> new int[1]);

  private static final class Key implements Comparable<Key> {
    private final String text;

    Key(String text) {
      this.text = text;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Key key && Objects.equals(text, key.text);
    }

    // Poor on purpose: some bins become trees.
    @Override
    public int hashCode() {
      return Objects.hash(text.length(), text.charAt(0));
    }

    @Override
    public int compareTo(Key other) {
      return text.compareTo(other.text);
    }
  }

  static void run(List<String> words, Random random) {
    exercise(words, word -> word);
    exercise(words, String::hashCode);
    exercise(words, Key::new);
    exercise(words, word -> (long) word.length() * word.charAt(0));
    exercise(words, word -> TimeUnit.values()[word.length() % 7]);
    primitives(random, words.size());
    concurrency(words);
  }

  private static <T extends Comparable<T>> void exercise(List<String> words, Function<String, T> convert) {
    List<T> items = new ArrayList<>();
    for (String word : words) items.add(convert.apply(word));
    List<Map<T, Integer>> maps = List.of(new HashMap<>(), new LinkedHashMap<>(), new TreeMap<>(),
        new ConcurrentHashMap<>(), new IdentityHashMap<>(), new WeakHashMap<>(), new Hashtable<>());
    for (Map<T, Integer> map : maps) map(map, items);
    List<Collection<T>> collections = List.of(new ArrayList<>(), new LinkedList<>(), new ArrayDeque<>(),
        new HashSet<>(), new LinkedHashSet<>(), new TreeSet<>(), new PriorityQueue<>(), new Vector<>(),
        new ConcurrentLinkedQueue<>(), new LinkedBlockingQueue<>(), new CopyOnWriteArrayList<>());
    for (Collection<T> collection : collections) collection(collection, items.subList(0, Math.min(60, items.size())));
    sort(items);
  }

  private static <T> void map(Map<T, Integer> map, List<T> keys) {
    for (int i = 0; i < keys.size(); i++) {
      T key = keys.get(i);
      Exercises.use(map.get(key));
      switch (i % 5) {
        case 0 -> map.merge(key, 1, Integer::sum);
        case 1 -> map.computeIfAbsent(key, Object::hashCode);
        case 2 -> map.putIfAbsent(key, i);
        default -> map.put(key, map.getOrDefault(key, i) + 1);
      }
      if (map.containsKey(keys.get(i / 2)) && i % 4 == 0)
        map.remove(keys.get(i / 2));
    }
    for (Map.Entry<T, Integer> entry : map.entrySet()) Exercises.use(entry.getValue());
    for (T key : map.keySet()) Exercises.use(key);
    for (Integer value : Collections.unmodifiableMap(map).values()) Exercises.use(value);
    map.forEach((key, value) -> Exercises.use(value));
    Exercises.use(Map.copyOf(new HashMap<>(map)).get(keys.get(0)));
    map.clear();
  }

  private static <T> void collection(Collection<T> collection, List<T> items) {
    for (T item : items) {
      if (!collection.contains(item) || collection.isEmpty())
        collection.add(item);
    }
    for (T item : Collections.unmodifiableCollection(collection)) Exercises.use(item);
    collection.forEach(Exercises::use);
    collection.remove(items.get(items.size() / 2));
    collection.removeIf(item -> item.hashCode() % 5 == 0);
    collection.addAll(items);
    Exercises.use(Arrays.asList(collection.toArray(new Object[0])));
    Exercises.use(Set.copyOf(collection).contains(items.get(0)));
    Exercises.use(List.copyOf(collection).equals(items));
    while (collection instanceof Queue<T> queue && queue.peek() != null) Exercises.use(queue.poll());
  }

  private static <T extends Comparable<T>> void sort(List<T> items) {
    List<T> sorted = new ArrayList<>(items);
    sorted.sort(Comparator.<T>comparingInt(Object::hashCode).thenComparing(Comparator.reverseOrder()));
    Collections.sort(sorted);
    Arrays.sort(items.toArray());
    for (T item : items) {
      int index = Collections.binarySearch(sorted, item);
      sorted.add(index, sorted.remove(index));
      Exercises.use(Optional.ofNullable(sorted.set(index, item)).map(Object::hashCode).orElse(0));
    }
  }

  private static void primitives(Random random, int count) {
    int[] numbers = random.ints(count, 0, 1000).toArray();
    BitSet bits = new BitSet();
    for (int number : numbers) bits.set(number, !bits.get(number));
    for (int bit = bits.nextSetBit(0); bit >= 0; bit = bits.nextSetBit(bit + 1)) Exercises.use(bit);
    Arrays.sort(numbers);
    Arrays.sort(random.longs(count).toArray());
    for (int i = 1; i < count; i++) Exercises.use(Arrays.binarySearch(Arrays.copyOf(numbers, i), i));
  }

  private static void concurrency(List<String> words) {
    Lock lock = new ReentrantLock();
    ReadWriteLock shared = new ReentrantReadWriteLock();
    AtomicLong total = new AtomicLong();
    AtomicReference<String> last = new AtomicReference<>();
    for (String word : words) {
      for (Lock each : List.of(lock, shared.readLock(), shared.writeLock())) {
        each.lock();
        total.addAndGet(DEPTH.get()[0]++);
        each.unlock();
      }
      last.compareAndSet(last.get(), word);
    }
    ExecutorService pool = Executors.newFixedThreadPool(2);
    List<CompletableFuture<Integer>> results = new ArrayList<>();
    for (String word : words) results.add(CompletableFuture.supplyAsync(word::length, pool).thenApply(n -> n + 1));
    for (CompletableFuture<Integer> result : results) Exercises.use(result.join());
    pool.shutdown();
  }
}
