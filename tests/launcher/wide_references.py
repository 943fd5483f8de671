"""Heaps of 32 GB and more, and -XX:-UseCompressedOops. None of these touches more than a little of its heap."""

from tests.launcher.collectors import CHURN, COLLECTORS
from tests.scenarios import Sandbox

# The heap starts two megabytes below the first reference that needs a 33rd bit.
HIGH = "-XX:HeapStartOffset=32764m"

UNSAFE = """
      static final sun.misc.Unsafe unsafe = find();

      static sun.misc.Unsafe find() {
        try {
          var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
          field.setAccessible(true);
          return (sun.misc.Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
          throw new Error(e);
        }
      }
"""

WIDTH = """
    import com.sun.management.HotSpotDiagnosticMXBean;
    import java.lang.management.ManagementFactory;

    public class Width {
      public static void main(String[] args) {
        var options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        System.out.println(sun.misc.Unsafe.ARRAY_OBJECT_INDEX_SCALE
            + " " + options.getVMOption("UseCompressedOops").getValue()
            + " " + (System.getProperty("java.vm.compressedOopsMode") != null)
            + " " + Math.round(Runtime.getRuntime().maxMemory() / (double) (1 << 30)));
      }
    }
"""

# Finds an object whose reference has a lower half of zero, and two whose lower halves are equal. Arrays over 128 KiB
# are laid end to end in regions of 256 KiB, and only their first page is touched.
TWINS = f"""
    import java.lang.invoke.*;
    import java.lang.ref.WeakReference;
    import java.util.*;
    import java.util.concurrent.atomic.*;

    public class Twins {{
      {UNSAFE}
      static Object shared;
      volatile Object field;

      static long bits(Object object) {{
        return unsafe.getLong(new Object[] {{object}}, (long) sun.misc.Unsafe.ARRAY_OBJECT_BASE_OFFSET);
      }}

      static byte[] allocateAt(long wanted) {{
        while (true) {{
          byte[] array = new byte[200_000];
          long left = (wanted - bits(array)) * 8;
          if (left == 0) return array;
          if (left < 0) throw new Error("passed " + wanted);
          if (left > 4 << 20) shared = new long[(int) Math.min((left - (2 << 20)) / 8, 2_000_000_000)];
        }}
      }}

      static void check(boolean holds, String what) {{
        if (!holds) throw new Error(what);
      }}

      static synchronized Object pass(Object object) {{
        return object;
      }}

      static void compare(Object one, Object other, MethodHandle pass) throws Throwable {{
        check(one != other && !(one == other) && one != null && !(one == null), "comparisons");
        check(one instanceof byte[] && ((byte[]) one).length == 200_000, "type tests");
        check(pass(one) == one && (Object) pass.invokeExact(one) == one && !one.equals(other), "calls");
        Twins holder = new Twins();
        holder.field = shared = one;
        check(holder.field == one && shared == one && holder.field != other, "fields");
        Object[] array = {{one, other, null}};
        System.arraycopy(array, 0, array, 1, 2);
        check(array.clone()[1] == one && array[2] == other, "arrays");
        var atomic = new AtomicReference<>(one);
        check(!atomic.compareAndSet(other, null) && !atomic.compareAndSet(null, other), "failing exchanges");
        check(atomic.compareAndSet(one, other) && atomic.getAndSet(one) == other && atomic.get() == one, "exchanges");
        var weak = new WeakReference<>(one);
        check(weak.refersTo(one) && !weak.refersTo(other) && weak.get() == one, "referents");
        synchronized (one) {{
          synchronized (one) {{
            check(Thread.holdsLock(one) && !Thread.holdsLock(other), "one monitor");
            synchronized (other) {{
              other.notify();
            }}
          }}
        }}
        try {{
          ((Object[]) new String[1])[0] = one;
          check(false, "store check");
        }} catch (ArrayStoreException expected) {{
        }}
      }}

      public static void main(String[] args) throws Throwable {{
        MethodHandle pass = MethodHandles.lookup().findStatic(Twins.class, "pass", MethodType.genericMethodType(1));
        byte[] one = allocateAt(1L << 32), other = allocateAt(2L << 32);
        for (int round = 0; round < Integer.parseInt(args[0]); round++) compare(one, other, pass);
        check(bits(one) == 1L << 32 && bits(other) == 2L << 32, "the objects have moved");
        System.out.println("distinct");
      }}
    }}
"""


def test_the_width_follows_the_heap_as_in_hotspot(box: Sandbox) -> None:
    box.compile("classes", {"Width": WIDTH})
    for flags, expected in (
        (["-Xmx31g"], "4 true true 31"),
        (["-Xmx32g"], "8 false false 32"),
        (["-Xmx100g"], "8 false false 100"),
        (["-Xmx1g", "-XX:-UseCompressedOops"], "8 false false 1"),
    ):
        assert box.like_hotspot("java", "-XX:+UseG1GC", *flags, "-cp", "classes", "Width") == expected + "\n"
    assert box.output("java", "-Xmx900g", "-cp", "classes", "Width") == "8 false false 900\n"


def test_references_that_differ_only_in_their_upper_half(box: Sandbox) -> None:
    box.compile("classes", {"Twins": TWINS})
    # Eden holds it all, since a compaction would touch what it moves.
    sizes = ["-Xms200g", "-Xmx200g", "-Xmn190g"]
    for flags, rounds in (
        (["-XX:+UseBytecodeInterpreter"], 3),
        (["-Xint"], 3),
        (["-Xbatch", "-XX:TieredStopAtLevel=1"], 1_000),
        (["-Xbatch"], 30_000),
    ):
        assert box.output("java", *sizes, *flags, "-cp", "classes", "Twins", str(rounds)) == "distinct\n", flags


def test_each_collector_moves_high_objects(box: Sandbox) -> None:
    box.compile("classes", {"Churn": CHURN})
    for number, (collector, (names, logged)) in enumerate(COLLECTORS.items()):
        place = HIGH if number % 2 == 0 else "-XX:HeapStartOffset=900g"
        flags = [f"-XX:+{collector}", place, "-Xmx48m", "-Xmn4m", "-XX:+VerifyHeap", "-verbose:gc"]
        output = box.output("java", *flags, "-cp", "classes", "Churn")
        assert names in output and logged in output, output


def test_stored_code_is_kept_for_each_width(box: Sandbox) -> None:
    source = """
        public class Sorting {
          public static void main(String[] args) {
            var map = new java.util.TreeMap<String, Object[]>();
            for (int i = 0; i < 30_000; i++) map.put("k" + i * 7919 % 30_011, new Object[] {i, "v"});
            System.out.println(map.values().stream().mapToLong(pair -> (int) pair[0]).sum() + map.firstKey());
          }
        }
    """
    box.compile("classes", {"Sorting": source})
    for width in [[], [HIGH]] * 3:
        output = box.output("java", "-XX:WarmCacheDir=cache", "-Xbatch", *width, "-cp", "classes", "Sorting")
        assert output == "449985000k0\n", width
