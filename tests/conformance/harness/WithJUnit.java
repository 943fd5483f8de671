package conformance;

import java.io.PrintWriter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.*;
import org.junit.platform.launcher.listeners.*;

public class WithJUnit {
  public static void main(String[] args) throws Exception {
    SummaryGeneratingListener listener = new SummaryGeneratingListener();
    LauncherFactory.create().execute(
        LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectClass(args[0])).build(), listener);
    TestExecutionSummary result = listener.getSummary();
    result.printFailuresTo(new PrintWriter(System.err, true), 40);
    long passed = result.getTestsSucceededCount(), failed = result.getTotalFailureCount();
    String summary = "JUnit: " + passed + " passed, " + failed + " failed";
    if (failed > 0 || passed == 0)
      throw new AssertionError(summary);
    System.out.println(summary);
  }
}
