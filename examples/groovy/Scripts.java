import groovy.lang.GroovyClassLoader;
import groovy.lang.GroovyCodeSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;

/** Compiles each version of a script into a new class of the same name, and runs it until it is hot. */
public class Scripts {
  static final String SCRIPT =
      "class Tax implements java.util.function.IntUnaryOperator { int applyAsInt(int price) { %s } }";

  public static void main(String[] args) throws Exception {
    Path file = Path.of("work/Tax.groovy");
    Class<?> before = null;
    try (var loader = new GroovyClassLoader()) {
      for (String formula : new String[] {"price.intdiv(10)", "price.intdiv(5)", "[price.intdiv(5), 50].min()"}) {
        Files.writeString(file, SCRIPT.formatted(formula));
        // Without its cache, the loader compiles the file anew.
        Class<?> type = loader.parseClass(new GroovyCodeSource(file.toFile()), false);
        var tax = (IntUnaryOperator) type.getConstructor().newInstance();
        long total = 0;
        for (int sale = 0; sale < 100_000; sale++) total += tax.applyAsInt(sale % 1000);
        System.out.println(formula + ": total " + total + ", new class " + (type != before));
        before = type;
      }
    }
  }
}
