"""The VM links the usual call sites itself, and linking them ahead for stored code does not show."""

from tests.scenarios import Sandbox

FACTORIES = (".InnerClassLambdaMetafactory ", ".ObjectMethods ")
WRITTEN = ("String$$Concatenation", "Pair$$hashCode")
SITES = """
import java.util.function.*;
public class Sites {
  record Pair(int left, String right) {}
  interface Noisy { Object STATE = say("initialised"); int get(); default void other() {} }
  static Object say(Object text) { System.out.println(text); return text; }
  static int step(int i) {
    if (i == 40_000) say("before");
    if (i > 40_000) return ((Noisy) () -> i).get();
    if (i > 30_000) return ((IntSupplier) () -> i).getAsInt() + ("a" + i + 'b').length() + new Pair(i, "").hashCode();
    return i;
  }
  public static void main(String[] args) {
    long sum = 0;
    for (int round = 0; round < 4; round++) {
      for (int i = 0; i < 50_000; i++) {
        sum += step(i);
        if (i == 100) say(((Runnable) () -> {}).getClass().getName());
      }
    }
    say(sum);
  }
}
"""


def test_no_bootstrap_method_runs(box: Sandbox) -> None:
    box.compile(".", {"Sites": SITES})
    linked = box.output("java", "-verbose:class", "-Xverify:all", "Sites")
    assert all(name in linked for name in WRITTEN) and not any(name in linked for name in FACTORIES)
    left = box.output("java", "-verbose:class", "-XX:-LinkCallSites", "Sites")
    assert all(name in left for name in FACTORIES) and not any(name in left for name in WRITTEN)


def test_the_factory_still_dumps_classes(box: Sandbox) -> None:
    box.compile(".", {"Sites": SITES})
    options = ["-Djdk.internal.lambda.dumpProxyClasses=.", "-Djdk.invoke.LambdaMetafactory.dumpProxyClassFiles"]
    box.output("java", *options, "Sites")
    assert list(box.folder.rglob("Sites$$Lambda*.class"))


def test_warm_runs_print_the_same(box: Sandbox) -> None:
    box.compile(".", {"Sites": SITES})
    cold = box.output("java", "-XX:-WarmCache", "Sites")
    assert cold.index("before") < cold.index("initialised")
    for _ in range(4):
        assert box.output("java", "-Xbatch", f"-XX:WarmCacheDir={box.folder / 'cache'}", "Sites") == cold
