import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Uses the parts of the class library that most programs use, until they are hot. Each part is given keys and elements
 * of several types, so that no call in the library looks as if it had a single target.
 */
public final class Exercises {
  private static final int ROUNDS = 30;
  private static final String[] SYLLABLES = {"ka", "Ro", "mi", "the", "str", "on", "42", "_", "un", "Val", "ex", "7"};

  private static long sum;

  /** Keeps a result from being optimised away. */
  static void use(Object result) {
    sum += result == null ? 0 : result.hashCode();
  }

  public static void main(String[] arguments) throws Throwable {
    Random random = new Random(1);
    Path folder = Path.of(arguments[0]);
    for (int round = 0; round < ROUNDS; round++) {
      List<String> words = words(random, 20 + random.nextInt(400));
      ContainerExercises.run(words, random);
      TextExercises.run(words, random);
      StreamExercises.run(words);
      FileExercises.run(words, folder);
      LoadingExercises.run(folder);
      HandleExercises.run(round);
    }
    HandleExercises.runOnce();
    System.out.println(sum);
  }

  // A few are beyond ASCII and Latin-1, as in real text.
  private static List<String> words(Random random, int count) {
    List<String> words = new ArrayList<>();
    while (words.size() < count) {
      StringBuilder word = new StringBuilder();
      for (int left = 1 + random.nextInt(7); left > 0; left--) word.append(SYLLABLES[random.nextInt(SYLLABLES.length)]);
      int rarity = random.nextInt(60);
      if (rarity < 2)
        word.append(rarity == 0 ? '\u00e9' : '\u03bb');
      words.add(word.toString());
    }
    return words;
  }
}
