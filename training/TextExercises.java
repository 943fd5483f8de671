import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.text.MessageFormat;
import java.text.SimpleDateFormat;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Strings, builders, numbers as text, formatting and regular expressions. */
final class TextExercises {
  private static final String[] PATTERNS = {"[A-Z][a-z]+", "(\\w+?)_(\\d*)", "^(?:ka|the)\\S*$",
      "\\b\\p{Alpha}{2,5}\\b", "(?i).*val.*", "\\s*[,;]\\s*", "[^aeiou ]+"};

  static void run(List<String> words, Random random) {
    String text = String.join(", ", words);
    String previous = "";
    for (String word : words) {
      search(word, previous, text);
      build(word, previous);
      numbers(random.nextInt() >> random.nextInt(31), random.nextDouble());
      previous = word;
    }
    for (String word : words.subList(0, 20)) format(word, random.nextInt(1 << 20));
    for (String pattern : PATTERNS) match(Pattern.compile(pattern), words, text);
    Exercises.use(text.split(",").length);
    for (StringTokenizer tokens = new StringTokenizer(text, ", "); tokens.hasMoreTokens();) {
      Exercises.use(tokens.nextToken());
    }
  }

  private static void search(String word, String other, String text) {
    Exercises.use(word.indexOf('a') + word.lastIndexOf('_') + text.indexOf(word, 9) + word.lastIndexOf("on"));
    Exercises.use(word.compareTo(other) + word.compareToIgnoreCase(other));
    Exercises.use(word.startsWith(other) | word.endsWith("ex") | word.contains(other) | word.equalsIgnoreCase(other));
    Exercises.use(word.regionMatches(1, other, 0, 2) | word.equals(other) | word.isBlank());
    for (char letter : word.toCharArray()) {
      Exercises.use(Character.isLetterOrDigit(letter) ^ Character.isWhitespace(letter) ^ Character.isUpperCase(letter)
          ^ Character.isJavaIdentifierPart(letter) ^ Character.isDigit(Character.toLowerCase(letter)));
    }
    Exercises.use(word.codePointAt(word.length() - 1));
  }

  private static void build(String word, String other) {
    StringBuilder builder = new StringBuilder(other).append('/').append(word).append(word.length()).append(7L);
    builder.insert(0, word).append(other, 0, other.length() / 2).append(word.toCharArray()).append((Object) other);
    builder.setLength(builder.length() - 1);
    builder.setCharAt(0, builder.charAt(1));
    String built = builder.deleteCharAt(1).toString();
    Exercises.use(built.replace('/', '.').replace("ka", "k").substring(1).trim().strip().concat(word));
    Exercises.use(built.toLowerCase(Locale.ROOT) + word.toUpperCase(Locale.ROOT) + ':' + built.length());
    Exercises.use(new StringBuffer().append(word).append(' ').append(other).toString().intern());
    Exercises.use(new StringJoiner(".").add(word).add(other).toString().split("\\.").length);
    for (var charset : List.of(StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1)) {
      Exercises.use(new String(built.getBytes(charset), charset));
    }
    Exercises.use(String.valueOf(built.toCharArray(), 1, 2).repeat(2));
  }

  private static void numbers(int whole, double fraction) {
    Exercises.use(Integer.parseInt(Integer.toString(whole)) + Long.parseLong(Long.toString(whole * 977L)));
    Exercises.use(Integer.toHexString(whole));
    Exercises.use(Double.parseDouble(Double.toString(Math.round(fraction * 1e4) / 100.0)));
    Exercises.use(BigInteger.valueOf(whole).shiftLeft(40).multiply(BigInteger.TEN).add(BigInteger.ONE).toString());
    Exercises.use(BigDecimal.valueOf(whole, 2).add(BigDecimal.ONE).setScale(1, RoundingMode.HALF_UP).toString());
  }

  private static void format(String word, int number) {
    Exercises.use(String.format("%s: %d of %5d, %-8s %.2f %x%n", word, number, 3, word, number / 7.0, number));
    Exercises.use(MessageFormat.format("{0} at {1}", word, number));
    Exercises.use(
        DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(Instant.ofEpochSecond(number).atOffset(ZoneOffset.UTC)));
    Exercises.use(new SimpleDateFormat("yyyy-MM-dd HH:mm:ss").format(new Date(number)));
    Exercises.use(URI.create("file:/a/../" + number + "?q=1").normalize().resolve("b/c").toString());
    Exercises.use(Base64.getDecoder().decode(Base64.getEncoder().encode(word.getBytes())).length);
    Exercises.use(new IllegalStateException(word).getStackTrace()[0].toString());
  }

  private static void match(Pattern pattern, List<String> words, String text) {
    for (String word : words) Exercises.use(pattern.matcher(word).matches());
    for (Matcher matcher = pattern.matcher(text); matcher.find();) Exercises.use(matcher.group(matcher.groupCount()));
    Exercises.use(pattern.matcher(text).replaceAll("<$0>"));
    Exercises.use(pattern.split(text).length);
  }
}
