// Times the library methods that have a leaf, through their public callers. Prints nanoseconds for each call.
// Arguments choose cases by the start of their names.
import static java.nio.charset.StandardCharsets.*;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.zip.*;
import javax.crypto.Cipher;
import javax.crypto.spec.*;

public class Intrinsics {
  interface Work {
    long run(int i) throws Exception;
  }

  static final Random RANDOM = new Random(1);
  static String[] chosen;
  static long sink;

  // The best batch of a second, which leaves out warming up and other load.
  static void time(String name, Work work) throws Exception {
    if (chosen.length > 0 && Arrays.stream(chosen).noneMatch(name::startsWith))
      return;
    double best = Double.MAX_VALUE;
    int count = 1;
    for (long end = System.nanoTime() + 1_000_000_000; System.nanoTime() < end;) {
      long start = System.nanoTime();
      for (int i = 0; i < count; i++) sink += work.run(i);
      long elapsed = System.nanoTime() - start;
      best = Math.min(best, (double) elapsed / count);
      if (elapsed < 200_000)
        count *= 2;
    }
    System.out.printf("%s\t%.1f%n", name, best);
  }

  static void text(int size) throws Exception {
    char[] chars = new char[size];
    for (int i = 0; i < size; i++) chars[i] = (char) ('a' + RANDOM.nextInt(20));
    String text = new String(chars), same = new String(chars), wide = text + '\u0100',
           part = text.substring(0, 2) + 'z';
    byte[] bytes = text.getBytes(UTF_8);
    int[] ints = new int[size];
    time("String.equals " + size, i -> text.equals(same) ? 1 : 0);
    time("String.compareTo mixed " + size, i -> text.compareTo(wide));
    time("String.indexOf " + size, i -> text.indexOf(part));
    time("String.indexOf UTF-16 " + size, i -> wide.indexOf(part));
    time("String.indexOf char UTF-16 " + size, i -> wide.indexOf('z'));
    time("String.hashCode " + size, i -> new String(text).hashCode());
    time("String of chars " + size, i -> new String(chars).length());
    time("String of UTF-8 " + size, i -> new String(bytes, UTF_8).length());
    time("String.toCharArray " + size, i -> text.toCharArray().length);
    time("Arrays.hashCode " + size, i -> Arrays.hashCode(ints));
    time("Arrays.fill " + size, i -> {
      Arrays.fill(ints, i);
      return 0;
    });
  }

  static void bytes() throws Exception {
    byte[] data = new byte[16384], room = new byte[2 * data.length];
    RANDOM.nextBytes(data);
    byte[] digits = Base64.getEncoder().encode(data);
    time("Base64 encode", i -> Base64.getEncoder().encode(data, room));
    time("Base64 decode", i -> Base64.getDecoder().decode(digits, room));
    for (Checksum checksum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
      time(checksum.getClass().getSimpleName(), i -> {
        checksum.update(data);
        return 0;
      });
    }
    for (String name : "MD5 SHA-1 SHA-256 SHA-512".split(" ")) {
      MessageDigest digest = MessageDigest.getInstance(name);
      time(name, i -> digest.digest(data)[0]);
    }
    var key = new SecretKeySpec(data, 0, 16, "AES");
    for (String mode : "ECB+ CBC+ CBC- CTR+".split(" ")) {
      Cipher cipher = Cipher.getInstance("AES/" + mode.substring(0, 3) + "/NoPadding");
      boolean encrypts = mode.endsWith("+");
      var vector = mode.startsWith("ECB") ? null : new IvParameterSpec(data, 0, 16);
      cipher.init(encrypts ? Cipher.ENCRYPT_MODE : Cipher.DECRYPT_MODE, key, vector);
      time("AES-" + mode.substring(0, 3) + (encrypts ? " encrypt" : " decrypt"),
          i -> cipher.update(data, 0, data.length, room));
    }
    Cipher gcm = Cipher.getInstance("AES/GCM/NoPadding");
    time("AES-GCM encrypt", i -> {
      data[0]++;
      gcm.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, data, 0, 12));
      return gcm.doFinal(data, 0, data.length, room);
    });
  }

  static void numbers() throws Exception {
    BigInteger a = new BigInteger(2048, RANDOM), b = new BigInteger(2048, RANDOM).setBit(0), small = a.shiftRight(1950);
    BigInteger huge = new BigInteger(20000, RANDOM).setBit(0);
    BigInteger tiny = a.shiftRight(1990);
    time("BigInteger.multiply 58", i -> tiny.multiply(tiny).signum());
    time("BigInteger.multiply 98", i -> small.multiply(small).signum());
    time("BigInteger.multiply 2048", i -> a.multiply(b).signum());
    time("BigInteger.multiply square", i -> a.multiply(a).signum());
    time("BigInteger.modPow 2048", i -> a.modPow(a, b).signum());
    time("BigInteger.modPow 20000", i -> a.modPow(BigInteger.valueOf(65537), huge).signum());
    time("BigInteger.shiftLeft", i -> a.shiftLeft(5).signum());
    time("BigInteger.shiftRight", i -> a.shiftRight(5).signum());
    double[] xs = RANDOM.doubles(256, 0, 10).toArray();
    time("Math.sin", i -> Double.doubleToRawLongBits(Math.sin(xs[i & 255])));
    time("Math.cos", i -> Double.doubleToRawLongBits(Math.cos(xs[i & 255])));
    time("Math.tan", i -> Double.doubleToRawLongBits(Math.tan(xs[i & 255])));
    time("Math.exp", i -> Double.doubleToRawLongBits(Math.exp(xs[i & 255])));
    time("Math.log", i -> Double.doubleToRawLongBits(Math.log(xs[i & 255])));
    time("Math.pow", i -> Double.doubleToRawLongBits(Math.pow(xs[i & 255], 1.7)));
  }

  public static void main(String[] args) throws Exception {
    chosen = args;
    text(12);
    text(1000);
    bytes();
    numbers();
  }
}
