/**
 * The launch that the start-up image is made from. What this loads counts as loaded in every run, so it does little.
 */
public final class Start {
  public static void main(String[] arguments) {
    StringBuilder text = new StringBuilder().append(arguments.length).append(" arguments");
    System.out.print(text);
    System.out.println(" were given");
  }
}
