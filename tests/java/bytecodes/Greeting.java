// The least that a VM must do: boot, print and exit.
// stress: 11
public class Greeting {
  public static void main(String[] args) {
    System.out.println("Hello, w\u00f6rld \u4e16\u754c \ud83c\udf77 " + args.length);
    System.err.println("to standard error");
  }
}
