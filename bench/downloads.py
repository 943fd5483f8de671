"""What the benchmarks fetch, once, into the user's cache folder: jars from Maven Central, and JDKs."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

from bench.launch import BENCH
from tools import system
from tools.system import CheckError

DOWNLOADS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "carafe-bench"
DEPENDENCY_PLUGIN = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1"
MAVEN_VERSION = "3.9.16"


def fetched(name: str, recipe: str, fetch: Callable[[Path], object]) -> Path:
    """The folder's name covers the recipe, so that checkouts share what they agree on."""
    folder = DOWNLOADS / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"
    return system.cached_folder(folder, [], fetch, system.OLDEST_JDK)


def run_maven(tool: str | Path, *arguments: str | Path) -> None:
    environment = [f"JAVA_HOME={system.OLDEST_JDK}", f"MAVEN_OPTS={system.quote(system.QUICK_START)}"]
    # Tests that run side by side fetch side by side.
    with tempfile.TemporaryDirectory() as folder:
        system.run_checked(["env", *environment, tool, "-B", "-q", *arguments], Path(folder))


def libraries(job: str, parent: Path = BENCH / "jobs") -> list[Path]:
    """The jars that the job's pom.xml depends on."""
    pom = parent / job / "pom.xml"

    def fetch(folder: Path) -> None:
        run_maven("mvn", "-f", pom, f"{DEPENDENCY_PLUGIN}:copy-dependencies", f"-DoutputDirectory={folder}")

    return sorted(fetched(job, pom.read_text(), fetch).glob("*.jar"))


def maven() -> Path:
    """Apache's own mvn."""
    artifact = f"org.apache.maven:apache-maven:{MAVEN_VERSION}:tar.gz:bin"

    def fetch(folder: Path) -> None:
        run_maven("mvn", f"{DEPENDENCY_PLUGIN}:unpack", f"-Dartifact={artifact}", f"-DoutputDirectory={folder}")

    return fetched("maven", artifact, fetch) / f"apache-maven-{MAVEN_VERSION}/bin/mvn"


def maven_repository(pom: Path, *goals: str) -> Path:
    """A local repository with all that a project, whose parent lies above it, needs to build offline."""

    def fetch(folder: Path) -> None:
        run_maven(maven(), "-f", pom, f"-Dmaven.repo.local={folder}", *goals)

    return fetched("repository", pom.read_text() + (pom.parent.parent / "pom.xml").read_text(), fetch)


def release_of(home: Path) -> int:
    fields = dict(line.partition("=")[::2] for line in (home / "release").read_text().splitlines())
    return int(fields["JAVA_VERSION"].strip('"').partition(".")[0])


@cache
def hotspot(release: int) -> Path:
    """An installed JDK of that release, or else conda-forge's."""
    if release == system.RELEASE:
        return system.HOTSPOT
    found = subprocess.run([system.ROOT / "dev", "jdk", str(release)], stdout=subprocess.PIPE, text=True)
    if found.returncode != 0:
        raise CheckError(f"There is no JDK {release} to compare with")
    return Path(found.stdout.removesuffix("\n"))
