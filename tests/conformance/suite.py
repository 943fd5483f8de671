"""Where OpenJDK 17's tests are kept, and fetching them and building the harness at first use."""

import hashlib
import os
import platform
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from tools import system
from tools.system import OLDEST_JDK

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "carafe-conformance"
SOURCE = CACHE / "source"
TESTS = SOURCE / "test"
JARS = CACHE / "jtreg/usr/share/jtreg/lib"
BUILD = CACHE / "build-1"  # Raise the number when a change here alters what gets built.

HEADERS = [
    "src/java.base/share/native/libjava",
    "src/java.base/unix/native/libjava",
    "src/hotspot/share/include",
    "src/hotspot/os/posix/include",
]
SOURCE_PARTS = [
    *HEADERS,
    "test/lib",
    "test/jdk/ProblemList.txt",
    "test/jdk/lib",
    "test/jdk/java",
    "test/jdk/jdk/internal",
    "test/jdk/sun/misc",
    "test/jdk/sun/reflect",
    "test/jdk/sun/invoke",
    "test/jdk/com/sun/jdi",
    "test/jdk/com/sun/management",
    "test/hotspot/jtreg/ProblemList.txt",
    "test/hotspot/jtreg/compiler",
    "test/hotspot/jtreg/gc",
    "test/hotspot/jtreg/runtime",
    "test/hotspot/jtreg/serviceability",
    "test/hotspot/jtreg/testlibrary",
    "make/data/unicodedata",
]
# Parts of the tests' common library that are compiled once for all tests.
COMMON_LIBRARY = [
    "Asserts",
    "Utils",
    "Platform",
    "RandomFactory",
    "JDKToolFinder",
    "JDKToolLauncher",
    "process/ProcessTools",
    "process/OutputAnalyzer",
    "compiler/CompilerUtils",
    "helpers/ClassFileInstaller",
]


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def join_path(paths: Iterable[Path]) -> str:
    return os.pathsep.join(map(str, paths))


def tool(*command: str | Path, cwd: Path | None = None) -> str:
    """In the user's own environment, which may name a proxy."""
    done = subprocess.run(command, cwd=cwd, text=True, capture_output=True)
    if done.returncode:
        sys.exit(f"{system.quote(command)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def fetch() -> None:
    """Downloads the tests and their frameworks, with apt state of our own: no root, no change to /etc."""
    note(f"Fetching the OpenJDK 17 tests into {CACHE}")
    codename = platform.freedesktop_os_release()["VERSION_CODENAME"]
    targets = tool("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)")
    entries = sorted({line for line in targets.splitlines() if re.fullmatch(rf"\S+ {codename}\S* main", line)})
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        work = Path(folder)
        for part in ("lists/partial", "archives/partial", "parts", "source"):
            (work / part).mkdir(parents=True)
        (work / "sources.list").write_text("".join(f"deb {entry}\ndeb-src {entry}\n" for entry in entries))
        apt = [
            "apt-get",
            f"-oDir::Etc::SourceList={work}/sources.list",
            f"-oDir::Etc::SourceParts={work}/parts",
            f"-oDir::State::Lists={work}/lists",
            f"-oDir::Cache={work}",
            "-oAcquire::Languages=none",
        ]
        tool(*apt, "update")
        tool(*apt, "download", "jtreg7", cwd=work)
        tool(*apt, "source", "--download-only", "--only-source", "openjdk-17", cwd=work)
        tool("dpkg-deb", "-x", next(work.glob("jtreg7_*.deb")), CACHE / "jtreg")
        archive = next(work.glob("openjdk-17_*.orig.tar.*z"))
        tool(
            "tar",
            "-xf",
            archive,
            "-C",
            work / "source",
            "--no-same-owner",
            "--strip-components=1",
            "--wildcards",
            "--no-wildcards-match-slash",
            *("*/" + part for part in SOURCE_PARTS),
        )
        (work / "source/version").write_text(re.findall(r"_([\d.]*\d)", archive.name)[0])
        (work / "source").rename(SOURCE)


def build_harness() -> None:
    note("Compiling the harness")
    shutil.rmtree(BUILD, ignore_errors=True)
    harness = ["-XDstringConcat=inline", "-cp", join_path(JARS.glob("*.jar")), *map(str, HERE.glob("harness/*.java"))]
    system.javac("-proc:none", "-d", BUILD / "harness", *harness, jdk=OLDEST_JDK)
    common = [TESTS / f"lib/jdk/test/lib/{name}.java" for name in COMMON_LIBRARY]
    system.javac("-proc:none", "-d", BUILD / "common", "-sourcepath", TESTS / "lib", *common, jdk=OLDEST_JDK)
    (BUILD / "ready").touch()


def set_up() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))
    with system.locked(CACHE / "lock"):
        if not SOURCE.exists():
            fetch()
        if not (BUILD / "ready").exists():
            build_harness()
    tests = (SOURCE / "version").read_text()
    library = re.findall(r'JAVA_VERSION="(.*)"', (OLDEST_JDK / "release").read_text())[0]
    if tests != library:
        note(
            f"Warning: the tests are from OpenJDK {tests} but {OLDEST_JDK} is {library}, so some may fail on any VM.\n"
            f"Upgrade the package openjdk-17-jdk-headless, or delete {CACHE} to fetch newer tests."
        )
