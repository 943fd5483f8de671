package vectors;

import steady.Kernels;

/** The kernels that need the Vector API of JDK 25. */
public final class Main {
  public static void main(String[] args) throws Exception {
    Kernels.run(args, Loops.class);
  }
}
