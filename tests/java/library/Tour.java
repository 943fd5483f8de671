// A short visit to the parts of the class library that rest on native libraries or on much of the VM.
// stress: 1009
import static java.nio.charset.StandardCharsets.UTF_8;
import static support.Show.*;

import java.io.*;
import java.math.BigInteger;
import java.net.*;
import java.nio.file.*;
import java.security.MessageDigest;
import java.time.*;
import java.util.*;
import java.util.zip.*;

public class Tour {
  static String echo() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Socket client = new Socket(server.getInetAddress(), server.getLocalPort()); Socket accepted = server.accept()) {
      client.getOutputStream().write("ping".getBytes(UTF_8));
      return new String(accepted.getInputStream().readNBytes(4), UTF_8);
    }
  }

  public static void main(String[] args) throws Exception {
    Path file = Files.createDirectories(Path.of("d\u00efr with space")).resolve("\u4e16.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write("compressed ".repeat(1000).getBytes(UTF_8));
    }
    try (InputStream in = new GZIPInputStream(new FileInputStream(file.toFile()))) {
      show("file", HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(in.readAllBytes())));
    }
    show("socket", echo());
    show("process", new ProcessBuilder("sh", "-c", "exit 3").start().waitFor());
    show("big",
        BigInteger.valueOf(3).pow(2000).modPow(
            BigInteger.valueOf(65537), BigInteger.TWO.pow(521).subtract(BigInteger.ONE)));
    show("format", String.format(Locale.ROOT, "%,.3f %08x %s", Math.PI * 1e6, -2, Double.MIN_VALUE));
    show("regex", "one two three".replaceAll("(\\w)(\\w*)\\b", "$2$1"));
    show("time", Instant.ofEpochSecond(1_000_000_000).atZone(ZoneId.of("Europe/Paris")).plusMonths(3));
    show("clocks", Math.abs(Instant.now().toEpochMilli() - System.currentTimeMillis()) < 10_000);
    show("image",
        Object.class.getResource("Object.class") + " "
            + Files.size(Path.of(URI.create("jrt:/java.base/java/lang/Object.class"))));
    show("services",
        ServiceLoader.load(java.util.spi.ToolProvider.class)
            .stream()
            .map(provider -> provider.type().getName())
            .sorted()
            .toList());
  }
}
