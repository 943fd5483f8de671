"""The jobs and the kernels: how each is prepared and started, and what its result is.

HotSpot prepares everything once, under build/bench/. A job has two inputs: A to warm up on and B to measure.
"""

import hashlib
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tools import system

JOBS = system.ROOT / "bench/jobs"
KERNELS = system.ROOT / "bench/kernels"
OUTPUT = system.ROOT / "build/bench"
JARS = Path("/usr/share/java")
TOMCAT = [
    JARS / f"{name}.jar"
    for name in (
        "tomcat10-embed-core",
        "tomcat10-embed-el",
        "tomcat10-embed-jasper",
        "jakarta-annotation-api",
        "eclipse-jdt-core",
    )
]
FELIX = JARS / "org.apache.felix.framework.jar"
JDK_MODULES = {"A": "java.xml.crypto", "B": "java.management"}

# A tool (java, javac or groovy), followed by its arguments. It runs in an empty folder, and may write `out` there.
Launch = list[str | Path]


@dataclass(frozen=True)
class Job:
    launch: Callable[[str], Launch]
    # Text that the result of a complete run contains, so that two VMs cannot agree on a failure.
    evidence: str


def class_path(*entries: Path) -> str:
    return ":".join(map(str, entries))


def prepared(name: str, sources: Path, make: Callable[[Path], object]) -> Path:
    inputs = [Path(__file__), *(path for path in sources.rglob("*") if path.is_file())]
    return system.cached_folder(OUTPUT / name, inputs, make)


def compiled(job: str, *libraries: Path) -> Path:
    sources = list((JOBS / job).glob("*.java"))
    return prepared(job, JOBS / job, lambda out: system.javac("-cp", class_path(out, *libraries), "-d", out, *sources))


def javac_module(which: str) -> Launch:
    module = JDK_MODULES[which]

    def extract(folder: Path) -> None:
        with zipfile.ZipFile(system.HOTSPOT / "lib/src.zip") as archive:
            names = sorted(name for name in archive.namelist() if name.startswith(f"{module}/"))
            sources = [name for name in names if name.endswith(".java") and not name.endswith("module-info.java")]
            archive.extractall(folder, sources)
        (folder / "files").write_text("".join(f'"{folder / name}"\n' for name in sources))

    folder = system.cached_folder(OUTPUT / module, [Path(__file__)], extract)
    return ["javac", "-nowarn", "--patch-module", f"{module}={folder / module}", "-d", "out", f"@{folder}/files"]


def felix(which: str) -> Launch:
    classes = compiled("felix", FELIX)

    def pack(folder: Path) -> None:
        for version in (1, 2):
            manifest = {
                "Bundle-ManifestVersion": 2,
                "Bundle-SymbolicName": f"bundle.{which}",
                "Bundle-Version": version,
                "Bundle-Activator": f"bundle.{which}",
                "Import-Package": "org.osgi.framework,org.osgi.util.tracker",
            }
            with zipfile.ZipFile(folder / f"{version}.jar", "w") as jar:
                jar.writestr("META-INF/MANIFEST.MF", "".join(f"{key}: {value}\n" for key, value in manifest.items()))
                jar.write(classes / f"bundle/{which}.class", f"bundle/{which}.class")

    bundles = prepared(f"bundles-{which}", JOBS / "felix", pack)
    # Debian's Felix predates modules, and reflects on these packages.
    opens = [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in ("net", "security")]
    return ["java", *opens, "-cp", class_path(classes, FELIX), "Cycle", bundles / "1.jar", bundles / "2.jar"]


def tomcat(which: str) -> Launch:
    return ["java", "-cp", class_path(compiled("tomcat", *TOMCAT), *TOMCAT), "Serve", JOBS / "tomcat" / which]


def h2(which: str) -> Launch:
    options: Launch = ["-url", "jdbc:h2:./database", "-script", JOBS / f"h2/{which}.sql", "-showResults"]
    return ["java", "-cp", JARS / "h2.jar", "org.h2.tools.RunScript", *options]


def jarjar(which: str) -> Launch:
    return ["java", "-jar", JARS / "jarjar.jar", "process", JOBS / f"jarjar/{which}.rules", JARS / "guava.jar", "out"]


ALL_JOBS = {
    "hello": Job(lambda which: ["java", "-cp", compiled("hello"), which], "Hello, "),
    "streams": Job(lambda which: ["java", "-cp", compiled("streams"), which], "total "),
    "javac-file": Job(lambda which: ["javac", "-d", "out", JOBS / f"streams/{which}.java"], ".class "),
    "javac-module": Job(javac_module, "javax/"),
    "groovy": Job(lambda which: ["groovy", JOBS / f"groovy/{which}.groovy"], "total "),
    "clojure": Job(lambda which: ["java", "-jar", JARS / "clojure.jar", JOBS / f"clojure/{which}.clj"], "total "),
    "h2": Job(h2, "--> total "),
    "tomcat": Job(tomcat, "<p>total "),
    "felix": Job(felix, "ended at version 2"),
    "jarjar": Job(jarjar, "/Lists.class "),
}


def written_files(out: Path) -> Iterator[tuple[str, bytes]]:
    if out.is_file():
        with zipfile.ZipFile(out) as jar:
            yield from ((name, jar.read(name)) for name in jar.namelist())
    else:
        yield from ((str(path.relative_to(out)), path.read_bytes()) for path in out.rglob("*") if path.is_file())


def job_result(stdout: str, folder: Path) -> str:
    """What a job printed, then the name and hash of each file that it wrote."""
    files = sorted(written_files(folder / "out"))
    return stdout + "".join(f"{name} {hashlib.sha256(data).hexdigest()}\n" for name, data in files)


@cache
def kernel_classes() -> Path:
    def build(out: Path) -> None:
        system.javac("-Xlint:all", "-Werror", "-d", out, *KERNELS.glob("*.java"))
        system.compile_c("-O2", "-shared", "-o", out / "libkernels.so", KERNELS / "natives.c")

    return prepared("kernels", KERNELS, build)


def kernel_launch(*arguments: str) -> Launch:
    return ["java", f"-Djava.library.path={kernel_classes()}", "-cp", kernel_classes(), "kernels.Main", *arguments]


def kernel_names() -> list[str]:
    return system.run_checked([system.HOTSPOT / "bin/java", *kernel_launch()[1:]]).split()
