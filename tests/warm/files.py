"""Whatever happens to the cache's files, a run is right, and at worst cold."""

import contextlib
import os
import random
import shutil
import signal
import tarfile
import time
from collections.abc import Callable

from tests.scenarios import TIMEOUT, Sandbox
from tests.warm_cache import REUSED, UNKNOWN, WORK_CLASSES, Cache, WorkCache
from tools.system import Outcome

NOBODY = 65534
# Defines so many classes that seem to come from a folder.
DEFINER = """
    import java.nio.charset.StandardCharsets;
    import java.nio.file.*;
    public class Definer extends ClassLoader {
      public static class Copy { String text = "0123456789"; }
      public static void main(String[] args) throws Exception {
        String template = Files.readString(Path.of("Definer$Copy.class"), StandardCharsets.ISO_8859_1);
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
          byte[] bytes = template.replace("0123456789", "" + (1_000_000_000 + i)).getBytes(StandardCharsets.ISO_8859_1);
          var domain = Definer.class.getProtectionDomain();
          new Definer().defineClass(null, bytes, 0, bytes.length, domain).getConstructor().newInstance();
        }
        System.out.println("defined");
      }
    }
"""


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.001)


def test_is_on_by_default_and_private(box: Sandbox) -> None:
    cache = WorkCache(box)
    assert not cache.path.exists(), "-XX:-WarmCache wrote something"
    cache.check_recovers()
    assert all(path.stat().st_mode & 0o077 == 0 for path in [cache.path, *cache.path.rglob("*")])
    cache.work(env={"XDG_CACHE_HOME": "relative", "HOME": str(box.folder)})
    cache.work("-XX:WarmCacheDir=a b/ü")
    for folder in (".cache/carafe", "a b/ü"):
        assert list((box.folder / folder).glob("*/*.pack")), folder


def test_no_home_folder(box: Sandbox) -> None:
    cache = WorkCache(box)
    for home in ("", str(box.folder / "missing"), str(box.write("file", ""))):
        cache.work(env={"XDG_CACHE_HOME": "", "HOME": home})
    cache.work("-XX:WarmCacheDir=file")
    assert sorted(path.name for path in box.folder.iterdir()) == ["classes", "file", "sources"]


def test_what_another_user_can_write_is_not_used(box: Sandbox) -> None:
    cache = WorkCache(box)
    cache.work()
    for pack in cache.packs():
        pack.chmod(0o620)
    cache.work()
    assert (cache.count(REUSED), cache.count("Files: not read: another user") > 0) == (0, True)
    if os.geteuid() == 0:
        for pack in cache.packs():
            os.chown(pack, NOBODY, NOBODY)
        cache.work()
        assert cache.count(REUSED) == 0

    cache.path.chmod(0o777)
    before = cache.files()
    cache.work()
    assert cache.files() == before
    assert "another user can write it" in cache.command("explain").stderr
    reader = Cache(box, "reader")
    cache.work(f"-XX:WarmCacheShipped={cache.path}", env=reader.environment)
    assert reader.count(REUSED) == 0


def test_truncated_and_damaged_files(box: Sandbox) -> None:
    cache = WorkCache(box)
    cache.check_recovers()
    intact = cache.files()
    chance = random.Random(1)

    def flip_bits(data: bytes) -> bytes:
        damaged = bytearray(data)
        for _ in range(1 + len(data) // 200):
            damaged[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        return bytes(damaged)

    damages: list[Callable[[bytes], bytes]] = [
        lambda _: b"",
        lambda data: data[:-1],
        lambda data: data[: len(data) // 2],
        lambda data: data[:64].ljust(len(data), b"\0"),
        lambda data: data[:64].ljust(len(data), b"\xff"),
        lambda data: chance.randbytes(len(data)),
        *[flip_bits] * 6,
    ]
    for damage in damages:
        for pack in cache.packs():
            pack.unlink()
        for path, data in intact.items():
            path.write_bytes(damage(data))
            path.chmod(0o600)
        cache.work()
    cache.check_recovers()


def test_full_disk(box: Sandbox) -> None:
    cache = WorkCache(box)
    java = box.subject.home / "bin/java"
    for limit in (0, 100):
        outcome = box.run("prlimit", f"--fsize={limit}", java, "-cp", "classes", "Work", env=cache.environment)
        assert outcome == cache.expected, outcome
        assert not cache.packs() and not list(cache.path.glob("*/*.draft"))
    cache.check_recovers()


def test_read_only_cache_is_read_and_not_written(box: Sandbox) -> None:
    cache = WorkCache(box)
    cache.work()
    before = cache.files()
    cache.path.chmod(0o500)
    try:
        cache.work("-XX:-Inline")
        reader = Cache(box, "reader")
        cache.work(f"-XX:WarmCacheShipped={cache.path}", env=reader.environment)
    finally:
        cache.path.chmod(0o700)
    assert cache.files() == before
    assert reader.count(REUSED) == WORK_CLASSES


def test_killed_during_a_save(box: Sandbox) -> None:
    cache = Cache(box)
    box.compile(".", {"Definer": DEFINER})
    for _ in range(3):
        earlier = set(cache.path.glob("*/*.draft"))
        with cache.start("java", "Definer", str(10**9)) as process:
            while set(cache.path.glob("*/*.draft")) <= earlier:
                assert process.poll() is None, process.communicate()
            process.kill()
    for draft in list(cache.path.glob("*/*.draft")):
        draft.rename(draft.with_name(f"0{draft.name[1:]}"))  # As if it were old.
    for pack in cache.packs():
        pack.unlink()
    for _ in range(2):
        assert cache.run("Definer", "100").stdout == "defined\n"
    assert cache.count(UNKNOWN) == 0 and cache.count(REUSED) > 0
    assert not list(cache.path.glob("*/*.draft"))


def test_saves_on_exit_and_sigterm_and_as_it_goes(box: Sandbox) -> None:
    cache = WorkCache(box)
    assert cache.run("-cp", "classes", "Work", "exit") == cache.expected
    cache.work()
    assert cache.count(REUSED) == WORK_CLASSES
    for ending in (signal.SIGTERM, signal.SIGKILL):
        shutil.rmtree(cache.path)
        with cache.paused_work() as process:
            if ending == signal.SIGKILL:
                wait_until(cache.packs)
            process.send_signal(ending)
            process.wait(TIMEOUT)
        cache.work()
        assert cache.count(REUSED) == WORK_CLASSES - 1, ending


def test_deleted_under_a_running_vm(box: Sandbox) -> None:
    cache = WorkCache(box)
    for _ in ("cold", "warm"):
        with cache.paused_work() as process:
            shutil.rmtree(cache.path.parent, ignore_errors=True)
            cache.finish(process)
        cache.check_recovers()


def test_overwritten_under_a_running_vm(box: Sandbox) -> None:
    cache = WorkCache(box)
    cache.check_recovers()
    with cache.paused_work() as process:
        for pack in cache.packs():
            pack.write_bytes(b"")
        cache.finish(process)
    assert cache.count(REUSED) == WORK_CLASSES
    cache.check_recovers()


def test_sixteen_vms_at_once(box: Sandbox) -> None:
    cache = WorkCache(box)
    for _ in range(2):
        with contextlib.ExitStack() as stack:
            for process in [stack.enter_context(cache.start("java", "-cp", "classes", "Work")) for _ in range(16)]:
                cache.finish(process)
    cache.check_recovers()
    assert len(cache.packs()) < 16 and not list(cache.path.glob("*/*.draft")), cache.packs()


def test_files_of_another_build_or_jdk(box: Sandbox) -> None:
    cache = WorkCache(box)
    cache.work()
    (own_folder,) = {pack.parent for pack in cache.packs()}
    home = box.folder / "home"
    assert box.run(box.subject.home / "bin/carafe", "install", "--no-training", home).status == 0

    def is_warm_there() -> bool:
        command = ["-XX:-PrintWarnings", "-cp", "classes", "Work"]
        assert box.run(home / "bin/java", *command, env=cache.environment) == cache.expected
        return cache.count(REUSED) > 0

    assert is_warm_there()
    library = home / "lib/server/libjvm.so"
    original = library.read_bytes()
    build_id = original.index(b"\3\0\0\0GNU\0") + 8
    library.write_bytes(original[:build_id] + bytes([original[build_id] ^ 1]) + original[build_id + 1 :])
    assert not is_warm_there()
    library.write_bytes(original)
    modules = (home / "lib/modules").resolve()
    (home / "lib/modules").unlink()
    shutil.copyfile(modules, home / "lib/modules")
    assert not is_warm_there()
    shutil.rmtree(home)

    for pack in cache.packs():
        if pack.parent == own_folder:
            pack.unlink()
        else:
            pack.rename(own_folder / f"0{pack.name[1:]}")
    cache.work()
    assert (cache.count(REUSED), cache.count("Files: not read: they are from another build") > 1) == (0, True)


def test_evicts_the_least_recently_used(box: Sandbox) -> None:
    cache = Cache(box)
    names = [f"Program{letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWX"]
    box.compile(".", {name: f"class {name} {{ public static void main(String[] a) {{}} }}" for name in names})
    limit = 200 * 1024
    for _ in range(2):
        cache.run(names[0])
    mine = box.write("xdg/carafe/0123456789ab/notes.txt", "not the cache's")
    for name in names[1:]:
        for program in (names[0], name, name):
            assert cache.run("-Xint", f"-XX:WarmCacheSize={limit}", program).status == 0
        assert sum(path.stat().st_blocks * 512 for path in cache.path.rglob("*")) <= limit
    listed = cache.command("list").stdout
    assert names[0] in listed and names[-1] in listed and names[1] not in listed, listed
    assert mine.exists()


def test_large_programs_stay_within_the_size(box: Sandbox) -> None:
    cache = Cache(box)
    box.compile(".", {"Definer": DEFINER})
    limit = 3 << 20
    copy = box.folder / "Definer$Copy.class"
    original = copy.read_bytes()
    for jar in ("a.jar", "b.jar", "c.jar"):
        copy.write_bytes(original.replace(b".java", jar.encode()))
        outcome = cache.run(f"-XX:WarmCacheSize={limit}", "-cp", f".:{jar}", "Definer", "30000")
        assert outcome == Outcome(0, "defined\n", ""), outcome
        assert limit // 3 < sum(len(data) for data in cache.files().values()) <= limit


def test_tarball_stays_warm_under_another_path(box: Sandbox) -> None:
    cache = WorkCache(box)
    assert cache.run("-cp", str(box.folder / "classes"), "Work") == cache.expected
    with tarfile.open(box.folder / "cache.tar", "w") as archive:
        archive.add(cache.path, "carafe")
    restored = Cache(box, "restored")
    restored.path.parent.mkdir()
    assert box.run("tar", "-xf", "cache.tar", "-C", restored.path.parent).status == 0
    checkout = (box.folder / "classes").rename(box.folder / "other checkout")
    assert restored.run("-cp", str(checkout), "Work") == cache.expected
    assert (restored.count(REUSED), restored.count(UNKNOWN)) == (WORK_CLASSES, 0)
