package facilities;

import steady.Kernels;

/** What programs ask of the VM itself, each at two sizes. */
public final class Main {
  public static void main(String[] args) throws Exception {
    Kernels.run(args, Classes.class, Stacks.class, Threads.class, Identities.class, Natives.class, Transfers.class,
        Dumps.class);
  }
}
