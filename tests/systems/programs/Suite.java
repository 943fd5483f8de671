import java.util.*;
import org.junit.platform.engine.*;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;

/** Runs the test classes named, and writes to results.txt a line for each failure and one for each class. */
public class Suite implements TestExecutionListener {
  private final List<String> lines = new ArrayList<>();
  private String running;
  private int passed;

  @Override
  public synchronized void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      lines.add("failed " + running + " " + test.getUniqueId().replaceAll("\\p{Cntrl}", " "));
      result.getThrowable().ifPresent(Throwable::printStackTrace);
    } else if (test.isTest()) {
      passed++;
    }
  }

  public static void main(String[] classes) throws Exception {
    Suite suite = new Suite();
    Launcher launcher = LauncherFactory.create();
    for (String name : classes) {
      suite.running = name;
      suite.passed = 0;
      launcher.execute(
          LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(name)).build(), suite);
      suite.lines.add("passed " + name + " " + suite.passed);
    }
    java.nio.file.Files.write(java.nio.file.Path.of("results.txt"), String.join("\n", suite.lines).getBytes("UTF-8"));
    System.exit(0);
  }
}
