import jakarta.security.auth.message.config.AuthConfigFactory;
import jakarta.security.auth.message.config.RegistrationListener;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** Deploys a web application, asks it for a page over loopback, and removes it. */
public class TomcatCycles {
  /** The application's loader defines its own copy. */
  public static class Page extends HttpServlet {
    static final int[] TABLE = IntStream.range(0, 1000).map(number -> number * number).toArray();

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response) throws IOException {
      if (getClass().getClassLoader() == ClassLoader.getSystemClassLoader())
        throw new IllegalStateException("the servlet was not deployed");
      response.getWriter().print("square " + TABLE[Integer.parseInt(request.getParameter("of"))]);
    }
  }

  static final String DESCRIPTOR = "<web-app metadata-complete='true'><servlet><servlet-name>page</servlet-name>"
      + "<servlet-class>TomcatCycles$Page</servlet-class></servlet><servlet-mapping>"
      + "<servlet-name>page</servlet-name><url-pattern>/</url-pattern></servlet-mapping></web-app>";

  public static void main(String[] args) throws Exception {
    Path classes = Files.createDirectories(Path.of("webapps/shop/WEB-INF/classes"));
    Files.write(classes.resolve("TomcatCycles$Page.class"), Redeploy.classFile("TomcatCycles$Page"));
    Files.writeString(classes.resolveSibling("web.xml"), DESCRIPTOR);
    // Or each deployment would read Tomcat's own jars for annotations.
    System.setProperty("tomcat.util.scan.StandardJarScanFilter.jarsToSkip", "*");
    Logger.getLogger("").setLevel(Level.SEVERE);
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir(".");
    tomcat.setSilent(true);
    tomcat.setAddDefaultWebXmlToWebapp(false);
    tomcat.setPort(0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    tomcat.getHost();
    tomcat.start();
    URI page = URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/shop/?of=12");
    try {
      Redeploy.repeat(Integer.parseInt(args[0]), () -> {
        Context context = tomcat.addWebapp("/shop", Path.of("webapps/shop").toAbsolutePath().toString());
        try (InputStream body = page.toURL().openStream()) {
          return new String(body.readAllBytes());
        } finally {
          // Tomcat 10.1.60 forgets to, and so keeps 1.2 KiB of each deployment on any VM.
          AuthConfigFactory.getFactory().detachListener((RegistrationListener) context.getAuthenticator(), null, null);
          tomcat.getHost().removeChild(context);
        }
      });
    } finally {
      tomcat.stop();
      tomcat.destroy();
    }
  }
}
