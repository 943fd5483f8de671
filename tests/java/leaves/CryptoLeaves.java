// Checksums, digests, ciphers and big integers over many lengths, offsets and ways of splitting the input.
// flags: -Xbatch
// stress: 20011
import static support.Edges.mix;
import static support.Show.*;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

public class CryptoLeaves {
  static final Random RANDOM = new Random(2);

  static byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  static long digest(long digest, byte[] bytes) {
    return mix(digest, Arrays.hashCode(bytes));
  }

  static void checksum(Checksum checksum) {
    byte[] bytes = bytes(40000);
    // The greatest bytes bring Adler32's sums nearest to overflow.
    Arrays.fill(bytes, 1000, bytes.length, (byte) -1);
    ByteBuffer direct = ByteBuffer.allocateDirect(bytes.length).put(bytes);
    long digest = 0;
    for (int length = 0; length < 39000; length += length < 700 ? 1 : 3001) {
      int start = RANDOM.nextInt(1000);
      checksum.update(bytes, start, length);
      checksum.update(start);
      digest = mix(digest, checksum.getValue());
      checksum.update(direct.clear().position(start).limit(start + length));
      digest = mix(digest, checksum.getValue());
    }
    show(checksum.getClass().getName(), digest);
  }

  static void messageDigest(String name) throws GeneralSecurityException {
    MessageDigest algorithm = MessageDigest.getInstance(name);
    byte[] bytes = bytes(400);
    long digest = 0;
    for (int length = 0; length < 300; length++) {
      algorithm.update(bytes, 0, RANDOM.nextInt(3) * RANDOM.nextInt(200));
      algorithm.update(bytes, RANDOM.nextInt(100), length);
      digest = digest(digest, algorithm.digest());
    }
    show(name, digest);
  }

  // In two parts, to a place in the same array that may overlap the input or to another array.
  static byte[] crypt(Cipher cipher, byte[] input) throws GeneralSecurityException {
    int start = RANDOM.nextInt(20), split = RANDOM.nextInt(input.length + 1);
    byte[] from = new byte[input.length + 80];
    System.arraycopy(input, 0, from, start, input.length);
    boolean isInPlace = RANDOM.nextInt(3) == 0;
    byte[] to = isInPlace ? from : new byte[from.length];
    int place = RANDOM.nextBoolean() ? start : RANDOM.nextInt(40);
    if (isInPlace)
      split = 0;
    int done = cipher.update(from, start, split, to, place);
    done += cipher.doFinal(from, start + split, input.length - split, to, place + done);
    return Arrays.copyOfRange(to, place, place + done);
  }

  static void cipher(String name, int blockSize, int... keySizes) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance(name);
    long digest = 0;
    for (int length = 0; length < 5000; length += length < 150 ? 1 : length < 900 ? 11 : 211) {
      var key = new SecretKeySpec(bytes(keySizes[length % keySizes.length]), name.split("/")[0]);
      byte[] vector = bytes(blockSize);
      // A counter then carries across its bytes and halves, or wraps round.
      Arrays.fill(vector, RANDOM.nextInt(blockSize), blockSize - 1, (byte) -1);
      vector[blockSize - 1] |= (byte) 0xf0;
      AlgorithmParameterSpec parameters = name.contains("ECB") ? null
          : name.contains("GCM")                               ? new GCMParameterSpec(128, vector, 0, 12 + length % 2)
                                                               : new IvParameterSpec(vector);
      byte[] plain = bytes(length);
      cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
      byte[] secret = crypt(cipher, plain);
      cipher.init(Cipher.DECRYPT_MODE, key, parameters);
      ByteBuffer direct = ByteBuffer.allocateDirect(secret.length).put(secret).flip();
      ByteBuffer result = ByteBuffer.allocate(secret.length);
      cipher.doFinal(direct, result);
      if (!Arrays.equals(plain, crypt(cipher, secret)) || !result.flip().equals(ByteBuffer.wrap(plain)))
        show(name + " does not decrypt", length);
      digest = digest(digest, secret);
    }
    show(name, digest);
  }

  // Random, or with long runs of ones or zeros, which make long carries.
  static BigInteger number(int words) {
    int bits = 32 * words - RANDOM.nextInt(2) * RANDOM.nextInt(31);
    BigInteger small = BigInteger.valueOf(RANDOM.nextInt(4));
    return switch (RANDOM.nextInt(4)) {
      case 0 -> BigInteger.ONE.shiftLeft(bits).subtract(small.add(BigInteger.ONE)).abs();
      case 1 -> BigInteger.ONE.shiftLeft(bits - 1).add(small);
      default -> new BigInteger(bits, RANDOM).setBit(bits - 1);
    };
  }

  static void bigIntegers() {
    long products = 0, shifts = 0, powers = 0;
    for (int words = 1; words < 600; words += words < 90 ? 1 : words < 510 ? 70 : words < 515 ? 1 : 90) {
      for (int round = 0; round < (words < 90 ? 6 : 1); round++) {
        BigInteger a = number(words), b = number(1 + RANDOM.nextInt(Math.min(words, 79))),
                   modulus = number(words).setBit(0);
        products = mix(products, a.multiply(b).hashCode() * 31L + b.multiply(a).hashCode() + a.pow(2).hashCode());
        int shift = RANDOM.nextInt(70);
        shifts = mix(shifts, a.shiftLeft(shift).hashCode() * 31L + a.negate().shiftRight(shift).hashCode());
        powers =
            mix(powers, a.modPow(BigInteger.valueOf(3 + RANDOM.nextInt(words < 20 ? 1 << 30 : 9)), modulus).hashCode());
      }
    }
    show("products", products);
    show("shifts", shifts);
    show("powers", powers);
  }

  public static void main(String[] args) throws GeneralSecurityException {
    for (Checksum checksum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) checksum(checksum);
    for (String name : "MD5 SHA-1 SHA-224 SHA-256 SHA-384 SHA-512 SHA-512/256".split(" ")) messageDigest(name);
    for (String mode : "ECB/PKCS5Padding CBC/PKCS5Padding CTR/NoPadding CFB/NoPadding GCM/NoPadding".split(" ")) {
      cipher("AES/" + mode, 16, 16, 24, 32);
    }
    // The modes' leaves decline another cipher, and go on serving AES afterwards.
    for (String mode : "ECB/PKCS5Padding CBC/PKCS5Padding CTR/NoPadding".split(" ")) {
      cipher("DES/" + mode, 8, 8);
      cipher("AES/" + mode, 16, 16);
    }
    bigIntegers();
  }
}
