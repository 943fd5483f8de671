// A lock that is taken at the very end of the stack is either held or free, and never taken but without an owner.
// modes: template compiled mixed
import java.util.concurrent.locks.ReentrantLock;

public class ReservedStack {
  static final ReentrantLock[] LOCKS = new ReentrantLock[400];
  static int next;

  // Tries one lock in each of the deepest frames, on the way back up.
  static void descend() {
    try {
      descend();
    } catch (StackOverflowError e) {
      if (next == LOCKS.length)
        return;
      LOCKS[next++].lock();
      throw e;
    }
  }

  public static void main(String[] arguments) {
    for (int i = 0; i < LOCKS.length; i++) LOCKS[i] = new ReentrantLock();
    new ReentrantLock().lock();
    descend();
    int broken = 0;
    for (ReentrantLock lock : LOCKS) broken += lock.isLocked() && !lock.isHeldByCurrentThread() ? 1 : 0;
    System.out.println(next + " tried, " + broken + " broken");
  }
}
