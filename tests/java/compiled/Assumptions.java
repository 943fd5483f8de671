// What compiled code takes for granted may become false: a method gets an override, an interface a second implementor,
// an array turns out to be of a subtype, a class that is being initialised is wanted by another thread.
// flags: -Xbatch
import static support.Show.*;

import support.Threads;

public class Assumptions {
  abstract static class Animal {
    abstract String sound();

    String kind() {
      return "animal";
    }
  }

  interface Pet {
    default String owner() {
      return "nobody";
    }
  }

  static class Dog extends Animal implements Pet {
    String sound() {
      return "woof";
    }
  }

  abstract static class Breed extends Dog {
    String kind() {
      return "breed";
    }
  }

  static class Poodle extends Breed {}

  static class Guide extends Dog {
    public String owner() {
      return "somebody";
    }
  }

  static class Cat extends Animal implements Pet {
    String sound() {
      return "meow";
    }
  }

  // By name, so that the verifier does not load the class early.
  static Animal make(String name) throws ReflectiveOperationException {
    return (Animal) Class.forName("Assumptions$" + name).getDeclaredConstructor().newInstance();
  }

  static String describe(Animal animal) {
    return animal.kind() + " " + animal.sound() + " " + ((Pet) animal).owner();
  }

  static int changeDuringLoop(Animal animal) throws ReflectiveOperationException {
    int sum = 0;
    for (int i = 0; i < 30_000; i++) {
      if (i == 20_000)
        animal = make("Poodle");
      sum += animal.kind().length();
    }
    return sum;
  }

  static Object store(Object[] array, Object value) {
    return array[0] = value;
  }

  static class Slow {
    static int total;
    static final int LAST;

    static {
      for (int i = 0; i < 20_000; i++) addToSlow(i);
      show("final before its assignment", readLast());
      reader = Threads.start(() -> show("another thread waited for", addToSlow(0) + " " + readLast()));
      for (int i = 0; i < 200_000; i++) addToSlow(1 + readLast());
      LAST = 7;
    }
  }

  static Thread reader;

  static int addToSlow(int amount) {
    return Slow.total += amount;
  }

  static int readLast() {
    return Slow.LAST;
  }

  static class Broken {
    static int value = Integer.parseInt("x");
  }

  static int readBroken(boolean really) {
    return really ? Broken.value : 0;
  }

  static class Frozen {
    final int value;

    Frozen(int value) {
      this.value = value;
    }
  }

  static final Frozen FROZEN = new Frozen(1);

  public static void main(String[] args) throws Exception {
    Animal dog = make("Dog");
    hot("dog", () -> describe(dog));
    Class.forName("Assumptions$Breed");
    show("loop", changeDuringLoop(dog));
    for (String name : new String[] {"Poodle", "Guide", "Cat"}) {
      Animal other = make(name);
      hot(name, () -> describe(other) + ", " + describe(dog));
    }

    hot("exact array", () -> store(new Object[1], 1));
    hot("subtype array", () -> store(new Number[1], 1));
    hot("wrong element", () -> store(new String[1], 1));

    readLast();
    reader.join();
    hot("before failing", () -> readBroken(false));
    kind("failing", () -> readBroken(true));
    for (int i = 0; i < HOT; i++) outcome(() -> readBroken(true));
    kind("after failing", () -> readBroken(true));

    Expression frozen = () -> FROZEN.value;
    hot("final field", frozen);
    var field = Frozen.class.getDeclaredField("value");
    field.setAccessible(true);
    field.setInt(FROZEN, 2);
    eval("final field, written by reflection", frozen);
  }
}
