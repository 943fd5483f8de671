// Raw deflate streams through every form of Inflater: whole, in pieces, with dictionaries, cut short and damaged.
// modes: mixed stress
// stress: 5003
import static support.Show.*;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.zip.*;

public class Inflating {
  static final Inflater INFLATER = new Inflater(true);

  static byte[] text(int size) {
    Random random = new Random(size);
    StringBuilder text = new StringBuilder();
    while (text.length() < size) text.append(Integer.toString(random.nextInt(300) * 7919, 30)).append(' ');
    return text.substring(0, size).getBytes();
  }

  static byte[] deflate(byte[] data, byte[] dictionary) {
    Deflater deflater = new Deflater(6, true);
    if (dictionary != null)
      deflater.setDictionary(dictionary);
    deflater.setInput(data);
    deflater.finish();
    byte[] packed = new byte[data.length + 100];
    return Arrays.copyOf(packed, deflater.deflate(packed));
  }

  static ByteBuffer buffer(int size, boolean isDirect) {
    return (isDirect ? ByteBuffer.allocateDirect(size + 3) : ByteBuffer.allocate(size + 3)).position(3);
  }

  /** Feeds the inflater whenever it asks, before it has drained its output. */
  static String inflate(byte[] packed, int inputSize, ByteBuffer out, boolean isDirect) {
    ByteArrayOutputStream result = new ByteArrayOutputStream();
    String end = "finished";
    try {
      for (int fed = 0, count = 1; !INFLATER.finished();) {
        if (INFLATER.needsInput() && fed < packed.length) {
          int size = Math.min(inputSize, packed.length - fed);
          INFLATER.setInput(buffer(size, isDirect).put(packed, fed, size).position(3));
          fed += size;
        } else if (count == 0) {
          end = "cut short";
          break;
        }
        count = INFLATER.inflate(out.position(3));
        for (int i = 0; i < count; i++) result.write(out.get(3 + i));
      }
    } catch (DataFormatException error) {
      end = error.getMessage();
    }
    String outcome = end + ", " + INFLATER.getBytesRead() + " to " + INFLATER.getBytesWritten() + ", "
        + INFLATER.getRemaining() + " left, " + Arrays.hashCode(result.toByteArray());
    INFLATER.reset();
    return outcome;
  }

  public static void main(String[] args) throws Exception {
    for (int size : new int[] {0, 20, 3000, 65535, 65536, 65537, 200_000}) {
      byte[] packed = deflate(text(size), null);
      byte[] followed = Arrays.copyOf(packed, packed.length + 9);
      for (int form = 0; form < 4; form++) {
        show(size + " whole", inflate(packed, packed.length, buffer(size + 1, form < 2), form % 2 == 0));
        show(size + " followed", inflate(followed, followed.length, buffer(100, form < 2), form % 2 == 0));
        show(size + " in pieces", inflate(packed, 512, buffer(1000, form < 2), form % 2 == 0));
      }
    }

    byte[] packed = deflate(text(700), null);
    ByteBuffer out = buffer(1000, false);
    for (int length = 0; length < packed.length; length++)
      show("first " + length, inflate(Arrays.copyOf(packed, length), packed.length, out, false));
    for (int bit = 0; bit < packed.length * 8; bit++) {
      byte[] damaged = packed.clone();
      damaged[bit / 8] ^= 1 << bit % 8;
      show("bit " + bit, inflate(damaged, damaged.length, out, false));
    }

    INFLATER.setInput(packed);
    show("no room", INFLATER.inflate(new byte[0]) + " " + INFLATER.finished() + " " + INFLATER.needsInput());
    show("just enough", INFLATER.inflate(new byte[700]) + " " + INFLATER.finished() + " " + INFLATER.getAdler());
    show("after the end", INFLATER.inflate(new byte[10]) + " " + INFLATER.finished());
    INFLATER.reset();
    INFLATER.setInput(packed);
    show("abandoned", INFLATER.inflate(new byte[10]));
    INFLATER.reset();

    byte[] dictionary = text(700), dependent = deflate(text(3000), dictionary);
    show("without its dictionary", inflate(dependent, dependent.length, out, false));
    INFLATER.setDictionary(dictionary);
    show("with it", inflate(dependent, dependent.length, out, false));
    INFLATER.end();
  }
}
