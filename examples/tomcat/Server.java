import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.Wrapper;
import org.apache.catalina.startup.Tomcat;

/** Changes a JSP while Tomcat serves it, and then redeploys the whole application. */
public class Server {
  static final Tomcat TOMCAT = new Tomcat();

  static Context deploy(String name) throws Exception {
    Context context = TOMCAT.addWebapp("/shop", Path.of("work", name).toAbsolutePath().toString());
    // By default, Tomcat looks at a page's file only every four seconds.
    Wrapper pages = (Wrapper) context.findChild("jsp");
    pages.addInitParameter("modificationTestInterval", "0");
    pages.unload();
    context.getResources().setCachingAllowed(false);
    return context;
  }

  static void show(String occasion) throws Exception {
    URI page = URI.create("http://127.0.0.1:" + TOMCAT.getConnector().getLocalPort() + "/shop/index.jsp");
    try (InputStream body = page.toURL().openStream()) {
      System.out.print(occasion + ": " + new String(body.readAllBytes()));
    }
  }

  public static void main(String[] args) throws Exception {
    Logger.getLogger("").setLevel(Level.SEVERE);
    TOMCAT.setBaseDir("work");
    TOMCAT.setSilent(true);
    TOMCAT.setPort(0);
    TOMCAT.getConnector().setProperty("address", "127.0.0.1");
    Files.createDirectories(Path.of("work/webapps"));
    TOMCAT.getHost();
    TOMCAT.start();
    try {
      Context first = deploy("shop-1");
      show("deployed");

      // The page is compiled again, and its class gets a new loader.
      Path page = Path.of("work/shop-1/index.jsp");
      Files.writeString(page, Files.readString(page).replace("costs", "now costs"));
      show("page changed");

      // All of the application's classes get one.
      TOMCAT.getHost().removeChild(first);
      deploy("shop-2");
      show("redeployed");
    } finally {
      TOMCAT.stop();
      TOMCAT.destroy();
    }
  }
}
