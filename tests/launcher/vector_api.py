"""Loops that are written with the Vector API allocate only what escapes, also when their code comes from the store."""

from tests.scenarios import Sandbox
from tests.warm_cache import Cache

MODULE = "--add-modules=jdk.incubator.vector"

LOOPS = """
    import java.lang.management.ManagementFactory;
    import java.util.function.IntSupplier;
    import jdk.incubator.vector.*;

    public class Loops {
      static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
      static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
      static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_PREFERRED;
      static float[] floats = new float[1 << 16];
      static int[] ints = new int[1 << 16];
      static byte[] bytes = new byte[1 << 18];
      static Object sink;

      static int dot() {
        FloatVector sum = FloatVector.zero(FLOATS);
        for (int i = 0; i < floats.length; i += FLOATS.length()) {
          sum = FloatVector.fromArray(FLOATS, floats, i).fma(FloatVector.fromArray(FLOATS, floats, i), sum);
        }
        return (int) sum.reduceLanes(VectorOperators.ADD);
      }

      static int search() {
        for (int i = 0; i < bytes.length; i += BYTES.length()) {
          VectorMask<Byte> found = ByteVector.fromArray(BYTES, bytes, i).eq((byte) 1);
          if (found.anyTrue()) return i + found.firstTrue();
        }
        return -1;
      }

      static int choose() {
        IntVector best = (IntVector) INTS.zero();
        VectorMask<Integer> seen = INTS.maskAll(false);
        for (int i = 0; i < ints.length; i += INTS.length()) {
          IntVector next = (IntVector) FloatVector.fromArray(FLOATS, floats, i).convert(VectorOperators.F2I, 0);
          if (i % 3 == 0) best = best.blend(next, best.lt(next));
          seen = seen.or(next.eq(i));
          best.add(1, seen).intoArray(ints, i);
        }
        return seen.trueCount();
      }

      static int escape() {
        IntVector sum = IntVector.zero(INTS);
        for (int i = 0; i < ints.length; i += INTS.length()) {
          sum = sum.add(IntVector.fromArray(INTS, ints, i));
          if (i % 4096 == 0) sink = sum;
        }
        return sum.lane(0);
      }

      public static void main(String[] args) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        System.out.println(INTS.vectorByteSize());
        bytes[bytes.length - 5] = 1;
        for (IntSupplier loop : new IntSupplier[] {Loops::dot, Loops::search, Loops::choose, Loops::escape}) {
          long least = Long.MAX_VALUE;
          for (int round = 0; round < (INTS.length() > 2 ? 400 : 1); round++) {
            long before = threads.getCurrentThreadAllocatedBytes();
            loop.getAsInt();
            long used = threads.getCurrentThreadAllocatedBytes() - before;
            least = round < 390 ? used : Math.min(least, used);
          }
          System.out.println(least);
        }
      }
    }
"""


def check_allocation(output: str) -> None:
    width, dot, search, choose, escape = map(int, output.split())
    if width == 8:
        assert min(dot, search, choose) > 0, "without AVX2 the class library's own code runs"
        return
    assert (dot, search, choose) == (0, 0, 0), output
    assert 16 * width < escape <= 16 * (width + 48), output


def test_vector_loops_allocate_only_what_escapes(box: Sandbox) -> None:
    box.compile(".", {"Loops": LOOPS}, MODULE)
    cache = Cache(box)
    for _ in range(2):
        check_allocation(cache.run(MODULE, "Loops").stdout)
    check_allocation(box.tool("java", MODULE, "-Xbatch", "-XX:TieredStopAtLevel=1", "Loops").stdout)


def test_the_preferred_shape_follows_the_flags(box: Sandbox) -> None:
    box.compile(".", {"Loops": LOOPS}, MODULE)
    for flag, widths in (("-XX:MaxVectorSize=16", ("8", "16")), ("-XX:UseAVX=1", ("8",))):
        output = box.tool("java", MODULE, "-Xbatch", flag, "Loops").stdout
        assert output.split()[0] in widths, (flag, output)
        check_allocation(output)
