"""A dead loader takes its metadata, code and class indexes with it, even if other code has inlined its classes."""

import re

from tests.harness import TESTS
from tests.scenarios import Sandbox
from tools import system

PLUGINS = """
    import java.lang.invoke.MethodHandles;
    import java.lang.management.*;
    import java.lang.ref.WeakReference;
    import java.util.*;
    import support.Loader;

    public class Plugins {
      public interface Plugin { int value(); }
      public interface Other { default int first() { return -1; } default int second() { return -2; } }
      public static abstract class Base { public abstract int number(); }

      // Their dispatch tables differ, so a cache that confused two of them would call the wrong method.
      public static class One implements Plugin { public int value() { return 1; } }
      public static class Two implements Other, Plugin { public int value() { return 2; } }
      public static class Three extends Base implements Plugin {
        static final List<Object> OWN = new ArrayList<>(List.of(new Three()));
        public int number() { return 2 + OWN.size(); }
        public int value() { return number(); }
      }

      static final byte[] ONE = Loader.bytesOf("Plugins$One"), TWO = Loader.bytesOf("Plugins$Two");

      static Object load(String name, byte[] bytes) throws Exception {
        return new Loader(null, Plugins.class.getClassLoader()).define(name, bytes).getConstructor().newInstance();
      }

      static int host(Object plugin) { return ((Plugin) plugin).value() + ((Base) plugin).number(); }
      static int early(Plugin plugin) { return plugin.value(); }

      static WeakReference<?> heat() throws Exception {
        Object plugin = load("Plugins$Three", Loader.bytesOf("Plugins$Three"));
        for (int i = 0; i < 300_000; i++) if (host(plugin) != 6) throw new AssertionError();
        return new WeakReference<>(plugin.getClass().getClassLoader());
      }

      static void inline() throws Exception {
        for (int round = 0; round < 2; round++) {
          WeakReference<?> loader = heat();
          System.gc();
          System.out.println("collected " + (loader.get() == null));
        }
      }

      static void churn() throws Exception {
        early((Plugin) load("Plugins$One", ONE));
        for (int i = 0; i < 6000; i++) {
          Plugin plugin = (Plugin) load("Plugins$Two", TWO);
          if (i % 1000 == 999 || i > 1000 && i < 3000) {
            if (early(plugin) != 2) throw new AssertionError("call " + i);
          }
          if (i % 20 == 0) for (int call = 0; call < 300; call++) plugin.value();
          MethodHandles.lookup().defineHiddenClass(ONE, true);
        }
        System.gc();
        System.out.println("unloaded " + ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() / 1000);
      }

      static void hoard() throws Exception {
        List<Object> kept = new ArrayList<>();
        try {
          while (kept.size() < 100_000) kept.add(load("Plugins$One", ONE));
        } catch (OutOfMemoryError error) {
          kept.clear();
          System.out.println(error.getMessage() + ", then " + ((Plugin) load("Plugins$One", ONE)).value());
        }
      }

      public static void main(String[] args) throws Exception { Plugins.class.getDeclaredMethod(args[0]).invoke(null); }
    }
"""


def plugins(box: Sandbox, scenario: str, *flags: str) -> str:
    if not (box.folder / "Plugins.class").exists():
        box.compile(".", {"Plugins": PLUGINS}, "-XDstringConcat=inline", "-sourcepath", str(TESTS))
    return box.output("java", "-Xbatch", *flags, "Plugins", scenario)


def test_permanent_code_inlines_a_plugin_and_lets_it_go(box: Sandbox) -> None:
    flags = ["-XX:+PrintCompilation", "-XX:+PrintInlining", "-XX:CompileOnly=Plugins::host,Plugins$Three::*"]
    output = plugins(box, "inline", *flags)
    assert output.count("collected true") == 2, output
    for deployment in output.split("collected true")[:2]:
        inlining = re.findall(r" 4  Plugins::host \(\d+ bytes\)\n((?: +@ .*\n)+)", deployment)[-1]
        assert re.search(r"Three\.value\(\)I +yes", inlining), inlining
        assert re.search(r"Plugins::host .* a class was unloaded", deployment), deployment


def test_dead_classes_fit_in_a_small_metaspace(box: Sandbox) -> None:
    for mode in ("UseBytecodeInterpreter", "UseSerialGC", "UseParallelGC", "UseConcMarkSweepGC", "UseG1GC"):
        limits = ["-XX:MetaspaceSize=2m", "-XX:MaxMetaspaceSize=8m"]
        assert plugins(box, "churn", f"-XX:+{mode}", *limits) == "unloaded 12\n", mode


def test_metadata_alone_brings_collections_about(box: Sandbox) -> None:
    def unloaded_early(size: str) -> int:
        output = plugins(box, "churn", "-Xms256m", f"-XX:MetaspaceSize={size}", "-Xlog:class+unload,gc")
        return len(re.findall(r"unloading class.*\n(?!.*unloading class)", output)) - 1

    assert unloaded_early("1m") > unloaded_early("1g") + 2


def test_live_classes_run_out_of_metaspace(box: Sandbox) -> None:
    assert plugins(box, "hoard", "-XX:MaxMetaspaceSize=8m") == "Metaspace, then 1\n"


def test_redeployment_frees_compiled_code(box: Sandbox) -> None:
    system.javac("-d", box.folder, TESTS.parent / "bench/Redeploy.java")
    limits = ["-XX:MetaspaceSize=1m", "-XX:MaxMetaspaceSize=8m", "-XX:-UseCodeCacheFlushing"]
    output = box.output("java", "-Xbatch", "-XX:+PrintCompilation", *limits, "Redeploy", "2000")
    assert len(re.findall(r"Application::serve .* a class was unloaded", output)) > 1000, output[-2000:]


def test_the_permanent_generations_size_is_ignored_with_a_warning(box: Sandbox) -> None:
    outcome = box.tool("java", "-XX:MaxPermSize=1m", "-version")
    assert outcome.status == 0 and "Ignoring option MaxPermSize" in outcome.stdout + outcome.stderr, outcome
