"""`carafe cache optimize`, and the caches that it makes for shipping."""

import os
import re
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

from tests.scenarios import Sandbox
from tests.warm_cache import OPTIMIZED, REUSED, WORK_CLASSES, Cache, WorkCache
from tools import system

UNFINISHED = "Compiled methods: still being profiled"
# Tier 3 is reached at once, and never left.
NEVER_OPTIMIZING = ("-XX:Tier3Threshold=1000", "-XX:Tier4Threshold=2000000000")

# It runs a jar within its own, as a fat jar's launcher does.
LAUNCHER = """
    import java.net.URL;
    import java.nio.file.*;
    import java.security.*;
    public class Launcher extends ClassLoader {
      final Path outer = Path.of(System.getProperty("java.class.path")).toAbsolutePath();
      @Override protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (var fat = FileSystems.newFileSystem(outer); var inner = FileSystems.newFileSystem(fat.getPath("in.jar"))) {
          byte[] bytes = Files.readAllBytes(inner.getPath(name + ".class"));
          var source = new CodeSource(new URL("jar:" + outer.toFile().toURI() + "!/in.jar!/"), (CodeSigner[]) null);
          return defineClass(name, bytes, 0, bytes.length, new ProtectionDomain(source, null));
        } catch (java.io.IOException missing) { throw new ClassNotFoundException(name); }
      }
      public static void main(String[] args) throws Exception {
        ((Runnable) new Launcher().loadClass("Sums").getConstructor().newInstance()).run();
      }
    }
"""
SUMS = """
    import java.util.function.IntUnaryOperator;
    public class Sums implements Runnable {
      static final int FACTOR = Integer.getInteger("factor");
      static { System.err.println("initialised"); }
      static int sum(IntUnaryOperator step) {
        int total = 0;
        for (int i = 0; i < 50; i++) total += step.applyAsInt(i) * FACTOR;
        return total;
      }
      public void run() {
        long total = 0;
        for (int i = 0; i < 2000; i++) total += sum(x -> x ^ 5);
        System.out.println(total);
      }
    }
"""


def make_fat_jar(box: Sandbox, name: str, sums: str = SUMS) -> None:
    box.compile("classes", {"Launcher": LAUNCHER, "Sums": sums})
    with zipfile.ZipFile(box.folder / "in.jar", "w") as inner:
        inner.write(box.folder / "classes/Sums.class", "Sums.class")
    with zipfile.ZipFile(box.folder / name, "w") as fat:
        fat.write(box.folder / "classes/Launcher.class", "Launcher.class")
        fat.write(box.folder / "in.jar", "in.jar")


def run_sums(cache: Cache, jar: str, factor: int) -> str:
    """Gives the compilers' log."""
    arguments = [*NEVER_OPTIMIZING, f"-Dfactor={factor}", "-cp", jar, "Launcher"]
    log = cache.run("-XX:+PrintCompilation", *arguments).stdout
    assert str(2000 * factor * sum(x ^ 5 for x in range(50))) in log.splitlines(), log
    return log


def has_optimized_sum(log: str) -> bool:
    return any(" 4  Sums::sum " in line and line.endswith("stored") for line in log.splitlines())


def test_recorded_profiles_are_compiled_without_running_the_program(box: Sandbox) -> None:
    jar = "ü +a.jar"
    make_fat_jar(box, jar)
    cache = Cache(box)
    run_sums(cache, jar, 3)
    assert not has_optimized_sum(run_sums(cache, jar, 3))
    unfinished = cache.count(UNFINISHED)

    outcome = cache.command("optimize")
    assert outcome.status == 0 and f"0% Compiling Launcher: {unfinished} methods" in outcome.stderr, outcome
    assert "initialised" not in outcome.stderr
    assert "Optimised 0 " not in outcome.stdout and cache.count(UNFINISHED) == unfinished, outcome
    assert "Optimised 0 " in cache.command("optimize").stdout
    assert has_optimized_sum(run_sums(cache, jar, 7))


def test_a_terminal_gets_a_bar_that_is_redrawn_and_erased(box: Sandbox) -> None:
    cache = WorkCache(box)
    java, carafe = box.subject.home / "bin/java", box.subject.home / "bin/carafe"
    terminal, its_end = os.openpty()
    command: system.Command = [carafe, "cache", "optimize", "--runs", "2", "--", java, "-cp", "classes", "Work"]
    environment = system.child_environment(box.subject.environment | cache.environment)
    subprocess.run(command, cwd=box.folder, env=environment, stdout=subprocess.DEVNULL, stderr=its_end, check=True)
    shown = os.read(terminal, 1 << 16).decode()
    os.close(terminal)
    os.close(its_end)
    assert re.search(r"\x1b\[K\[#+ +\]  50% Compiling: run 2 of 2\r\nPicked up", shown), shown
    assert shown.endswith("0% Packing Work\r\x1b[K"), shown


def test_command_outside_a_home_uses_java_home(box: Sandbox) -> None:
    make_fat_jar(box, "a.jar")
    cache = Cache(box)
    cache.environment["JAVA_TOOL_OPTIONS"] = "-XX:-UseCompressedOops"
    run_sums(cache, "a.jar", 3)
    (box.folder / "bin").mkdir()
    command = [shutil.copy(box.subject.home / "bin/carafe", box.folder / "bin"), "cache", "optimize"]
    outcome = box.run(*command, env=cache.environment)
    assert outcome.status == 0 and "Set JAVA_HOME" in outcome.stderr and "Packed 1" in outcome.stdout, outcome
    box.run(*command, env=cache.environment | {"JAVA_HOME": str(box.subject.home)})
    assert has_optimized_sum(run_sums(cache, "a.jar", 3))


def test_program_whose_jar_has_changed_or_gone_is_left_unfinished(box: Sandbox) -> None:
    make_fat_jar(box, "a.jar")
    original = (box.folder / "a.jar").read_bytes()
    cache = Cache(box)
    run_sums(cache, "a.jar", 3)
    make_fat_jar(box, "a.jar", SUMS.replace("x ^ 5", "x ^ 6"))
    assert "The rest need the running program" in cache.command("optimize").stdout
    (box.folder / "a.jar").unlink()
    assert "Optimised 0 " in cache.command("optimize").stdout
    (box.folder / "a.jar").write_bytes(original)
    assert not has_optimized_sum(run_sums(cache, "a.jar", 3))


def work_as_nobody(cache: WorkCache, shipped: Path) -> str:
    """Gives the compilers' log. That user may not be able to read the checkout, so everything is copied."""
    with tempfile.TemporaryDirectory() as name:
        public = Path(name)
        public.chmod(0o755)
        for folder in (cache.box.subject.home, cache.box.folder / "classes", shipped):
            shutil.copytree(folder, public / folder.name, symlinks=True)
        java = public / cache.box.subject.home.name / "bin/java"
        options = ["-Xbatch", "-XX:+PrintCompilation", f"-XX:WarmCacheDir={public / shipped.name}"]
        user = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        return cache.box.run(*user, java, *options, "-cp", public / "classes", "Work").stdout


def test_optimized_cache_serves_others_read_only(box: Sandbox) -> None:
    cache = WorkCache(box)
    folder = "it's a cache"
    java = str(box.subject.home / "bin/java")
    assert "has no records" in cache.command("optimize", "--dir", folder).stderr
    assert "ended with status 1" in cache.command("optimize", "--dir", "other", "--", java, "Missing").stderr
    outcome = cache.command("optimize", "--dir", folder, "--runs", "2", "--", java, "-cp", "classes", "Work")
    assert outcome.status == 0 and " 50% Compiling: run 2 of 2" in outcome.stderr, outcome

    shipped = (box.folder / folder).rename(box.folder / "shipped")
    assert len(list(shipped.glob("*/*.pack"))) == 1
    assert all(path.stat().st_mode & 0o066 == 0o044 for path in [shipped, *shipped.rglob("*")])
    cache.work("-XX:WarmCacheShipped=shipped")
    assert cache.count(REUSED) == WORK_CLASSES and cache.count(OPTIMIZED) > 0
    # A JDK that was fetched into root's own folder is closed to others.
    if os.geteuid() == 0 and all(folder.stat().st_mode & 0o001 for folder in system.HOTSPOT.parents):
        log = work_as_nobody(cache, shipped)
        assert cache.expected.stdout in log and any(" 4  Work" in line and "stored" in line for line in log.split("\n"))
