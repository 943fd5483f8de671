// Fields that a loop updates, and so keeps in registers: with aliases, narrow types, early exits and collections.
// flags: -Xbatch -XX:-TieredCompilation
// modes: compiled mixed
import static support.Show.*;

public class CarriedFields {
  static long total;
  int position;
  byte small;
  double mean;
  Object last;

  int skip(int[] values, int bound) {
    while (values[position] < bound) {
      if (values[position] % 3 != 0)
        total += values[position];
      small += 77;
      position++;
    }
    return position;
  }

  void share(CarriedFields other, int count) {
    for (int i = 0; i < count; i++) {
      position += i;
      other.position ^= 5;
      mean = mean * 0.5 + position;
    }
  }

  int chain(int count) {
    for (int i = 0; i < count; i++) last = new Object[] {last};
    int length = 0;
    while (last != null) {
      last = ((Object[]) last)[0];
      length++;
    }
    return length;
  }

  static void advance(CarriedFields fields, int count) {
    for (int i = 0; i < count; i++) fields.position += 2;
  }

  public static void main(String[] args) {
    int[] values = new int[500];
    for (int i = 0; i < values.length; i++) values[i] = i;
    CarriedFields one = new CarriedFields(), two = new CarriedFields();
    long digest = 0;
    for (int round = 0; round < 1500; round++) {
      one.position = round % 7;
      digest = digest * 31 + one.skip(values, 400) + one.small;
      one.share(round < 1000 ? two : one, 300);
      advance(two, 300);
      digest = digest * 31 + one.position + two.position + one.chain(600);
    }
    show("digest", digest + " " + one.mean + " " + total);
    one.position = 0;
    exec("off the end", () -> one.skip(values, 1000));
    show("then", one.position + " " + one.small + " " + total);
    exec("no round", () -> advance(null, 0));
    kind("one round", () -> advance(null, 1));
  }
}
