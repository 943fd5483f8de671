// ThreadMXBean sees who waits for whom, what each frame has locked, and what a thread has used.
// stress: 10007
import static support.Show.*;

import java.lang.management.*;
import java.util.Arrays;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.locks.ReentrantLock;
import support.Threads;

public class ThreadBeans {
  static final com.sun.management.ThreadMXBean bean =
      (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
  static final CyclicBarrier barrier = new CyclicBarrier(2);
  static final StringBuilder monitor = new StringBuilder();
  static final ReentrantLock lock = new ReentrantLock();
  static Object held;

  static void monitorThenLock() throws Exception {
    synchronized (monitor) {
      barrier.await();
      lock.lock();
    }
  }

  static void lockThenMonitor() throws Exception {
    lock.lock();
    barrier.await();
    synchronized (monitor) {
      held = monitor;
    }
  }

  static void describe(ThreadInfo info) {
    show(info.getThreadName(),
        info.getThreadState() + " on " + info.getLockInfo().getClassName() + " of " + info.getLockOwnerName());
    for (MonitorInfo locked : info.getLockedMonitors()) {
      show("  monitor", locked.getClassName() + " in " + locked.getLockedStackFrame().getMethodName());
    }
    for (LockInfo locked : info.getLockedSynchronizers()) show("  synchronizer", locked.getClassName());
  }

  public static void main(String[] args) throws Exception {
    show("no deadlock", bean.findDeadlockedThreads());
    Thread first = Threads.start(ThreadBeans::monitorThenLock), second = Threads.start(ThreadBeans::lockThenMonitor);
    Threads.await(() -> bean.findDeadlockedThreads() != null);
    long[] ids = bean.findDeadlockedThreads();
    Arrays.sort(ids);
    show("deadlocked", Arrays.equals(ids, new long[] {first.getId(), second.getId()}));
    show("on monitors alone", bean.findMonitorDeadlockedThreads());
    for (ThreadInfo info : bean.getThreadInfo(ids, true, true)) describe(info);
    show("depth", bean.getThreadInfo(first.getId(), 2).getStackTrace().length);
    show("unknown thread", bean.getThreadInfo(1L << 40) + " " + bean.getThreadCpuTime(1L << 40));
    show("in the dump",
        Arrays.stream(bean.dumpAllThreads(false, false)).anyMatch(i -> i.getThreadName().equals("main")));

    long allocated = bean.getCurrentThreadAllocatedBytes();
    held = new byte[3 << 20];
    show("megabytes allocated", (bean.getCurrentThreadAllocatedBytes() - allocated) >> 20);
    show("of another thread", bean.getThreadAllocatedBytes(first.getId()) >= 0);
    // User time is counted in clock ticks, and the program may not have used one yet.
    while (bean.getCurrentThreadUserTime() == 0 && bean.getCurrentThreadCpuTime() < 2_000_000_000L) {
      for (int i = 0; i < 1000; i++) held = new byte[1000];
    }
    show("CPU time", bean.getThreadCpuTime(first.getId()) > 0 && bean.getCurrentThreadUserTime() > 0);
    boolean isWithin = true;
    for (long end = bean.getCurrentThreadCpuTime() + 30_000_000; bean.getCurrentThreadCpuTime() < end;) {
      isWithin &= bean.getCurrentThreadUserTime() <= bean.getCurrentThreadCpuTime();
    }
    show("user time is part of CPU time", isWithin);
    System.exit(0);
  }
}
