import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.Contended;

/** Two threads count, each in a field of its own. */
public class FalseSharing {
  @Contended volatile long left;
  @Contended volatile long right;

  public static void main(String[] args) throws InterruptedException {
    FalseSharing counts = new FalseSharing();
    long start = System.nanoTime();
    Thread other = new Thread(() -> {
      while (counts.right < 10_000_000) counts.right++;
    });
    other.start();
    while (counts.left < 10_000_000) counts.left++;
    other.join();
    long millis = (System.nanoTime() - start) / 1_000_000;

    Unsafe unsafe = Unsafe.getUnsafe();
    long distance =
        unsafe.objectFieldOffset(FalseSharing.class, "right") - unsafe.objectFieldOffset(FalseSharing.class, "left");
    System.out.println("the fields are " + distance + " bytes apart: " + millis + " ms");
  }
}
