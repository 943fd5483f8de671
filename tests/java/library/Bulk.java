// String and array operations that a VM replaces with its own code, at every short length and offset.
// flags: -Xbatch
// stress: 1009
import static java.nio.charset.StandardCharsets.*;
import static support.Edges.mix;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.zip.*;

public class Bulk {
  static final int LONGEST = 70;

  static long all(long digest, int... values) {
    for (int value : values) digest = mix(digest, value);
    return digest;
  }

  static long strings(char filler, char odd) {
    long digest = 0;
    for (int length = 1; length <= LONGEST; length++) {
      String plain = String.valueOf(filler).repeat(length);
      for (int at = 0; at < length; at += 1 + length / 12) {
        char[] chars = plain.toCharArray();
        chars[length - 1 - at] = odd;
        String text = new String(chars), tail = text.substring(at);
        digest = all(digest, text.hashCode(), text.equals(plain) ? 1 : 0, text.equals(new String(chars)) ? 1 : 0,
            text.compareTo(plain), plain.compareTo(tail), text.indexOf(odd), text.indexOf(odd, at),
            text.lastIndexOf(odd), text.indexOf("" + filler + odd), text.indexOf(tail, 1), plain.indexOf(tail),
            text.startsWith(tail) ? 1 : 0, Arrays.hashCode(text.getBytes(ISO_8859_1)),
            new String(text.getBytes(UTF_8), UTF_8).hashCode(),
            new StringBuilder(plain).append(tail).reverse().toString().hashCode(),
            Arrays.mismatch(chars, plain.toCharArray()), Arrays.compare(text.getBytes(UTF_8), plain.getBytes(UTF_8)));
      }
    }
    return digest;
  }

  static long overlappingCopies() {
    long digest = 0;
    for (int length = 0; length <= LONGEST; length++) {
      for (int shift = -3; shift <= 3; shift += 2) {
        byte[] bytes = new byte[length + 8];
        char[] chars = new char[length + 8];
        int[] ints = new int[length + 8];
        long[] longs = new long[length + 8];
        Integer[] boxes = new Integer[length + 8];
        for (int i = 0; i < bytes.length; i++) longs[i] = boxes[i] = ints[i] = chars[i] = (char) (bytes[i] = (byte) i);
        System.arraycopy(bytes, 4, bytes, 4 + shift, length);
        System.arraycopy(chars, 4, chars, 4 + shift, length);
        System.arraycopy(boxes, 4, boxes, 4 + shift, length);
        for (Object array : new Object[] {ints, longs})
          System.arraycopy(array, 4, array, 4 + shift, Array.getLength(array) - 8);
        Arrays.fill(ints, 1, length / 2 + 1, -1);
        digest = all(digest, Arrays.hashCode(bytes.clone()), Arrays.hashCode(chars), Arrays.hashCode(ints),
            Arrays.hashCode(Arrays.copyOf(longs, length + 10)),
            Arrays.hashCode(Arrays.copyOfRange(boxes, 1, length + 9, Number[].class)));
        for (Checksum sum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
          sum.update(bytes, 4 + shift, length);
          digest = mix(digest, sum.getValue());
        }
      }
    }
    return digest;
  }

  public static void main(String[] args) {
    for (String pair : new String[] {"ab", "a\u00e9", "\u00ff\u0000", "a\u0161", "\u4e16\u164e", "\uffffa"}) {
      System.out.println(strings(pair.charAt(0), pair.charAt(1)));
    }
    System.out.println(overlappingCopies());
    String[] partial = new String[3];
    support.Show.kind("partial copy", () -> System.arraycopy(new Object[] {"a", 1, "c"}, 0, partial, 0, 3));
    System.out.println(Arrays.toString(partial));
  }
}
