"""One project, with JUnit 5, Mockito and Lombok, built by Maven with JaCoCo and by Gradle."""

import os
import shutil
import subprocess
from pathlib import Path

from bench import artifacts, downloads
from tests.harness import TESTS
from tests.scenarios import Sandbox
from tools import system

PROJECT = TESTS / "systems/projects/build"
LIBRARIES = (
    "org.projectlombok:lombok:1.18.48",
    "org.junit.jupiter:junit-jupiter:5.13.4",
    "org.junit.platform:junit-platform-launcher:1.13.4",
    "org.mockito:mockito-core:5.24.0",
)
# Gradle listens on every interface, so it gets a network with no other than loopback.
ISOLATED = ["unshare", "--map-root-user", "--net", "sh", "-c", '/sbin/ip link set lo up && exec "$@"', "-"]


def check_same_build(box: Sandbox, command: system.Command, report: str, products: list[str]) -> None:
    """`report` has what the test printed. Carafe builds twice, to use what its cache then holds."""

    def build(name: str, home: Path) -> tuple[str, dict[Path, bytes]]:
        project = shutil.copytree(PROJECT, box.folder / name)
        folders = {"JAVA_HOME": home, "XDG_CACHE_HOME": box.folder / "cache", "GRADLE_USER_HOME": project / "user"}
        environment = box.subject.environment | {key: str(value) for key, value in folders.items()}
        outcome = system.run(command, project, 600 * box.subject.timeout_factor, environment)
        assert outcome.status == 0, outcome
        files = {path.relative_to(project): path.read_bytes() for part in products for path in project.glob(part)}
        return (project / report).read_text(), files

    _, expected = build("hotspot", system.HOTSPOT)
    assert len(expected) >= len(products), expected.keys()
    for name in ("cold", "warm"):
        printed, actual = build(name, box.subject.home)
        assert "tested on OpenJDK Carafe" in printed and actual == expected, printed


def test_maven(box: Sandbox) -> None:
    def fetch(folder: Path) -> None:
        project = shutil.copytree(PROJECT, box.folder / "fetching")
        downloads.run_maven(downloads.maven(), "-f", project, f"-Dmaven.repo.local={folder}", "verify")

    repository = downloads.fetched("repository", (PROJECT / "pom.xml").read_text(), fetch)
    command: system.Command = [downloads.maven(), "--offline", "-B", f"-Dmaven.repo.local={repository}", "verify"]
    products = ["target/classes/shop/*", "target/site/jacoco/jacoco.csv"]
    check_same_build(box, command, "target/surefire-reports/TEST-shop.TillTest.xml", products)


def test_gradle(box: Sandbox) -> None:
    def fetch(folder: Path) -> None:
        micromamba = ["micromamba", "create", "--yes", "--quiet", "--no-deps", "--channel", "conda-forge"]
        subprocess.run([*micromamba, "--prefix", os.fspath(folder / "prefix"), "gradle=9"], check=True)

    gradle = downloads.fetched("gradle", "9", fetch) / "prefix/bin/gradle"
    libraries = artifacts.class_path(*LIBRARIES)
    command: system.Command = [
        *ISOLATED,
        gradle,
        "--offline",
        "--no-daemon",
        "--no-watch-fs",
        f"-Plibraries={libraries}",
        "build",
    ]
    check_same_build(box, command, "build/test-results/test/TEST-shop.TillTest.xml", ["build/classes/java/main/shop/*"])
