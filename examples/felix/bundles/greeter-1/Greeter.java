package greeting;

public class Greeter {
  public static String greet(String audience) {
    return "Hello, " + audience;
  }
}
