import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** Gives each jar a loader of its own, so that one name means two classes. */
public class Isolated {
  public static void main(String[] jars) throws Exception {
    for (String jar : jars) {
      URL[] path = {Path.of(jar).toUri().toURL()};
      try (var loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
        Class<?> base64 = loader.loadClass("org.apache.commons.codec.binary.Base64");
        var text = (String) base64.getMethod("encodeBase64String", byte[].class).invoke(null, "tea".getBytes());
        System.out.println(
            "  " + base64.getPackage().getImplementationVersion() + ": " + text.length() + " characters");
      }
    }
  }
}
