package client;

import java.util.concurrent.Callable;

/** The three clients differ only in their manifests. */
public class Client implements Callable<String> {
  @Override
  public String call() throws Exception {
    try (var audience = Client.class.getResourceAsStream("/audience.txt")) {
      return greeting.Greeter.greet(audience == null ? "world" : new String(audience.readAllBytes()).strip());
    }
  }
}
