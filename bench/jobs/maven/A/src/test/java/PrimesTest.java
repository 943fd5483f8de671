import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class PrimesTest {
  @Test
  void countsPrimes() {
    assertEquals(25, Primes.below(100).cardinality());
    System.out.println("total " + Primes.below(10_000).cardinality());
  }
}
