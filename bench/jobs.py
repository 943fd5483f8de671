"""The jobs: real programs, each timed as a whole process. This is how each is started, and what its result is."""

import hashlib
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench import downloads
from bench.launch import BENCH, OUTPUT, Benchmark, Launch, class_path, compiled, files_under, prepared
from tools import system

JOBS = BENCH / "jobs"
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
H2 = JARS / "h2.jar"
FELIX = JARS / "org.apache.felix.framework.jar"
# Debian's Felix predates modules, and reflects on these packages.
FELIX_OPTIONS = [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in ("net", "security")]
DROOLS = system.ROOT / "examples/drools"
JDK_MODULES = {"A": "java.xml.crypto", "B": "java.management"}


def jar_of(job: str, *libraries: Path) -> Path:
    return compiled(job, sorted((JOBS / job).glob("*.java")), *libraries)


def module_sources(module: str, release: int) -> system.Command:
    """A module uses the internals of java.base, so each JDK compiles its own version."""
    sources_zip = downloads.hotspot(release) / "lib/src.zip"

    def extract(folder: Path) -> None:
        with zipfile.ZipFile(sources_zip) as archive:
            names = sorted(name for name in archive.namelist() if name.startswith(f"{module}/"))
            sources = [name for name in names if name.endswith(".java") and not name.endswith("module-info.java")]
            archive.extractall(folder, sources)
        (folder / "files").write_text("".join(f'"{folder / name}"\n' for name in sources))

    folder = system.cached_folder(OUTPUT / f"{module}-{release}", [downloads.hotspot(release) / "release"], extract)
    return ["--patch-module", f"{module}={folder / module}", f"@{folder}/files"]


def javac_module(which: str) -> Launch:
    return ["javac", "-nowarn", "-d", "out", partial(module_sources, JDK_MODULES[which])]


def felix(which: str) -> Launch:
    classes = jar_of("felix", FELIX)
    activator = f"bundle/{which}.class"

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
                jar.writestr(activator, zipfile.Path(classes, activator).read_bytes())

    bundles = prepared(f"bundles-{which}", files_under(JOBS / "felix"), pack)
    return ["java", *FELIX_OPTIONS, "-cp", class_path(classes, FELIX), "Cycle", bundles / "1.jar", bundles / "2.jar"]


def tomcat_arguments(which: str) -> system.Command:
    return ["-cp", class_path(jar_of("tomcat", *TOMCAT), *TOMCAT), "Serve", JOBS / "tomcat" / which]


def h2(which: str) -> Launch:
    options: Launch = ["-url", "jdbc:h2:./database", "-script", JOBS / f"h2/{which}.sql", "-showResults"]
    return ["java", "-cp", H2, "org.h2.tools.RunScript", *options]


def jarjar(which: str) -> Launch:
    return ["java", "-jar", JARS / "jarjar.jar", "process", JOBS / f"jarjar/{which}.rules", JARS / "guava.jar", "out"]


def maven(which: str) -> Launch:
    pom = JOBS / "maven" / which / "pom.xml"
    repository = downloads.maven_repository(pom, "package")
    return [downloads.maven(), "-B", "-q", "--offline", f"-Dmaven.repo.local={repository}", "-f", pom, "package"]


def spring(which: str) -> Launch:
    libraries = downloads.libraries("spring")
    return ["java", "-cp", class_path(jar_of("spring", *libraries), *libraries), f"{which.lower()}.{which}"]


def kotlin(which: str) -> Launch:
    libraries = downloads.libraries("kotlin")
    standard = class_path(*(jar for jar in libraries if jar.name.startswith("kotlin-stdlib")))
    options: Launch = ["-no-stdlib", "-no-reflect", "-cp", standard, "-d", "out", JOBS / f"kotlin/{which}.kt"]
    return ["java", "-cp", class_path(*libraries), "org.jetbrains.kotlin.cli.jvm.K2JVMCompiler", *options]


def drools_libraries() -> list[Path]:
    return downloads.libraries(DROOLS.name, DROOLS.parent)


def drools(which: str) -> Launch:
    """Input A is the example's own."""
    libraries = drools_libraries()
    classes = compiled("drools", [DROOLS / "Shop.java"], *libraries)
    rules = DROOLS / "rules" if which == "A" else JOBS / "drools/B"
    return ["java", "-cp", class_path(classes, *libraries), "Shop", rules]


ALL_JOBS = {
    "hello": Benchmark(lambda which: ["java", "-cp", jar_of("hello"), which], "Hello, "),
    "streams": Benchmark(lambda which: ["java", "-cp", jar_of("streams"), which], "total "),
    "javac-file": Benchmark(lambda which: ["javac", "-d", "out", JOBS / f"streams/{which}.java"], ".class "),
    "javac-module": Benchmark(javac_module, "javax/"),
    "groovy": Benchmark(lambda which: ["groovy", JOBS / f"groovy/{which}.groovy"], "total "),
    "clojure": Benchmark(lambda which: ["java", "-jar", JARS / "clojure.jar", JOBS / f"clojure/{which}.clj"], "total "),
    "h2": Benchmark(h2, "--> total "),
    "tomcat": Benchmark(lambda which: ["java", *tomcat_arguments(which)], "<p>total "),
    "felix": Benchmark(felix, "ended at version 2"),
    "jarjar": Benchmark(jarjar, "/Lists.class "),
    "maven": Benchmark(maven, "total "),
    "spring": Benchmark(spring, '"total":'),
    "drools": Benchmark(drools, " saves "),
    "kotlin": Benchmark(kotlin, "Kt.class "),
}


def written_files(out: Path) -> Iterator[tuple[str, bytes]]:
    if out.is_file():
        with zipfile.ZipFile(out) as jar:
            yield from ((name, jar.read(name)) for name in jar.namelist())
    else:
        yield from ((str(path.relative_to(out)), path.read_bytes()) for path in files_under(out))


def job_result(stdout: str, folder: Path) -> str:
    """What a job printed, then the name and hash of each file that it wrote."""
    files = sorted(file for out in folder.glob("out*") for file in written_files(out))
    return stdout + "".join(f"{name} {hashlib.sha256(data).hexdigest()}\n" for name, data in files)
