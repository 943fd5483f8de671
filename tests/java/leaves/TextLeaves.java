// Searching, comparing, hashing, encoding and filling, at every length around the vector sizes and at odd offsets.
// flags: -Xbatch
// stress: 20011
import static java.nio.charset.StandardCharsets.*;
import static support.Edges.mix;
import static support.Show.*;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;

public class TextLeaves {
  static final Random RANDOM = new Random(1);
  static final String[] ALPHABETS = {"ab", "a\u007f\0", "ab\u0080\u00ff", "a\u0161", "b\u6100\u0100\uffff\u00ff"};

  // Not by Arrays.hashCode, which is under test.
  static long digest(long digest, byte[] bytes) {
    for (byte each : bytes) digest = digest * 1000003 + each;
    return mix(digest, bytes.length);
  }

  static long digest(long digest, char[] chars) {
    for (char each : chars) digest = digest * 1000003 + each;
    return mix(digest, chars.length);
  }

  static String text(String alphabet, int length) {
    char[] chars = new char[length];
    for (int i = 0; i < length; i++) chars[i] = alphabet.charAt(RANDOM.nextInt(alphabet.length()));
    return new String(chars);
  }

  static long search(long digest, String text, int length) {
    int start = RANDOM.nextInt(length + 1);
    for (String alphabet : ALPHABETS) {
      String part = text(alphabet, 1 + RANDOM.nextInt(6));
      digest = mix(digest, text.indexOf(part) * 1000L + text.indexOf(part, start));
      digest = mix(digest, new StringBuilder(text).append(part).delete(length, length + 1).indexOf(part, start - 1));
      digest = mix(digest, text.indexOf(part.charAt(0), start) * 1000L + (text + "z").indexOf('z'));
    }
    digest = mix(digest, text.indexOf(text.substring(start)) * 1000L + text.indexOf(text.substring(start) + "a"));
    return mix(digest, text.indexOf(-1) + text.indexOf(0x10061) + text.indexOf(-0xff9f) + (text + "yz").indexOf("yz"));
  }

  static long compare(long digest, String text, int length) {
    int at = RANDOM.nextInt(length + 1);
    for (String alphabet : ALPHABETS) {
      String other = text.substring(0, at) + text(alphabet, 1) + text.substring(Math.min(at + 1, length));
      digest = mix(digest, text.compareTo(other) * 100000L + other.compareTo(text.substring(0, at)));
      digest =
          mix(digest, (text.equals(other) ? 1 : 0) + 2L * Arrays.mismatch(text.toCharArray(), other.toCharArray()));
      byte[] bytes = other.getBytes(UTF_8);
      ByteBuffer direct = ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
      digest = mix(digest, direct.mismatch(ByteBuffer.wrap(text.getBytes(UTF_8))));
    }
    return digest;
  }

  static long encode(long digest, String text, int length) {
    int at = RANDOM.nextInt(length + 1);
    // The first character that does not fit is anywhere.
    String late = "x".repeat(at) + text.substring(at);
    char[] chars = ("---" + late).toCharArray();
    for (Charset charset : new Charset[] {US_ASCII, ISO_8859_1, UTF_8}) {
      byte[] bytes = late.getBytes(charset);
      digest = digest(digest(digest, bytes), new String(bytes, charset).toCharArray());
      byte[] room = new byte[length + 5];
      ByteBuffer target = ByteBuffer.wrap(room, 1, length + 2);
      charset.newEncoder().encode(CharBuffer.wrap(chars, 3, length), target, true);
      digest = mix(digest(digest, room), target.position());
    }
    late.getChars(at, length, chars, 1);
    digest = digest(digest, new String(chars, 2, length).concat("\u0100").substring(at / 2, at).toCharArray());
    return digest(digest, chars);
  }

  static long hashAndFill(long digest, String text, int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    char[] chars = text.toCharArray();
    int[] ints = RANDOM.ints(length).toArray();
    short[] shorts = new short[length];
    for (int i = 0; i < length; i++) shorts[i] = (short) ints[i];
    boolean[] booleans = new boolean[length];
    long[] longs = new long[length];
    float[] floats = new float[length];
    double[] doubles = new double[length];
    int end = RANDOM.nextInt(length + 1), start = RANDOM.nextInt(end + 1);
    for (int step = 0; step < 3; step++) {
      long value = RANDOM.nextLong();
      int[] hashes = {text.hashCode(), Arrays.hashCode(bytes), Arrays.hashCode(chars), Arrays.hashCode(shorts),
          Arrays.hashCode(ints), Arrays.hashCode(booleans), Arrays.hashCode(longs), Arrays.hashCode(floats),
          Arrays.hashCode(doubles)};
      for (int hash : hashes) digest = mix(digest, hash);
      if (step == 0) {
        Arrays.fill(booleans, start, end, true);
        Arrays.fill(bytes, start, end, (byte) value);
        Arrays.fill(chars, start, end, (char) value);
        Arrays.fill(shorts, start, end, (short) value);
        Arrays.fill(ints, start, end, (int) value);
        Arrays.fill(longs, start, end, value);
        Arrays.fill(floats, start, end, value);
        Arrays.fill(doubles, start, end, value);
      } else {
        Arrays.fill(booleans, value < 0);
        Arrays.fill(bytes, (byte) value);
        Arrays.fill(chars, (char) value);
        Arrays.fill(shorts, (short) value);
        Arrays.fill(ints, (int) value);
        Arrays.fill(longs, value);
        Arrays.fill(floats, value);
        Arrays.fill(doubles, value);
      }
    }
    return digest;
  }

  static long base64(long digest, String text, int length) {
    Base64.Encoder[] encoders = {Base64.getEncoder(), Base64.getUrlEncoder(), Base64.getMimeEncoder()};
    Base64.Decoder[] decoders = {Base64.getDecoder(), Base64.getUrlDecoder(), Base64.getMimeDecoder()};
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    for (int i = 0; i < encoders.length; i++) {
      byte[] digits = encoders[i].encode(bytes);
      byte[] room = new byte[length + 9];
      decoders[i].decode(digits, room);
      digest = digest(digest(digest, digits), room);
      if (length == 0)
        continue;
      digits[RANDOM.nextInt(digits.length)] = (byte) RANDOM.nextInt();
      try {
        digest = digest(digest, decoders[i].decode(digits));
      } catch (IllegalArgumentException refusal) {
        digest = digest(digest, refusal.getMessage().toCharArray());
      }
    }
    return digest;
  }

  interface Family {
    long add(long digest, String text, int length);
  }

  static void run(String name, Family family) {
    for (String alphabet : ALPHABETS) {
      long digest = 0;
      for (int length = 0; length < 300; length += length < 140 ? 1 : 13) {
        digest = family.add(digest, text(alphabet, length), length);
      }
      show(name, digest);
    }
  }

  public static void main(String[] args) {
    run("search", TextLeaves::search);
    run("compare", TextLeaves::compare);
    run("encode", TextLeaves::encode);
    run("hash and fill", TextLeaves::hashAndFill);
    run("base64", TextLeaves::base64);

    hot("hash of null", () -> Arrays.hashCode((int[]) null));
    int[] calls = {0};
    hotExec("fill null", () -> Arrays.fill(++calls[0] < 400 ? new long[3] : null, 1));
    for (int[] range : new int[][] {{-1, 2}, {2, 1}, {0, 4}, {4, 4}, {Integer.MIN_VALUE, Integer.MAX_VALUE}}) {
      hotExec("fill out of range", () -> Arrays.fill(new int[3], range[0], range[1], 7));
    }
  }
}
