public class B {
  public static void main(String[] args) {
    System.out.print(new StringBuilder("Hello, ").append(args.length).append(" arguments\n"));
  }
}
