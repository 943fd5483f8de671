/** The old version has moved to another package, so both are on the class path and need no reflection. */
public class Renamed {
  public static void main(String[] args) {
    String earlier = old.codec.binary.Base64.encodeBase64String("tea".getBytes());
    String current = org.apache.commons.codec.binary.Base64.encodeBase64String("tea".getBytes());
    System.out.println("  1.4: " + earlier.length() + " characters");
    System.out.println("  1.15: " + current.length() + " characters");
  }
}
