package kernels;

import steady.Kernels;

/** The kernels that every release can run. Each does about a millisecond of work. */
public final class Main {
  public static void main(String[] args) throws Exception {
    Kernels.run(args, Numeric.class, Loops.class, Algorithms.class, Memory.class, Containers.class, Text.class,
        Calls.class, Platform.class);
  }
}
