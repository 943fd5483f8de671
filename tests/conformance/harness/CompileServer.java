package conformance;

import java.io.*;
import java.util.Arrays;

/** Reads tab-separated lines of LOG TOOL ARG... and answers each with "true" or "false". */
public class CompileServer {
  public static void main(String[] unused) throws Exception {
    PrintStream answers = System.out;
    System.setOut(System.err);
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = requests.readLine()) != null;) {
      String[] words = line.split("\t"), args = Arrays.copyOfRange(words, 2, words.length);
      boolean ok;
      try (PrintWriter log = new PrintWriter(new FileWriter(words[0], true))) {
        ok = switch (words[1]) {
          case "jasm" -> new org.openjdk.asmtools.jasm.Main(log, "jasm").compile(args);
          case "jcod" -> new org.openjdk.asmtools.jcoder.Main(log, "jcoder").compile(args);
          default -> com.sun.tools.javac.Main.compile(args, log) == 0;
        };
      }
      answers.println(ok);
    }
  }
}
