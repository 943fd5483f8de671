package greeting;

public class Greeter {
  public static String greet(String audience) {
    return "Good evening, " + audience;
  }
}
