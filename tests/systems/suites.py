"""The published tests of other projects. Whatever fails on Carafe must fail on HotSpot too."""

import zipfile
from pathlib import Path

from bench import artifacts
from tests.scenarios import Sandbox
from tests.systems.libraries import PROGRAMS
from tools import system

JUNIT = ("org.junit.platform:junit-platform-launcher:1.13.4", "org.junit.jupiter:junit-jupiter:5.13.4")
MOCKS = (
    "org.easymock:easymock:5.6.0",
    "org.mockito:mockito-junit-jupiter:5.24.0",
    "org.junit-pioneer:junit-pioneer:2.3.0",
)
OPENS = [
    f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("lang", "lang.reflect", "util", "time", "time.chrono")
]
TIMEOUT = 3600


def results(box: Sandbox, home: Path, path: str, classes: list[str]) -> list[list[str]]:
    flags = box.subject.flags if home == box.subject.home else []
    command: system.Command = [home / "bin/java", *flags, "-ea", "-Xmx1g", *OPENS, "-cp", path, "Suite", *classes]
    outcome = system.run(command, box.folder, TIMEOUT, box.subject.environment)
    (box.folder / f"{home.name}.log").write_text(str(outcome))
    assert outcome.status == 0, str(outcome)[-4000:]
    return [line.split(" ", 2) for line in (box.folder / "results.txt").read_text().split("\n")]


def check_suite(box: Sandbox, tests: str, libraries: list[str], least: int, but: tuple[str, ...] = ()) -> None:
    jars = artifacts.jars(f"{tests}:tests", *JUNIT, *libraries)
    path = ":".join(map(str, ["classes", *jars]))
    system.javac("-proc:none", "-cp", path, "-d", "classes", PROGRAMS / "Suite.java", cwd=box.folder)
    [jar] = [jar for jar in jars if jar.name.endswith("-tests.jar")]
    names = [name.removesuffix(".class").replace("/", ".") for name in sorted(zipfile.ZipFile(jar).namelist())]
    classes = [name for name in names if name.endswith("Test") and "$" not in name and not name.endswith(but)]

    rows = results(box, box.subject.home, path, classes)
    failed = {(name, test) for kind, name, test in rows if kind == "failed"}
    if failed:
        expected = results(box, system.HOTSPOT, path, sorted({name for name, _ in failed}))
        failed -= {(name, test) for _, name, test in expected}
    assert not failed, "\n".join(test for _, test in sorted(failed))
    passed = sum(int(count) for kind, _, count in rows if kind == "passed")
    assert passed >= least, f"only {passed} tests passed"


def test_commons_lang(box: Sandbox) -> None:
    lang = "org.apache.commons:commons-lang3:3.22.0"
    check_suite(box, lang, [lang, "org.apache.commons:commons-text:1.14.0", *MOCKS], 10_000)


def test_commons_collections(box: Sandbox) -> None:
    collections = "org.apache.commons:commons-collections4:4.6.0"
    others = [
        "org.apache.commons:commons-lang3:3.22.0",
        "commons-io:commons-io:2.22.0",
        "commons-codec:commons-codec:1.22.1",
    ]
    check_suite(box, collections, [collections, *others, "com.google.guava:guava-testlib:33.8.0-jre", *MOCKS], 10_000)


def test_guava(box: Sandbox) -> None:
    """This is the last release whose tests were published."""
    libraries = [
        "com.google.guava:guava-testlib:23.0",
        "org.junit.vintage:junit-vintage-engine:5.13.4",
        "junit:junit:4.13.2",
        "com.google.truth:truth:0.31",
        "com.google.truth.extensions:truth-java8-extension:0.31",
        "org.easymock:easymock:3.0",
        "org.mockito:mockito-core:2.7.19",
        "com.google.jimfs:jimfs:1.1",
    ]
    check_suite(box, "com.google.guava:guava-tests:23.0", libraries, 100_000)
