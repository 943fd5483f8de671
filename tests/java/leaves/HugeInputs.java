// Beyond the 16 MiB that a leaf takes on, the method itself finishes the job with the same result.
// flags: -Xbatch -Xmx512m
// modes: mixed
import static support.Show.*;

import java.util.Arrays;
import java.util.Base64;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

public class HugeInputs {
  static final int LIMIT = 16 << 20;

  static String texts(String unit, int length) {
    String same = unit.repeat(length), low = same + "xy", high = same + "xz", wide = same + "\u0100";
    return low.equals(high) + " " + low.equals(same + "xy") + " " + low.compareTo(high) + " " + low.compareTo(wide)
        + " " + low.indexOf('y') + " " + low.indexOf('z') + " " + low.indexOf("xy") + " " + low.indexOf("xz") + " "
        + wide.indexOf(unit + "\u0100") + " " + low.hashCode();
  }

  static String arrays(int length) {
    byte[] bytes = new byte[length];
    Arrays.fill(bytes, (byte) 5);
    byte[] other = bytes.clone();
    other[length - 1]++;
    String result = Arrays.mismatch(bytes, other) + " " + Arrays.hashCode(other);
    for (Checksum checksum : new Checksum[] {new CRC32(), new CRC32C()}) {
      checksum.update(other);
      result += " " + checksum.getValue();
    }
    return result + " " + Arrays.equals(other, Base64.getDecoder().decode(Base64.getEncoder().encode(other)));
  }

  public static void main(String[] args) throws Exception {
    for (int i = 1; i < 300; i++) {
      texts("a", i);
      texts("\u0161", i);
      arrays(i);
    }
    for (int beyond : new int[] {-2, -1, 0, 41}) {
      show("latin1", texts("a", LIMIT + beyond));
      show("utf16", texts("\u0161", LIMIT / 2 + beyond));
      show("arrays", arrays(LIMIT + beyond + 1));
    }
    String nearMiss = "a".repeat(3000) + "ba";
    show("many false candidates", ("a".repeat(20000) + nearMiss).indexOf(nearMiss));

    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[16], "AES"), new GCMParameterSpec(128, new byte[12]));
    cipher.updateAAD(new byte[LIMIT + 100]);
    show("gcm", Arrays.hashCode(cipher.doFinal(new byte[LIMIT + 100])));
  }
}
