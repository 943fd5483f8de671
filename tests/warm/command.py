"""The `carafe` command."""

import os
import shutil
from pathlib import Path

from tests.scenarios import Sandbox
from tests.warm_cache import REUSED, WORK_CLASSES, Cache, WorkCache
from tools import system


def install(box: Sandbox, *arguments: str | Path) -> system.Outcome:
    return box.run(box.subject.home / "bin/carafe", "install", "--no-training", *arguments)


def check_runs_carafe(box: Sandbox, home: Path) -> None:
    outcome = box.run(home / "bin/java", "-XshowSettings:properties", "-version")
    assert "Carafe" in outcome.stderr and f"java.home = {home}\n" in outcome.stderr, outcome


def link_image(box: Sandbox) -> Path:
    quick = [f"-J{flag}" for flag in system.QUICK_START]
    system.run_checked([system.HOTSPOT / "bin/jlink", *quick, "--add-modules=java.base", "--output=jdk"], box.folder)
    return box.folder / "jdk"


def test_install_makes_and_renews_a_home(box: Sandbox) -> None:
    home = box.folder / "a b/ü"
    assert install(box, "--jdk", system.HOTSPOT, "a b/ü/").status == 0
    (home / "bin/java").write_text("from an older JDK")
    (home / "bin/dropped").write_text("from an older JDK")
    notes = box.write("a b/ü/notes.txt", "the user's")
    assert box.run(home / "bin/carafe", "install", "--no-training", home).status == 0
    check_runs_carafe(box, home)
    assert notes.exists() and not (home / "bin/dropped").exists() and (home / "lib/modules").is_symlink()


def test_install_copies_or_goes_over_a_linked_image(box: Sandbox) -> None:
    jdk = link_image(box)
    for _ in range(2):
        assert install(box, "--copy", "--jdk", jdk, "copy").status == 0
    assert "holds a JDK of its own" in install(box, jdk).stderr
    assert "holds a JDK of its own" in install(box, "--jdk", system.HOTSPOT, "copy").stderr
    assert install(box, "--jdk", jdk, jdk).status == 0
    check_runs_carafe(box, jdk)
    shutil.rmtree(jdk)
    check_runs_carafe(box, (box.folder / "copy").rename(box.folder / "moved"))
    shutil.rmtree(box.folder / "moved")


def test_a_home_follows_an_upgrade_of_its_jdk(box: Sandbox) -> None:
    jdk = link_image(box)
    assert install(box, "--jdk", jdk, "home").status == 0
    (jdk / "bin/keytool").write_text("from a newer JDK")
    os.utime(jdk / "lib/modules", (0, 0))
    for is_first in (True, False):
        outcome = box.run("home/bin/java", "-version")
        assert outcome.status == 0 and ("the home was renewed" in outcome.stderr) == is_first, outcome
    assert (box.folder / "home/bin/keytool").read_text() == "from a newer JDK"
    shutil.rmtree(jdk)


def test_install_names_what_is_wrong(box: Sandbox) -> None:
    box.write("full/file", "")
    box.write("old/lib/modules", "")
    box.write("old/release", 'JAVA_VERSION="11.0.2"\n')
    for arguments, message in {
        "--jdk full home": "full is not a JDK",
        "--jdk old home": "is a JDK 11.0.2",
        "full": "neither empty nor a home",
        "full/file": "is not a folder",
        "--copy": "DEST is required",
    }.items():
        outcome = install(box, *arguments.split())
        assert outcome.status != 0 and message in outcome.stderr, outcome
    assert sorted(path.name for path in box.folder.iterdir()) == ["full", "old"]


def test_list_explain_and_clear(box: Sandbox) -> None:
    cache = WorkCache(box)
    assert "0 programs" in cache.command("list").stdout and "No program" in cache.command("explain").stdout
    cache.check_recovers()
    cache.run("-cp", "classes", "Miss\033ing")
    assert cache.command("explain").stdout.startswith("Miss?ing, at ")
    cache.run("-cp", "classes", "Miss\033ing")
    listed = cache.command("list", "--dir", str(cache.path)).stdout
    assert "Work\n" in listed and "Miss?ing\n" in listed and "2 programs" in listed, listed
    assert f"{WORK_CLASSES}  reused\n" in cache.command("explain", "Wor").stdout
    assert "'Other'" in cache.command("explain", "Other").stderr
    notes = box.write("xdg/carafe/notes.txt", "the user's")
    assert cache.command("clear").status == 0
    assert list(cache.path.iterdir()) == [notes]


def test_exported_records_serve_every_program_of_a_home(box: Sandbox) -> None:
    cache = WorkCache(box)
    cache.work()
    assert install(box, "home").status == 0
    assert cache.command("export", "home/lib/server/carafe.pack").status == 0
    fresh = Cache(box, "fresh")
    assert box.run("home/bin/java", "-cp", "classes:a.jar", "Work", env=fresh.environment) == cache.expected
    assert fresh.count(REUSED) == WORK_CLASSES
