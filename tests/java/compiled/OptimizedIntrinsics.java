// The intrinsics that only the optimiser builds in full: equality of short strings, and questions to a class.
// flags: -Xbatch -XX:-TieredCompilation
// modes: compiled mixed wide
import static support.Show.*;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

public class OptimizedIntrinsics {
  static final int ROUNDS = 40_000;
  static final Class<?>[] CLASSES = {Object.class, String.class, Integer.class, Runnable.class, Map.Entry.class,
      int.class, void.class, int[].class, String[][].class, Runnable[].class, Thread.State.class, Field.class};

  static class Seldom {}

  static boolean same(String a, String b) {
    return a.equals(b);
  }

  static boolean isKeyword(String word) {
    return word.equals("abc") || "abcdefgh".equals(word) || word.equals("");
  }

  static String describe(Class<?> type) {
    return superOf(type) + " " + modifiersOf(type);
  }

  static Class<?> superOf(Class<?> type) {
    return type.getSuperclass();
  }

  static int modifiersOf(Class<?> type) {
    return type.getModifiers();
  }

  // Each prefix, also with each of its characters changed. The copies share no array.
  static List<String> words() {
    List<String> words = new ArrayList<>();
    for (int length = 0; length <= 10; length++) {
      for (int changed = -2; changed < length; changed++) {
        char[] letters = "abcdefghij".substring(0, length).toCharArray();
        if (changed >= 0)
          letters[changed] ^= 0x80;
        words.add(new String(letters));
      }
    }
    return words;
  }

  public static void main(String[] args) {
    List<String> words = words();
    for (int round = 0; round < 12; round++) {
      long digest = 0;
      for (String a : words) {
        for (String b : words) digest = digest * 31 + (same(a, b) ? 1 : 0) + (isKeyword(b) ? 2 : 0);
      }
      show("words", digest);
    }
    long depths = 0;
    for (int i = 0; i < ROUNDS; i++) {
      for (Class<?> type = CLASSES[i % CLASSES.length]; type != null; type = superOf(type)) depths += modifiersOf(type);
    }
    show("depths", depths);
    for (Class<?> type : CLASSES) show(type.getName(), describe(type));
    show("first asked now", describe(Seldom.class));
  }
}
