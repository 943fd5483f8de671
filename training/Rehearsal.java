import java.io.IOException;
import java.net.URL;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.*;

/**
 * The main class of `carafe cache optimize`: loads the classes that a program's last run had, and runs none of their
 * code. The VM lists them, and compiles when this ends; see src/warm/code/rehearsal.h.
 */
public final class Rehearsal extends ClassLoader {
  private final Map<String, Source> pending = new LinkedHashMap<>();

  private static final class Source {
    final String url;
    Path root;

    Source(String url) {
      this.url = url;
    }

    /** A folder or an archive, which may lie within others, as in a fat jar. */
    Path root() throws IOException {
      if (root != null)
        return root;
      Path path = Path.of("/");
      String location = url.replaceFirst("^(\\w+:/*)+", "").replace("+", "%2B");
      for (String part : URLDecoder.decode(location, StandardCharsets.UTF_8).split("/?!/?")) {
        path = path.resolve(part);
        if (Files.isRegularFile(path)) {
          path = FileSystems.newFileSystem(path, Map.of("releaseVersion", "runtime")).getPath("/");
        }
      }
      return root = path;
    }
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    Source source = pending.remove(name);
    if (source == null)
      return super.loadClass(name, resolve);
    try {
      byte[] bytes = Files.readAllBytes(source.root().resolve(name.replace('.', '/') + ".class"));
      // That it has a source tells the VM that the class is not a generated one.
      var domain = new ProtectionDomain(new CodeSource(new URL("file:/"), (CodeSigner[]) null), null);
      return defineClass(name, bytes, 0, bytes.length, domain);
    } catch (IOException | RuntimeException unreadable) {
      throw new ClassNotFoundException(name, unreadable);
    }
  }

  public static void main(String[] arguments) {
    Rehearsal loader = new Rehearsal();
    List<Source> sources = new ArrayList<>();
    List<String> names = new ArrayList<>();
    sources.add(null);
    for (String line : System.getProperty("carafe.rehearsal.classes").split("\n")) {
      if (line.startsWith("=")) {
        sources.add(new Source(line.substring(1)));
      } else if (!line.isEmpty()) {
        String[] numberAndName = line.split(" ", 2);
        names.add(numberAndName[1].replace('/', '.'));
        loader.pending.putIfAbsent(names.get(names.size() - 1), sources.get(Integer.parseInt(numberAndName[0])));
      }
    }
    for (String name : names) {
      try {
        Class.forName(name, false, loader);
      } catch (ClassNotFoundException | LinkageError gone) {
        // What needs this class is left to the program's next run.
      }
    }
    System.exit(0);
  }
}
