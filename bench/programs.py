"""More real programs, of other kinds and languages than the jobs, each on a small and a large input."""

import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import artifacts
from bench.jobs import JOBS
from bench.launch import BENCH, Benchmark, Launch, class_path, compiled, prepared

INPUTS = BENCH / "inputs"
# What the tools for Java code work on.
LIBRARIES = {"A": "org.apache.commons:commons-lang3:3.17.0", "B": "org.apache.commons:commons-collections4:4.6.0"}
BROWSER_SCRIPTS = {
    "A": Path("/usr/share/nodejs/d3-hierarchy/dist/d3-hierarchy.js"),
    "B": Path("/usr/share/javascript/chart.js/chart.js"),
}

# Takes the name of the input, and whether it is the large one.
Program = Callable[[str, bool], Launch]


def java(main: str, *coordinates: str) -> Launch:
    return ["java", "-cp", artifacts.class_path(*coordinates), main]


def script(main: str, coordinate: str, file: str, large_rounds: int, *separator: str) -> Program:
    """The script holds both inputs, and repeats the one that it is given."""
    return lambda which, is_large: [
        *java(main, coordinate),
        INPUTS / file,
        *separator,
        which,
        str(large_rounds if is_large else 1),
    ]


def driver(name: str, large_size: int, *coordinates: str) -> Program:
    """A library, called by the class of that name."""

    def launch(which: str, is_large: bool) -> Launch:
        jars = artifacts.jars(*coordinates)
        path = class_path(compiled(name, [INPUTS / f"{name}.java"], *jars), *jars)
        return ["java", "-cp", path, name, which, str(large_size if is_large else 1)]

    return launch


def java_sources(which: str, is_large: bool) -> Path:
    if not is_large:
        return JOBS / f"streams/{which}.java"
    [jar] = artifacts.jars(f"{LIBRARIES[which]}:sources")
    return prepared(f"sources-{which}", [jar], zipfile.ZipFile(jar).extractall) / "org"


def abcl(which: str, is_large: bool) -> Launch:
    call = f"(progn (main :{which} {12 if is_large else 1}) (quit))"
    options: Launch = ["--noinform", "--noinit", "--load", INPUTS / "script.lisp", "--eval", call]
    return [*java("org.armedbear.lisp.Main", "org.abcl:abcl:1.9.2"), *options]


def scalac(which: str, is_large: bool) -> Launch:
    text = (INPUTS / f"{which}.scala").read_text()

    def copy(folder: Path) -> None:
        for number in range(8 if is_large else 1):
            (folder / f"{number}.scala").write_text(f"package copy{number}\n{text}")

    folder = prepared(f"scala-{which}-{is_large}", [INPUTS / f"{which}.scala"], copy)
    compiler = java("scala.tools.nsc.Main", "org.scala-lang:scala-compiler:2.13.16")
    return [*compiler, "-usejavacp", "-d", "out.jar", *sorted(folder.glob("*.scala"))]


def ecj(which: str, is_large: bool) -> Launch:
    compiler = java("org.eclipse.jdt.internal.compiler.batch.Main", "org.eclipse.jdt:ecj:3.42.0")
    return [
        *compiler,
        "--release",
        "17",
        "-nowarn",
        "-proc:none",
        "-encoding",
        "UTF-8",
        "-d",
        "out",
        java_sources(which, is_large),
    ]


def checkstyle(which: str, is_large: bool) -> Launch:
    sources = java_sources(which, is_large)
    if is_large:
        sources /= {"A": "apache/commons/lang3/time", "B": "apache/commons/collections4/map"}[which]
    checker = java("com.puppycrawl.tools.checkstyle.Main", "com.puppycrawl.tools:checkstyle:12.3.1")
    return [*checker, "-c", "/google_checks.xml", sources]


def cfr(which: str, is_large: bool) -> Launch:
    [jar] = artifacts.jars(LIBRARIES[which])
    chosen = r".*\.(time|map|list)\..*" if is_large else r".*\.(Range|ListUtils)"
    return [*java("org.benf.cfr.reader.Main", "org.benf:cfr:0.152"), jar, "--jarfilter", chosen, "--silent", "true"]


def closure(which: str, is_large: bool) -> Launch:
    compiler = java(
        "com.google.javascript.jscomp.CommandLineRunner", "com.google.javascript:closure-compiler:v20240317"
    )
    source = BROWSER_SCRIPTS[which] if is_large else INPUTS / "script.js"
    # One script must stand for both small inputs, so the work on it differs.
    level = "WHITESPACE_ONLY" if (which, is_large) == ("A", False) else "SIMPLE"
    return [*compiler, "--warning_level=QUIET", f"--compilation_level={level}", source]


def saxon(which: str, is_large: bool) -> Launch:
    options = [f"-xsl:{INPUTS}/report.xsl", f"-it:{which}", f"?size={60_000 if is_large else 200}"]
    launcher, *program = java("net.sf.saxon.Transform", "net.sf.saxon:Saxon-HE:12.10")
    # JDK 25 has lower limits than 17.
    unlimited = [
        f"-Djdk.xml.{limit}=0"
        for limit in ("maxGeneralEntitySizeLimit", "totalEntitySizeLimit", "entityReplacementLimit")
    ]
    return [launcher, *unlimited, *program, *options]


PROGRAMS: dict[str, tuple[Program, str]] = {
    "jruby": (script("org.jruby.Main", "org.jruby:jruby-complete:9.4.14.0", "script.rb", 40), "total "),
    "jython": (script("org.python.util.jython", "org.python:jython-standalone:2.7.4", "script.jy", 15), "total "),
    "rhino": (
        script("org.mozilla.javascript.tools.shell.Main", "org.mozilla:rhino:1.7.15", "script.js", 30),
        "total ",
    ),
    "nashorn": (
        script("org.openjdk.nashorn.tools.Shell", "org.openjdk.nashorn:nashorn-core:15.7", "script.js", 30, "--"),
        "total ",
    ),
    "luaj": (script("lua", "org.luaj:luaj-jse:3.0.1", "script.lua", 15), "total "),
    "abcl": (abcl, "total "),
    "scalac": (scalac, ".class "),
    "ecj": (ecj, ".class "),
    "checkstyle": (checkstyle, "Audit done."),
    "cfr": (cfr, "public "),
    "closure": (closure, "function"),
    "saxon": (saxon, "<total>"),
    "lucene": (driver("Search", 25, "org.apache.lucene:lucene-core:9.12.3"), "total "),
    "sat4j": (driver("Solve", 12, "org.ow2.sat4j:org.ow2.sat4j.core:2.3.6"), "total "),
    "derby": (driver("Ledger", 40, "org.apache.derby:derby:10.16.1.1"), "total "),
}


def benchmarks() -> dict[str, Benchmark]:
    def launch(program: Program, is_large: bool, which: str) -> Launch:
        return program(which, is_large)

    return {
        f"{name}-{size}": Benchmark(partial(launch, program, size == "large"), evidence)
        for name, (program, evidence) in PROGRAMS.items()
        for size in ("small", "large")
    }
