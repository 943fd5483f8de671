import java.util.BitSet;

public final class Primes {
  public static BitSet below(int limit) {
    BitSet primes = new BitSet();
    primes.set(2, limit);
    for (int prime = 2; prime >= 0; prime = primes.nextSetBit(prime + 1)) {
      for (int multiple = 2 * prime; multiple < limit; multiple += prime) primes.clear(multiple);
    }
    return primes;
  }
}
