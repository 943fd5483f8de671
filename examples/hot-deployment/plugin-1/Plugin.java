public class Plugin implements Host.Greeter {
  @Override
  public String greet(Host.State state) {
    return "Hello, this is visit " + ++state.visits;
  }
}
