import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** Paths, files, streams of bytes and characters, and buffers. */
final class FileExercises {
  static void run(List<String> words, Path folder) throws IOException, GeneralSecurityException {
    Path file = Files.createDirectories(folder.resolve("files/nested")).resolve("words.txt");
    characters(words, file);
    bytes(words, file);
    for (int i = 0; i < 40; i++) paths(folder, "files/./nested/../" + i);
    try (Stream<Path> paths = Files.walk(folder.resolve("files"))) {
      Exercises.use(paths.filter(Files::isRegularFile).count());
    }
    Exercises.use(MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(file))[0]);
  }

  private static void characters(List<String> words, Path file) throws IOException {
    try (PrintStream printer =
             new PrintStream(new BufferedOutputStream(new FileOutputStream(file.toFile())), true, UTF_8)) {
      for (String word : words) printer.println(word + " = " + word.length());
    }
    try (BufferedReader reader = Files.newBufferedReader(file);
        PrintWriter copy = new PrintWriter(new StringWriter())) {
      for (String line; (line = reader.readLine()) != null;) copy.println(line);
    }
    try (InputStream input = new FileInputStream(file.toFile())) {
      Properties properties = new Properties();
      properties.load(input);
      for (String word : words) Exercises.use(properties.getProperty(word));
    }
    try (Reader reader = new InputStreamReader(Files.newInputStream(file), UTF_8);
        Writer writer = Files.newBufferedWriter(file.resolveSibling("copy.txt"))) {
      for (int letter; (letter = reader.read()) >= 0;) writer.write(letter);
    }
  }

  private static void bytes(List<String> words, Path file) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream output = new DataOutputStream(bytes);
    for (String word : words) {
      output.writeUTF(word);
      output.writeInt(word.hashCode());
      output.writeShort(word.length());
    }
    Files.write(file, bytes.toByteArray());
    try (DataInputStream input = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      for (int i = 0; i < words.size(); i++)
        Exercises.use(input.readUTF().length() + input.readInt() + input.readShort());
    }
    for (ByteBuffer buffer : List.of(ByteBuffer.allocate(bytes.size()), ByteBuffer.allocateDirect(bytes.size()))) {
      try (FileChannel channel = FileChannel.open(file)) {
        channel.read(buffer);
      }
      for (buffer.flip(); buffer.hasRemaining();) {
        buffer.get(new byte[buffer.getShort()]);
        Exercises.use(buffer.getInt() + buffer.get() + buffer.get());
      }
    }
  }

  private static void paths(Path folder, String name) throws IOException {
    Path path = folder.resolve(name).normalize();
    Exercises.use(folder.relativize(path).toString() + path.getFileName() + path.getParent().startsWith(folder));
    Exercises.use(Files.exists(path) | Files.isDirectory(path.getParent()));
    File file = new File(folder.toFile(), name);
    Exercises.use(file.getCanonicalPath() + file.getName() + file.isFile() + file.toURI().toURL().toExternalForm());
  }
}
