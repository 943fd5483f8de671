import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.math.BigDecimal;
import java.util.ResourceBundle;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LedgerTest {
  private static final Ledger LEDGER = new Ledger();

  @ParameterizedTest
  @CsvSource({"cash, rent, 700.00", "sales, cash, 1250.50", "cash, tools, 89.99"})
  void staysBalanced(String from, String to, BigDecimal amount) {
    LEDGER.transfer(from, to, amount);
    assertEquals(0, LEDGER.balances().values().stream().reduce(BigDecimal::add).orElseThrow().signum());
  }

  @Nested
  class Refusals {
    @Test
    void zero() {
      assertThrows(IllegalArgumentException.class, () -> LEDGER.transfer("cash", "rent", BigDecimal.ZERO));
    }
  }

  @AfterAll
  static void report() {
    System.out.println(ResourceBundle.getBundle("ledger").getString("title") + " total " + LEDGER.balances());
  }
}
