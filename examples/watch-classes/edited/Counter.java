import java.util.Optional;

/** The edit adds a field, a method and a lambda. The counter that already exists keeps its count. */
class Counter {
  int count;
  String last;

  void add(String visitor) {
    count++;
    last = visitor;
  }

  String lastVisit() {
    return Optional.ofNullable(last).map(name -> "the last by " + name).orElse("none since the edit");
  }

  @Override
  public String toString() {
    return count + " visits, " + lastVisit();
  }
}
