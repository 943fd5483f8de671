import java.io.InputStream;
import java.net.URL;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.startup.Tomcat;

/**
 * Starts Tomcat on loopback with the web application in the folder given, prints its first page, and stops. If a port
 * is given too, it serves there until it is killed.
 */
public class Serve {
  public static void main(String[] args) throws Exception {
    Logger.getLogger("").setLevel(Level.SEVERE);
    Tomcat tomcat = new Tomcat();
    tomcat.setBaseDir("tomcat");
    tomcat.setSilent(true);
    boolean stays = args.length > 1;
    tomcat.setPort(stays ? Integer.parseInt(args[1]) : 0);
    tomcat.getConnector().setProperty("address", "127.0.0.1");
    new java.io.File("tomcat/webapps").mkdirs();
    tomcat.addWebapp("", args[0]);
    tomcat.start();
    URL page = new URL("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/index.jsp?count=12");
    try (InputStream body = page.openStream()) {
      body.transferTo(System.out);
      if (stays)
        tomcat.getServer().await();
    } finally {
      tomcat.stop();
      tomcat.destroy();
    }
  }
}
