import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * A javac that stays warm. For each line of its input, a path X, it compiles X.java into X.jar, writes the diagnostics
 * to X.log and answers "true" or "false". Its argument is the class path.
 */
public final class JarCompiler {
  public static void main(String[] arguments) throws IOException {
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    StandardJavaFileManager files = javac.getStandardFileManager(null, null, StandardCharsets.UTF_8);
    List<String> options = List.of("-cp", arguments[0], "-proc:none", "-nowarn", "-XDstringConcat=inline");
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String stem; (stem = requests.readLine()) != null;) {
      boolean compiled;
      try (var jar = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(Path.of(stem + ".jar"))));
          Writer log = Files.newBufferedWriter(Path.of(stem + ".log"))) {
        jar.setLevel(Deflater.NO_COMPRESSION);
        var sources = files.getJavaFileObjects(stem + ".java");
        compiled = javac.getTask(log, writingTo(jar, files), null, options, null, sources).call();
      }
      System.out.println(compiled);
    }
  }

  private static JavaFileManager writingTo(ZipOutputStream jar, JavaFileManager files) {
    return new ForwardingJavaFileManager<>(files) {
      @Override
      public JavaFileObject getJavaFileForOutput(Location to, String name, JavaFileObject.Kind kind, FileObject from) {
        return new Entry(jar, name + kind.extension);
      }
    };
  }

  private static final class Entry extends SimpleJavaFileObject {
    private final ZipOutputStream jar;
    private final String name;

    Entry(ZipOutputStream jar, String name) {
      super(Path.of(name).toUri(), Kind.CLASS);
      this.jar = jar;
      this.name = name;
    }

    @Override
    public OutputStream openOutputStream() {
      return new ByteArrayOutputStream() {
        @Override
        public void close() throws IOException {
          jar.putNextEntry(new ZipEntry(name));
          writeTo(jar);
        }
      };
    }
  }
}
