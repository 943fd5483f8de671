public class Plugin implements Host.Greeter {
  @Override
  public String greet(Host.State state) {
    return "Welcome back, this is visit " + ++state.visits;
  }
}
