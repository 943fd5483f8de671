// A class file that is cut off anywhere, or has any one byte wrong, is accepted or gives a LinkageError.
// The expected output is in a file because HotSpot 17 crashes on one of these inputs.
// stress: 503
import java.util.Arrays;
import support.Loader;

public class EveryByte {
  record Sample<T>(long number, T value) implements Comparable<Sample<T>> {
    @Deprecated static final double RATIO = 1.5;

    public int compareTo(Sample<T> other) throws IllegalStateException {
      try {
        return switch ((int) number) {
          case 1, 2, 3 -> "text".length();
          default -> (int) (other.number * RATIO);
        };
      } catch (NullPointerException e) {
        return -1;
      }
    }
  }

  /** Defines and verifies the class, but runs none of its code. */
  static Throwable errorOf(byte[] bytes) {
    try {
      new Loader("damage", null).define(null, bytes).getConstructors();
      return null;
    } catch (LinkageError | SecurityException e) {
      return e;
    }
  }

  public static void main(String[] args) {
    byte[] bytes = Loader.bytesOf("EveryByte$Sample");
    System.out.println("intact: " + errorOf(bytes));
    int refused = 0;
    for (int i = 0; i < bytes.length; i++) {
      Throwable error = errorOf(Arrays.copyOf(bytes, i));
      if (!(error instanceof ClassFormatError))
        System.out.println("cut off at " + i + ": " + error);
      for (int flip : new int[] {0x01, 0xff}) {
        bytes[i] ^= flip;
        if (errorOf(bytes) != null)
          refused++;
        bytes[i] ^= flip;
      }
    }
    System.out.println("most changes are refused: " + (refused > bytes.length));
  }
}
