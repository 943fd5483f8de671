// The Vector API's operations on edge values, for each type of lane and each shape. C1 has all of them here, and
// in HotSpot none, so that the class library's own code says what is right.
// flags: -Xbatch -XX:TieredStopAtLevel=1 --add-modules=jdk.incubator.vector
// javac: --add-modules=jdk.incubator.vector
// modes: mixed
// timeout: 240
import static jdk.incubator.vector.VectorOperators.*;

import java.lang.reflect.Array;
import java.util.*;
import jdk.incubator.vector.*;
import jdk.incubator.vector.Vector;
import support.Edges;
import support.Loader;

public class LaneOperations {
  public static VectorSpecies<?> species;

  /** Only a constant species and operator get vector code, so each species has a copy of this class. */
  @SuppressWarnings({"unchecked", "rawtypes"})
  public static class Cases implements Runnable {
    static final VectorSpecies<Object> S = (VectorSpecies<Object>) species;
    static final Class<?> TYPE = S.elementType();
    static final int LENGTH = S.length();
    static final VectorSpecies BYTES = ByteVector.SPECIES_128, SHORTS = ShortVector.SPECIES_256,
                               INTS = IntVector.SPECIES_256, LONGS = LongVector.SPECIES_256,
                               FLOATS = FloatVector.SPECIES_128, DOUBLES = DoubleVector.SPECIES_256;
    static final VectorSpecies NARROWER = TYPE == byte.class || S.vectorBitSize() == 64
        ? S
        : VectorSpecies.of((Class) (S.elementSize() == 64  ? float.class
                                   : S.elementSize() == 32 ? short.class
                                                           : byte.class),
              VectorShape.forBitSize(S.vectorBitSize() / 2));
    static final int ROUNDS = 400;

    final Random random = new Random(1);
    final Object[] edges = new Object[37];
    // Sums and products of these are exact in any order.
    final Object[] exact = new Object[37];
    final boolean[][] masks = new boolean[11][LENGTH + 1];
    Object x, y, z, small;
    boolean[] bits;
    int number;

    Vector<Object> a() {
      return S.fromArray(x, 0);
    }
    Vector<Object> b() {
      return S.fromArray(y, 1);
    }
    Vector<Object> c() {
      return S.fromArray(z, 0);
    }
    VectorMask<Object> m() {
      return VectorMask.fromArray(S, bits, 1);
    }

    Object lanes(boolean isExact) {
      Object array = Array.newInstance(TYPE, LENGTH + 1);
      for (int i = 0; i <= LENGTH; i++) {
        long integer = random.nextBoolean() ? Edges.INTS[random.nextInt(Edges.INTS.length)]
                                            : Edges.LONGS[random.nextInt(Edges.LONGS.length)];
        if (random.nextInt(4) == 0)
          integer = random.nextLong();
        float plain = new float[] {-0f, -0f, 1, -1, 2, 0.5f, -2, 2}[random.nextInt(8)];
        if (TYPE == float.class)
          Array.setFloat(array, i, isExact ? plain : Edges.FLOATS[random.nextInt(Edges.FLOATS.length)]);
        else if (TYPE == double.class)
          Array.setDouble(array, i, isExact ? plain : Edges.DOUBLES[random.nextInt(Edges.DOUBLES.length)]);
        else if (TYPE == long.class)
          Array.setLong(array, i, integer);
        else if (TYPE == int.class)
          Array.setInt(array, i, (int) integer);
        else if (TYPE == short.class)
          Array.setShort(array, i, (short) integer);
        else
          Array.setByte(array, i, (byte) integer);
      }
      return array;
    }

    static Object reduce(Vector<?> v, Associative op, VectorMask m) {
      if (v instanceof FloatVector f)
        return m == null ? f.reduceLanes(op) : f.reduceLanes(op, m);
      if (v instanceof DoubleVector d)
        return m == null ? d.reduceLanes(op) : d.reduceLanes(op, m);
      return m == null ? v.reduceLanesToLong(op) : v.reduceLanesToLong(op, m);
    }

    void check(String name, java.util.function.Supplier<Object> operation) {
      long digest = 0;
      for (int round = 0; round < ROUNDS; round++) {
        x = edges[round % 37];
        y = edges[round / 5 % 37];
        z = edges[round * 7 % 31];
        small = exact[round % 37];
        bits = masks[round % 11];
        number = round % 71 - 3;
        Object result;
        try {
          result = operation.get();
        } catch (IndexOutOfBoundsException | ArithmeticException | IllegalArgumentException e) {
          result = e.getClass().getName();
        }
        if (result instanceof Vector<?> vector)
          result = vector.toArray();
        else if (result instanceof VectorMask<?> mask)
          result = mask.toArray();
        digest = Edges.mix(digest, Arrays.deepHashCode(new Object[] {result}));
      }
      System.out.println(S + " " + name + " " + digest);
    }

    public void run() {
      Arrays.setAll(edges, i -> lanes(false));
      Arrays.setAll(exact, i -> lanes(true));
      Arrays.fill(masks[1], true);
      for (int i = 2; i < masks.length; i++) {
        for (int lane = 0; lane <= LENGTH; lane++) masks[i][lane] = random.nextInt(i) == 0;
      }
      arithmetic();
      if (TYPE == float.class || TYPE == double.class)
        floatingPoint();
      else
        integers();
      masks();
      conversions();
      lanesAndMemory();
    }

    void arithmetic() {
      check("add", () -> a().add(b()));
      check("sub", () -> a().sub(b(), m()));
      check("mul", () -> a().mul(b()));
      check("div", () -> a().div(b(), m()));
      check("min", () -> a().min(b()));
      check("max", () -> a().max(b()));
      check("neg", () -> a().lanewise(NEG, m()));
      check("abs", () -> a().abs());
      check("broadcast", () -> S.broadcast(number).add(S.broadcast(-7)).add(S.zero()));
      check("addIndex", () -> a().addIndex(1).addIndex(number % 4));
      check("sum", () -> reduce(S.fromArray(small, 0), ADD, null));
      check("product", () -> reduce(S.fromArray(small, 0), MUL, m()));
      check("least", () -> reduce(a(), MIN, m()));
      check("greatest", () -> reduce(a(), MAX, m()));
    }

    void floatingPoint() {
      check("fma", () -> a().lanewise(FMA, b(), c()));
      check("masked fma", () -> a().lanewise(FMA, b(), a(), m()));
      // These may be off by an ulp.
      check("functions", () -> {
        Vector<Object> v = S.fromArray(small, 0);
        return v.lanewise(SIN).add(v.lanewise(HYPOT, v)).mul(S.broadcast(1000)).castShape(INTS, 0);
      });
      check("sqrt", () -> a().lanewise(SQRT));
      check("test", () -> a().test(IS_NAN).or(b().test(IS_NEGATIVE)));
    }

    void integers() {
      check("bits", () -> a().lanewise(AND, b()).lanewise(XOR, c()).lanewise(OR, b().lanewise(NOT), m()));
      check("<< n", () -> a().lanewise(LSHL, number));
      check(">> n", () -> a().lanewise(ASHR, number));
      check(">>> n", () -> a().lanewise(LSHR, number, m()));
      check("constant shifts", () -> a().lanewise(LSHL, 3).add(b().lanewise(ASHR, 5)).add(c().lanewise(LSHR, 71)));
      check("shifts by lane", () -> a().lanewise(LSHL, b()).add(b().lanewise(ASHR, c())).add(c().lanewise(LSHR, a())));
      check("rotate n", () -> a().lanewise(ROL, number).add(b().lanewise(ROR, 3)));
      check("rotate by lane", () -> a().lanewise(ROL, b()).add(b().lanewise(ROR, c())));
      check("reduce bits", () -> List.of(reduce(a(), AND, m()), reduce(a(), OR, null), reduce(a(), XOR, m())));
      check("unsigned <", () -> a().compare(BELOW, b()));
      check("unsigned <=", () -> a().compare(BELOW_OR_EQUAL, b()));
      check("unsigned >", () -> a().compare(ABOVE, b()));
      check("unsigned >=", () -> a().compare(ABOVE_OR_EQUAL, b()));
      check("unsigned extremes", () -> a().lanewise(LEAST, b()).add(b().lanewise(GREATEST, c())));
      check("zero extension", () -> a().convertShape(WIDENING, LONGS, 0));
      check("bit count", () -> a().lanewise(COUNT));
      check("selectFrom", () -> a().lanewise(AND, LENGTH - 1).selectFrom(b()));
    }

    static final Comparison BELOW = operator("ULT", "UNSIGNED_LT"), BELOW_OR_EQUAL = operator("ULE", "UNSIGNED_LE"),
                            ABOVE = operator("UGT", "UNSIGNED_GT"), ABOVE_OR_EQUAL = operator("UGE", "UNSIGNED_GE");
    static final Unary COUNT = operator("BIT_COUNT", "NOT");
    static final Binary LEAST = operator("UMIN", "MIN"), GREATEST = operator("UMAX", "MAX");

    static <T> T operator(String name, String olderName) {
      try {
        return (T) VectorOperators.class.getField(name).get(null);
      } catch (ReflectiveOperationException e) {
        return operator(olderName, null);
      }
    }

    void masks() {
      check("==", () -> a().eq(b()));
      check("!=", () -> a().compare(NE, b(), m()));
      check("<", () -> a().lt(b()));
      check("<=", () -> a().compare(LE, b()));
      check(">", () -> a().compare(GT, b()));
      check(">=", () -> a().compare(GE, b()));
      check("blend", () -> a().blend(b(), m().not()));
      check("logic", () -> m().and(a().lt(b())).or(b().lt(c()).andNot(m())).eq(a().eq(c())));
      check("counts", () -> new int[] {m().trueCount(), m().firstTrue(), m().lastTrue()});
      check("tests", () -> new boolean[] {m().anyTrue(), m().allTrue(), m().laneIsSet(number & (LENGTH - 1))});
      check("toLong", () -> m().toLong());
      check("fromLong", () -> VectorMask.fromLong(S, number * 0x9e3779b97f4a7c15L));
      check("indexInRange", () -> S.indexInRange(number, 33));
      check("toVector", () -> m().toVector());
      check("cast", () -> m().cast(NARROWER).not().cast(S));
      check("intoArray", () -> {
        boolean[] stored = new boolean[LENGTH + 2];
        m().not().intoArray(stored, 1);
        return stored;
      });
    }

    static final Conversion WIDENING = Conversion.ofReinterpret(TYPE, long.class);

    void conversions() {
      check("to bytes", () -> a().castShape(BYTES, 0));
      check("to shorts", () -> a().castShape(SHORTS, 0));
      check("to ints", () -> a().castShape(INTS, 0));
      check("to longs", () -> a().castShape(LONGS, 0));
      check("to floats", () -> a().castShape(FLOATS, 0));
      check("to doubles", () -> a().castShape(DOUBLES, 0));
      check("reinterpret", () -> a().reinterpretShape(INTS, 0).reinterpretAsBytes());
    }

    void lanesAndMemory() {
      check("slice", () -> a().slice(number % LENGTH, b()));
      check("rearrange", () -> a().rearrange(S.iotaShuffle(number, 3, true)));
      check("masked rearrange", () -> a().rearrange(S.iotaShuffle(1, number, true), m()));
      check("lane", () -> {
        Vector<?> v = a();
        int last = LENGTH - 1;
        if (v instanceof ByteVector t)
          return t.withLane(last / 2, t.lane(last)).add(t.lane(0));
        if (v instanceof ShortVector t)
          return t.withLane(last / 2, t.lane(last)).add(t.lane(0));
        if (v instanceof IntVector t)
          return t.withLane(last / 2, t.lane(last)).add(t.lane(0));
        if (v instanceof LongVector t)
          return t.withLane(last / 2, t.lane(last)).add(t.lane(0));
        if (v instanceof FloatVector t)
          return t.withLane(last / 2, t.lane(last)).add(t.lane(0));
        DoubleVector t = (DoubleVector) v;
        return t.withLane(last / 2, t.lane(last)).add(t.lane(0));
      });
      check("bounds", () -> S.fromArray(x, number % 4));
      check("masked copy", () -> copy(number & 1, m()));
      check("tail", () -> copy(number % 9, m().indexInRange(number % 9, LENGTH + 1)));
      check("beyond the end", () -> copy(number % 4, m()));
    }

    Object copy(int index, VectorMask m) {
      Object to = Array.newInstance(TYPE, LENGTH + 1);
      VectorSpecies s = S;
      Vector<?> loaded;
      if (TYPE == byte.class)
        ((ByteVector) (loaded = ByteVector.fromArray(s, (byte[]) x, index, m))).not().intoArray((byte[]) to, index, m);
      else if (TYPE == short.class)
        ((ShortVector) (loaded = ShortVector.fromArray(s, (short[]) x, index, m)))
            .not()
            .intoArray((short[]) to, index, m);
      else if (TYPE == int.class)
        ((IntVector) (loaded = IntVector.fromArray(s, (int[]) x, index, m))).not().intoArray((int[]) to, index, m);
      else if (TYPE == long.class)
        ((LongVector) (loaded = LongVector.fromArray(s, (long[]) x, index, m))).not().intoArray((long[]) to, index, m);
      else if (TYPE == float.class)
        ((FloatVector) (loaded = FloatVector.fromArray(s, (float[]) x, index, m)))
            .neg()
            .intoArray((float[]) to, index, m);
      else
        ((DoubleVector) (loaded = DoubleVector.fromArray(s, (double[]) x, index, m)))
            .neg()
            .intoArray((double[]) to, index, m);
      return new Object[] {loaded.toArray(), to};
    }
  }

  static void runCopy(VectorSpecies<?> chosen) throws Exception {
    species = chosen;
    String name = "LaneOperations$Cases";
    Class<?> copy = new Loader("cases", LaneOperations.class.getClassLoader()).copy(name).loadClass(name);
    ((Runnable) copy.getConstructor().newInstance()).run();
  }

  public static void main(String[] args) throws Exception {
    for (Class<?> type : List.of(byte.class, short.class, int.class, long.class, float.class, double.class)) {
      for (int bits : new int[] {64, 128, 256}) runCopy(VectorSpecies.of(type, VectorShape.forBitSize(bits)));
    }
    runCopy(LongVector.SPECIES_512);
  }
}
