package facilities;

import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import steady.Kernels.Sizes;

/** The size is the number of bytes in one read or write. */
final class Transfers {
  private static final int PIECES = 100;
  private static Socket client;

  @Sizes({16, 65_536})
  public static int fileStreams(int size) throws IOException {
    byte[] piece = new byte[size];
    try (OutputStream out = new FileOutputStream("data", true)) {
      for (int i = 0; i < PIECES; i++) out.write(piece);
    }
    int length = 0;
    try (InputStream in = new FileInputStream("data")) {
      for (int count; (count = in.read(piece)) > 0;) length += count;
    }
    Files.delete(Path.of("data"));
    return length;
  }

  @Sizes({16, 65_536})
  public static long wholeFiles(int size) throws IOException {
    Path file = Files.write(Path.of("data"), new byte[size]);
    long length = 0;
    for (int i = 0; i < PIECES; i++) length += Files.readAllBytes(file).length + Files.size(file);
    Files.delete(file);
    return length;
  }

  private static Socket connectToEcho(int size) throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Socket near = new Socket(listener.getInetAddress(), listener.getLocalPort()), far = listener.accept();
      near.setTcpNoDelay(true);
      far.setTcpNoDelay(true);
      Threads.start(0, number -> {
        try {
          for (byte[] piece = new byte[size]; far.getInputStream().readNBytes(piece, 0, size) == size;)
            far.getOutputStream().write(piece);
        } catch (IOException error) {
          throw new UncheckedIOException(error);
        }
      });
      return near;
    }
  }

  @Sizes({16, 65_536})
  public static int sockets(int size) throws IOException {
    if (client == null)
      client = connectToEcho(size);
    byte[] piece = new byte[size];
    int length = 0;
    for (int i = 0; i < PIECES; i++) {
      client.getOutputStream().write(piece);
      length += client.getInputStream().readNBytes(piece, 0, size);
    }
    return length;
  }
}
