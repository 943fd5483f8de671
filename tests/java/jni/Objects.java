// The JNI functions on classes, objects, strings, references, exceptions, monitors, buffers and threads.
// stress: 11
public class Objects {
  static Object shared;
  Object field = "constructed";

  static class Defined {}

  Objects() {}

  Objects(int number, String text) {
    field = text + 1 / number;
  }

  static void fromThread() {
    Thread thread = Thread.currentThread();
    System.out.println("attached: " + thread.getName() + " " + thread.getPriority() + " "
        + thread.getThreadGroup().getName() + " " + thread.isDaemon() + " " + thread.getStackTrace().length);
  }

  static int down(int depth) {
    return depth == 0 ? new Throwable().getStackTrace().length : recurse(depth - 1);
  }

  static native int recurse(int depth);

  static native void run(byte[] classFile, ClassLoader loader);

  public static void main(String[] args) {
    System.loadLibrary("Objects");
    run(support.Loader.bytesOf("Objects$Defined"), new ClassLoader() {});
    support.Show.show("frames", down(50));
    support.Show.kind("endless recursion through C", () -> down(-1));
  }
}
