import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.Validate;

public final class Ledger {
  public record Entry(String account, BigDecimal amount) {}

  private final List<Entry> entries = new ArrayList<>();

  public Ledger transfer(String from, String to, BigDecimal amount) {
    Validate.isTrue(amount.signum() > 0, "%s is not positive", amount);
    entries.add(new Entry(StringUtils.capitalize(from), amount.negate()));
    entries.add(new Entry(StringUtils.capitalize(to), amount));
    return this;
  }

  public Map<String, BigDecimal> balances() {
    return entries.stream().collect(Collectors.toMap(Entry::account, Entry::amount, BigDecimal::add, TreeMap::new));
  }
}
