// Literals are interned, and the string table is weak and may be used by many threads.
// stress: 503
import static support.Show.*;

import java.lang.ref.WeakReference;
import java.util.Arrays;
import support.Threads;

public class Strings {
  static class Other {
    static String text = "shared \u0000 \u00ff \u4e16 \ud83c\udf77 \ud800";
  }

  static class Later {
    static String literal() {
      return "first use";
    }
  }

  public static void main(String[] args) throws Exception {
    show("literals", Other.text == "shared \u0000 \u00ff \u4e16 \ud83c\udf77 \ud800");
    show("characters", Other.text.chars().toArray());
    show("Latin-1", "caf\u00e9".equals(new String(new char[] {'c', 'a', 'f', 0xe9})));
    String built = new StringBuilder("first").append(" use").toString();
    show("the first instance is kept", built.intern() == built && built == Later.literal());
    show("copies are not", new String(built).intern() == built);
    show("member names", Other.class.getDeclaredFields()[0].getName() == "text");

    WeakReference<String> unused = new WeakReference<>(("unused" + args.length).intern());
    String used = ("used" + args.length).intern();
    System.gc();
    show("weak", unused.get() + " " + (used == ("used" + args.length).intern()));

    String[][] results = new String[4][10_000];
    Threads.together(results.length, index -> Arrays.setAll(results[index], i -> ("key" + i).intern()));
    int different = 0;
    for (String[] result : results) {
      for (int i = 0; i < result.length; i++) different += result[i] == results[0][i] ? 0 : 1;
    }
    show("disagreements between threads", different);
  }
}
