package kernels;

import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Strings and regular expressions. */
final class Text {
  private static final String LOG =
      new Random(4)
          .ints(1000, 0, 100_000)
          .mapToObj(n -> "user" + n % 97 + "@example.org GET /caf\u00e9/item/" + n + " took " + n % 800 + "ms")
          .collect(Collectors.joining("\n"));
  private static final String[] LINES = LOG.split("\n");
  private static final Pattern REQUEST = Pattern.compile("(\\w+)@[a-z.]+ (GET|PUT) \\S*/(\\d+) took \\d{3}ms");

  public static long concatenation() {
    StringBuilder all = new StringBuilder();
    for (int i = 0; i < 10_000; i++) all.append("row " + i + ':' + i * 1_000_003L).append(i % 2 == 0).append('\n');
    return all.toString().hashCode();
  }

  public static long searching() {
    long sum = 0;
    for (int i = 1; i < LINES.length; i++) {
      String line = LINES[i];
      sum += line.indexOf("took") + line.lastIndexOf('/') + line.compareTo(LINES[i - 1]) + line.substring(4).hashCode();
      sum += line.split(" ")[2].toUpperCase(Locale.ROOT).replace("ITEM", "i").length();
      for (int at = 0; at < line.length(); at++) sum += Character.isDigit(line.charAt(at)) ? at : 0;
    }
    return sum;
  }

  public static long conversions() {
    long sum = 0;
    for (int i = 0; i < LINES.length; i++) {
      sum += new String(LINES[i].getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8).length();
      sum += Long.parseLong(String.format(Locale.ROOT, "%d%03d", i, i % 7))
          + (long) Double.parseDouble(Double.toString(i * 1.1));
    }
    return sum;
  }

  public static long regex() {
    long sum = 0;
    for (Matcher matcher = REQUEST.matcher(LOG); matcher.find();) sum += matcher.group(1).length() + matcher.end(3);
    return sum;
  }
}
