// UTF-8 in both directions, well-formed or not, and numbers from text, at the places where rounding is hardest.
// flags: -Xbatch
// stress: 20011
import static java.nio.charset.StandardCharsets.*;
import static support.Edges.mix;
import static support.Show.*;

import java.math.BigDecimal;
import java.util.Random;

public class ConversionLeaves {
  static final Random RANDOM = new Random(1);
  static final String[] RARE = {"a", "\0\u007f", "\u0080\u00ff", "\u00e9\u0100", "\u07ff\u0800\ud7ff\ue000\uffff",
      "\ud800\udc00\udbff\udfff\u00e9", "\ud800\udc00"};
  static final int[] EDGE_BYTES = {0, 0x7f, 0x80, 0x8f, 0x90, 0x9f, 0xa0, 0xbf, 0xc0, 0xc1, 0xc2, 0xc3, 0xc4, 0xdf,
      0xe0, 0xed, 0xf0, 0xf4, 0xf5, 0xff};

  // The comparison also tells whether the string is as compact as it must be.
  static long digest(long digest, String text) {
    return mix(digest, text.hashCode() * 2L + (text.equals(new String(text.toCharArray())) ? 1 : 0));
  }

  static String text(String rare, int length, int rarity, boolean splitsPairs) {
    int[] others = splitsPairs ? rare.chars().toArray() : rare.codePoints().toArray();
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < length; i++)
      text.appendCodePoint(RANDOM.nextInt(rarity) == 0 ? others[RANDOM.nextInt(others.length)] : 'a' + i % 26);
    return text.toString();
  }

  static long roundTrips(String rare) {
    long digest = 0;
    for (int length = 0; length < 70; length++) {
      for (int rarity : new int[] {1, 4, 30}) {
        byte[] bytes = text(rare, length, rarity, rare.length() == 2).getBytes(UTF_8);
        digest = digest(digest(digest, new String(bytes, ISO_8859_1)), new String(bytes, UTF_8));
        int start = RANDOM.nextInt(bytes.length + 1);
        digest = digest(digest, new String(bytes, start, RANDOM.nextInt(bytes.length - start + 1), UTF_8));
        if (length > 0)
          bytes[start % bytes.length] = (byte) EDGE_BYTES[RANDOM.nextInt(EDGE_BYTES.length)];
        digest = digest(digest, new String(bytes, UTF_8));
      }
    }
    return digest;
  }

  static long edgeSequences() {
    long digest = 0;
    for (int first : EDGE_BYTES) {
      for (int second : EDGE_BYTES) {
        for (int third : new int[] {0x7f, 0x80, 0xbf, 0xc2}) {
          byte[] bytes = {(byte) first, (byte) second, (byte) third, (byte) 0xbf};
          for (int length = 1; length <= 4; length++) digest = digest(digest, new String(bytes, 0, length, UTF_8));
        }
      }
    }
    return digest;
  }

  static long parse(long digest, String text) {
    digest = mix(digest, Double.doubleToRawLongBits(Double.parseDouble(text)));
    return mix(digest, Float.floatToRawIntBits(Float.parseFloat(text)));
  }

  static long halfways() {
    long digest = 0;
    for (int i = 0; i < 300; i++) {
      double number = Math.scalb(RANDOM.nextDouble(), RANDOM.nextInt(80) - 20);
      double gap = i % 2 == 0 ? Math.ulp(number) : Math.ulp((float) (number = (float) number));
      BigDecimal half = new BigDecimal(number).add(new BigDecimal(gap / 2)), little = half.ulp().movePointLeft(3);
      for (BigDecimal near : new BigDecimal[] {half, half.add(little), half.subtract(little).negate()})
        digest = parse(digest, near.toString());
      digest = parse(digest, (RANDOM.nextLong() >> RANDOM.nextInt(64)) + "e" + (RANDOM.nextInt(680) - 350));
    }
    return digest;
  }

  public static void main(String[] arguments) {
    for (String rare : RARE) show("round trips", roundTrips(rare));
    show("sequences", edgeSequences());
    show("halfways", halfways());
    String large = "\u00e9a\u20ac".repeat(200_000);
    show("large", new String(large.getBytes(UTF_8), UTF_8).equals(large));
    for (int[] range : new int[][] {{-1, 1}, {0, -1}, {1, 2}, {1, Integer.MAX_VALUE}})
      hot("range", () -> new String(new byte[2], range[0], range[1], UTF_8));
    hot("no bytes", () -> new String(null, 0, 0, UTF_8));
    hot("no charset", () -> new String(new byte[1], 0, 1, (java.nio.charset.Charset) null));
    for (String text :
        new String[] {null, "", "-", ".", "-0", "+1", "1.", ".5", "1e", "1e+2", "1E-2", " 1 ", "1f", "1d", "1,5", "1_0",
            "--1", "0x1p3", "inf", "nan", "infinity", "nan(1)", "-Infinity", "NaN", "1e999", "1e-999", "4.9e-324",
            "2.4703282292062328e-324", "1.4e-45", "3.4028236e38", "1e99999999999", "\u0661", "1\0"}) {
      eval("double", () -> Double.doubleToRawLongBits(Double.parseDouble(text)));
      eval("float", () -> Float.floatToRawIntBits(Float.parseFloat(text)));
    }
  }
}
