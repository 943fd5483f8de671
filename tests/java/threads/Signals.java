// A signal runs its Java handler, and SIGTERM runs the shutdown hooks.
// status: 143
// javac: -XDignore.symbol.file
import static support.Show.*;

import java.util.concurrent.SynchronousQueue;
import sun.misc.Signal;
import sun.misc.SignalHandler;

public class Signals {
  public static void main(String[] args) throws Exception {
    SynchronousQueue<String> handled = new SynchronousQueue<>();
    Signal winch = new Signal("WINCH");
    Signal.handle(winch, signal -> outcome(() -> {
      handled.put(signal + " " + signal.getNumber() + " on " + Thread.currentThread().getName());
      return null;
    }));
    for (int i = 0; i < 3; i++) {
      Signal.raise(winch);
      show("handled", handled.take());
    }
    eval("unknown", () -> new Signal("NONE"));
    eval("reserved", () -> Signal.handle(new Signal("SEGV"), SignalHandler.SIG_IGN));
    eval("uncatchable", () -> Signal.handle(new Signal("KILL"), signal -> {}));
    Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
    new ProcessBuilder("sh", "-c", "kill -TERM " + ProcessHandle.current().pid()).start();
    Thread.sleep(Long.MAX_VALUE);
  }
}
