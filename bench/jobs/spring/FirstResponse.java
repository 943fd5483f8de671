package common;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts a web application on loopback, prints its answer to one request, and stops it. */
public final class FirstResponse {
  public static void print(Class<?> application, String path) throws IOException {
    String[] options = {
        "--server.address=127.0.0.1", "--server.port=0", "--spring.main.banner-mode=off", "--logging.level.root=error"};
    try (ConfigurableApplicationContext context = SpringApplication.run(application, options)) {
      String port = context.getEnvironment().getProperty("local.server.port");
      try (InputStream body = new URL("http://127.0.0.1:" + port + path).openStream()) {
        body.transferTo(System.out);
      }
    }
  }
}
