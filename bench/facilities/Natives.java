package facilities;

import java.nio.ByteBuffer;
import java.util.function.IntSupplier;
import steady.Kernels.Sizes;

/** Each kind of JNI call. The size is that of the data, or else the number of calls that one native method makes. */
final class Natives {
  private int count;
  private Object held = "held";

  static {
    System.loadLibrary("facilities");
  }

  private native int fields(int times);

  private native int calls(int times);

  private native int objects(int times);

  private native int references(int times);

  private native int lookups(int times);

  private native int monitors(int times);

  private native int exceptions(int times);

  private static native int elements(Object data);

  private static native int regions(Object data);

  private static native int criticals(Object data);

  private static native int strings(Object data);

  private static native int buffers(Object data);

  private int next(int step) {
    return count += step;
  }

  private static int repeat(int times, IntSupplier call) {
    int sum = 0;
    for (int i = 0; i < times; i++) sum += call.getAsInt();
    return sum;
  }

  @Sizes({1, 5000})
  public static int jniFields(int times) {
    return repeat(5000 / times, () -> new Natives().fields(times));
  }

  @Sizes({1, 5000})
  public static int jniCalls(int times) {
    return repeat(5000 / times, () -> new Natives().calls(times));
  }

  @Sizes({1, 5000})
  public static int jniObjects(int times) {
    return repeat(5000 / times, () -> new Natives().objects(times));
  }

  @Sizes({1, 5000})
  public static int jniReferences(int times) {
    return repeat(5000 / times, () -> new Natives().references(times));
  }

  @Sizes({1, 5000})
  public static int jniLookups(int times) {
    return repeat(5000 / times, () -> new Natives().lookups(times));
  }

  @Sizes({1, 5000})
  public static int jniMonitors(int times) {
    return repeat(5000 / times, () -> new Natives().monitors(times));
  }

  @Sizes({1, 5000})
  public static int jniExceptions(int times) {
    return repeat(5000 / times, () -> new Natives().exceptions(times));
  }

  @Sizes({16, 16_000})
  public static int jniElements(int size) {
    Object data = new int[size];
    return repeat(1000, () -> elements(data));
  }

  @Sizes({16, 16_000})
  public static int jniRegions(int size) {
    Object data = new int[size];
    return repeat(1000, () -> regions(data));
  }

  @Sizes({16, 16_000})
  public static int jniCriticals(int size) {
    Object data = new int[size];
    return repeat(1000, () -> criticals(data));
  }

  @Sizes({16, 16_000})
  public static int jniStrings(int size) {
    Object data = "x".repeat(size);
    return repeat(1000, () -> strings(data));
  }

  @Sizes({16, 16_000})
  public static int jniBuffers(int size) {
    Object data = ByteBuffer.allocateDirect(size);
    return repeat(1000, () -> buffers(data));
  }
}
