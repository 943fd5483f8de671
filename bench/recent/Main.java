package recent;

import steady.Kernels;

/** The kernels that need JDK 25. */
public final class Main {
  public static void main(String[] args) throws Exception {
    Kernels.run(args, VirtualThreads.class, Foreign.class, Segments.class);
  }
}
