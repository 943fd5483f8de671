// An HTTP server on loopback, with a virtual thread for each connection. None answers until all are open.
// release: 21
// modes: mixed stress
// stress: 20011
// timeout: 120
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CountDownLatch;

public class Server {
  static BufferedReader readerOf(Socket socket) throws IOException {
    return new BufferedReader(new InputStreamReader(socket.getInputStream()), 64);
  }

  static void serve(Socket socket, CountDownLatch open) {
    try (socket) {
      BufferedReader request = readerOf(socket);
      long number = Long.parseLong(request.readLine().split("[ /]+")[1]);
      while (!request.readLine().isEmpty()) continue;
      open.countDown();
      open.await();
      socket.getOutputStream().write(("HTTP/1.0 200 OK\r\n\r\n" + number * number).getBytes());
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  public static void main(String[] arguments) throws Exception {
    // Two descriptors each must fit the usual limit. tests/systems/releases.py asks for more.
    int count = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 400;
    CountDownLatch open = new CountDownLatch(count);
    try (ServerSocket server = new ServerSocket(0, count, InetAddress.getLoopbackAddress())) {
      Socket[] clients = new Socket[count];
      for (int i = 0; i < count; i++) {
        clients[i] = new Socket(server.getInetAddress(), server.getLocalPort());
        Socket accepted = server.accept();
        Thread.startVirtualThread(() -> serve(accepted, open));
      }
      for (int i = 0; i < count; i++)
        clients[i].getOutputStream().write(("GET /" + i + " HTTP/1.0\r\n\r\n").getBytes());
      int right = 0;
      for (int i = 0; i < count; i++) {
        try (BufferedReader answer = readerOf(clients[i])) {
          if (answer.lines().toList().getLast().equals("" + (long) i * i))
            right++;
        }
      }
      System.out.println(right + " right");
    }
  }
}
