// Lambdas, method references, streams and string concatenation through invokedynamic.
// javac: -XDstringConcat=indyWithConstants
// flags: -Xbatch
// stress: 503
import static support.Show.*;

import java.util.*;
import java.util.function.*;
import java.util.stream.*;

public class Lambdas {
  private final int base = 40;

  private int plus(int value) {
    return base + value;
  }

  static Supplier<String> capture(byte b, long j, float f, double d, char c, Object o) {
    return () -> b + "|" + j + "|" + f + "|" + d + "|" + c + "|" + o;
  }

  static Runnable stateless() {
    return () -> {};
  }

  @SuppressWarnings({"unchecked", "rawtypes"})
  public static void main(String[] args) {
    Lambdas instance = new Lambdas();
    hot("captures", () -> capture((byte) -1, Long.MIN_VALUE, 1e10f, -0.0, '\u4e16', null).get());
    hot("bound", () -> IntStream.range(0, 3).map(instance::plus).sum());
    hot("unbound", () -> ((BiFunction<Lambdas, Integer, Object>) Lambdas::plus).apply(instance, 2));
    hot("constructors", () -> Stream.of("a").map(StringBuilder::new).toArray(CharSequence[] ::new));
    hot("widening", () -> ((ToDoubleFunction<Integer>) Math::abs).applyAsDouble(-3));
    hot("wrong argument", () -> ((Function) (Function<String, Integer>) String::length).apply(1));
    hot("markers", () -> ((Runnable & RandomAccess) () -> {}).getClass().getInterfaces());
    hot("concatenation",
        () -> "\u0001" + args.length + "\u0002" + true + (short) args.length + 1.0 / args.length + null + List.of());
    show("one instance", stateless() == stateless());
    show("streams",
        IntStream.range(0, 5000)
            .boxed()
            .filter(i -> i % 3 != 0)
            .flatMap(i -> Stream.of(i, -i))
            .collect(Collectors.groupingBy(
                i -> Math.floorMod(i, 5), TreeMap::new, Collectors.summingLong(i -> (long) i * i))));
    show("parallel", LongStream.range(0, 50_000).parallel().map(i -> i * i % 7).sum());
  }
}
