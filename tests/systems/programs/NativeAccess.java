import com.sun.jna.*;
import java.util.Random;

/** JNA: a variadic call, a struct by value, errno, and a callback that runs while the heap is collected. */
public class NativeAccess {
  public interface Comparison extends Callback {
    int invoke(Pointer a, Pointer b);
  }

  @Structure.FieldOrder({"quotient", "remainder"})
  public static class Division extends Structure implements Structure.ByValue {
    public int quotient, remainder;
  }

  public interface C extends Library {
    int snprintf(byte[] buffer, long size, String format, Object... values);
    Division div(int dividend, int divisor);
    int close(int descriptor) throws LastErrorException;
    void qsort(Pointer base, long count, long size, Comparison comparison);
  }

  public static void main(String[] args) {
    C c = Native.load("c", C.class);
    byte[] text = new byte[64];
    c.snprintf(text, text.length, "%s %d %.2f", "printed", 7, 2.5);
    Division division = c.div(47, 5);
    System.out.println(Native.toString(text) + " " + division.quotient + " " + division.remainder);
    try {
      c.close(-1);
    } catch (LastErrorException error) {
      System.out.println("errno " + error.getErrorCode());
    }
    int[] values = new Random(1).ints(20000).toArray();
    Memory memory = new Memory(4L * values.length);
    memory.write(0, values, 0, values.length);
    c.qsort(memory, values.length, 4, (a, b) -> Integer.compare(a.getInt(0), b.getInt(0)));
    System.out.println("sorted " + java.util.Arrays.hashCode(memory.getIntArray(0, values.length)));
  }
}
