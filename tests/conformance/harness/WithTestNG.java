package conformance;

import org.testng.*;

public class WithTestNG implements ITestListener, IConfigurationListener {
  private int passed, failed;

  public static void main(String[] args) throws Exception {
    WithTestNG tally = new WithTestNG();
    TestNG testng = new TestNG(false);
    testng.setVerbose(0);
    testng.setTestClasses(new Class<?>[] {Class.forName(args[0], false, ClassLoader.getSystemClassLoader())});
    testng.addListener((ITestNGListener) tally);
    testng.run();
    String summary = "TestNG: " + tally.passed + " passed, " + tally.failed + " failed";
    if (tally.failed > 0 || tally.passed == 0)
      throw new AssertionError(summary);
    System.out.println(summary);
  }

  @Override
  public synchronized void onTestSuccess(ITestResult result) {
    passed++;
  }
  @Override
  public void onConfigurationFailure(ITestResult result) {
    onTestFailure(result);
  }

  @Override
  public void onTestSkipped(ITestResult result) {
    Throwable cause = result.getThrowable();
    if (cause != null && !(cause instanceof SkipException))
      onTestFailure(result);
  }

  @Override
  public synchronized void onTestFailure(ITestResult result) {
    failed++;
    System.err.println("Failed: " + result.getName());
    if (result.getThrowable() != null)
      result.getThrowable().printStackTrace();
  }
}
