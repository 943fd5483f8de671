package kernels;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.zip.CRC32;

/** Locks, buffers, digests and native code. */
final class Platform {
  private static final byte[] DATA = new byte[1 << 16];
  private static final ByteBuffer[] BUFFERS = {
      ByteBuffer.allocate(DATA.length), ByteBuffer.allocateDirect(DATA.length).order(ByteOrder.LITTLE_ENDIAN)};
  private static final Platform SHARED = new Platform();
  private final Lock lock = new ReentrantLock();
  private final AtomicLong atomic = new AtomicLong();
  private long count;

  static {
    new Random(6).nextBytes(DATA);
    System.loadLibrary("kernels");
  }

  private static native int mix(int a, long b, double c);

  private native long addSlice(byte[] data, int start);

  private synchronized long add(long amount) {
    return count += amount;
  }

  private static void addMany() {
    for (int i = 0; i < 50_000; i++) SHARED.add(i);
  }

  public static long monitors() {
    SHARED.count = 0;
    addMany();
    synchronized (SHARED) {
      addMany();
    }
    return SHARED.count;
  }

  public static long contention() throws InterruptedException {
    SHARED.count = 0;
    Thread other = new Thread(Platform::addMany);
    other.start();
    addMany();
    other.join();
    return SHARED.count;
  }

  public static long locks() {
    SHARED.atomic.set(0);
    for (int i = 0; i < 30_000; i++) {
      SHARED.lock.lock();
      try {
        SHARED.atomic.addAndGet(i);
      } finally {
        SHARED.lock.unlock();
      }
    }
    return SHARED.atomic.get();
  }

  public static long buffers() {
    long sum = 0;
    for (ByteBuffer buffer : BUFFERS) {
      buffer.clear().put(DATA).flip();
      while (buffer.remaining() >= 15) sum += buffer.getLong() + buffer.getInt() + buffer.getShort() + buffer.get();
      for (int at = 0; at < DATA.length; at += 4) buffer.putInt(at, buffer.getInt(at) + at);
      sum += buffer.getLong(DATA.length / 2);
    }
    return sum;
  }

  public static long digests() throws NoSuchAlgorithmException {
    CRC32 crc = new CRC32();
    crc.update(DATA);
    long sum = crc.getValue();
    for (String name : new String[] {"SHA-256", "MD5"})
      sum += Arrays.hashCode(MessageDigest.getInstance(name).digest(DATA));
    return sum;
  }

  public static long jni() {
    SHARED.count = 0;
    long sum = 0;
    for (int i = 0; i < 30_000; i++) sum += mix(i, sum, 0.5);
    for (int i = 0; i < 2000; i++) sum += SHARED.addSlice(DATA, i);
    return sum;
  }
}
