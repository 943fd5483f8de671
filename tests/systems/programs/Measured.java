package measured;

import org.openjdk.jmh.annotations.*;
import org.openjdk.jmh.infra.Blackhole;

@State(Scope.Thread)
public class Measured {
  int size = 1000;

  @Benchmark
  public void allocates(Blackhole hole) {
    hole.consume(new byte[size]);
  }
}
