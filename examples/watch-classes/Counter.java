class Counter {
  int count;

  void add(String visitor) {
    count++;
  }

  @Override
  public String toString() {
    return count + " visits";
  }
}
