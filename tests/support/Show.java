package support;

import java.util.Arrays;

/** Prints what an expression gives or throws, in a form that is the same on every run. */
public final class Show {
  public interface Expression {
    Object evaluate() throws Throwable;
  }

  public interface Statement {
    void run() throws Throwable;
  }

  /** More calls than it takes to have a method compiled. */
  public static final int HOT = 600;

  public static void show(String label, Object value) {
    System.out.println(label + ": " + text(value));
  }

  public static void eval(String label, Expression expression) {
    show(label, outcome(expression));
  }

  public static void exec(String label, Statement statement) {
    eval(label, returningOk(statement));
  }

  /** Prints only the class of what is thrown, for messages that no program can rely on. */
  public static void kind(String label, Statement statement) {
    try {
      statement.run();
      show(label, "ok");
    } catch (Throwable thrown) {
      show(label, thrown.getClass().getName());
    }
  }

  /** Evaluates until the expression is compiled, and prints each outcome that differs from the one before. */
  public static void hot(String label, Expression expression) {
    String previous = null;
    for (int i = 0; i < HOT; i++) {
      String current = outcome(expression);
      if (!current.equals(previous))
        show(label, current);
      previous = current;
    }
  }

  public static void hotExec(String label, Statement statement) {
    hot(label, returningOk(statement));
  }

  public static String outcome(Expression expression) {
    try {
      return text(expression.evaluate());
    } catch (Throwable thrown) {
      return "threw " + text(thrown);
    }
  }

  private static Expression returningOk(Statement statement) {
    return () -> {
      statement.run();
      return "ok";
    };
  }

  private static String text(Object value) {
    if (value instanceof Throwable thrown) {
      String cause = thrown.getCause() == null ? "" : " <- " + text(thrown.getCause());
      return withoutIdentities(thrown.toString()) + cause;
    }
    if (value == null || !value.getClass().isArray())
      return String.valueOf(value);
    String wrapped = Arrays.deepToString(new Object[] {value});
    return wrapped.substring(1, wrapped.length() - 1);
  }

  /** Drops the hexadecimal digits after "@" and "0x": identity hashes, and the suffixes of hidden classes. */
  public static String withoutIdentities(String text) {
    if (text.indexOf('@') < 0 && !text.contains("0x"))
      return text;
    return text.replaceAll("(@|0x)(0x)?[0-9a-f]+\\b", "$1");
  }
}
