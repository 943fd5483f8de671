package shop;

public class Prices {
  public static int tea() {
    return 3;
  }
}
