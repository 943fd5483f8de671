"""Compiling and packaging a test, once, on HotSpot."""

import queue
import re
import shutil
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from tests.conformance.description import PACKAGING, Test, expand, split_run
from tests.conformance.processes import execute
from tests.conformance.suite import BUILD, HEADERS, JARS, SOURCE, TESTS, digest, join_path
from tools.system import OLDEST_JDK, QUICK_START, CheckError, Command, locked

idle_compilers: "queue.SimpleQueue[subprocess.Popen[str]]" = queue.SimpleQueue()


def compile_request(log: Path, *words: str | Path) -> None:
    """Hands one javac or asmtools command to a warm HotSpot process, which ends when we do."""
    try:
        server = idle_compilers.get_nowait()
    except queue.Empty:
        server = subprocess.Popen(
            [
                OLDEST_JDK / "bin/java",
                *QUICK_START,
                "-Xms256m",
                "-Xmx1g",
                "-Xss8m",
                "-cp",
                join_path([BUILD / "harness", JARS / "asmtools.jar"]),
                "conformance.CompileServer",
            ],
            cwd=BUILD,
            env={"LANG": "C.UTF-8"},
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
    assert server.stdin and server.stdout
    print(log, *words, sep="\t", file=server.stdin, flush=True)
    answer = server.stdout.readline().strip()
    if answer:
        idle_compilers.put(server)
    if answer != "true":
        raise CheckError(f"preparation failed in {words[0]}")


class Preparation:
    """Fills a folder with classes/, lib/, native/ and scratch/ (the test's working directory)."""

    def __init__(self, test: Test, home: Path, log: Path) -> None:
        self.test, self.home, self.log = test, home, log
        self.properties = test.properties(home, OLDEST_JDK)

    def carry_out(self) -> None:
        for part in ("classes", "lib", "native", "scratch"):
            (self.home / part).mkdir(parents=True)
        for step in self.test.steps:
            words = expand(step.words, self.properties)
            if step.kind == "compile":
                files = [word for word in words if word.endswith((".java", ".jasm", ".jcod"))]
                self.compile(
                    [self.test.folder / file for file in files],
                    "classes",
                    [word for word in words if word not in files],
                )
            elif step.kind == "build":
                self.build(words)
            elif step.kind == "clean":
                for word in words:
                    for file in (self.home / "classes").glob(word.replace(".", "/") + ".class"):
                        file.unlink()
            elif step.kind == "shell":
                self.shell(words)
            else:
                run = split_run(step._replace(words=words))
                self.build([run.main])
                if not self.test.is_run(step):
                    self.command(
                        [
                            OLDEST_JDK / "bin/java",
                            *QUICK_START,
                            *self.test.module_flags(running=True),
                            *(f"-D{key}={value}" for key, value in self.properties.items()),
                            "-cp",
                            self.test.class_path(self.home),
                            run.main,
                            *run.args,
                        ]
                    )
        if any("native" in step.options for step in self.test.steps) or b"loadLibrary" in self.test.file.read_bytes():
            self.native()

    def command(self, command: Command, environment: Mapping[str, object] | None = None) -> None:
        if execute(command, self.home / "scratch", environment or {}, self.log, 300):
            raise CheckError(f"preparation failed in {Path(command[0]).name}")

    def build(self, names: Iterable[str]) -> None:
        wanted: dict[bool, list[Path]] = {True: [], False: []}
        for name in names:
            class_file = name.replace(".", "/") + ".class"
            if not any((folder / class_file).exists() for folder in self.test.class_folders(self.home)):
                in_library, files = self.test.sources_of(name)
                wanted[in_library] += files
        self.compile(wanted[True], "lib")
        self.compile(wanted[False], "classes")

    def compile(self, files: Sequence[Path], part: str, options: Sequence[str] = ()) -> None:
        test, out = self.test, self.home / part
        for kind in ("jasm", "jcod", "java"):
            chosen = [file for file in files if file.suffix == "." + kind]
            if chosen and kind != "java":
                compile_request(self.log, kind, "-d", out, *chosen)
            elif chosen:
                sources = [test.folder] * (part == "classes") + test.libraries
                compile_request(
                    self.log,
                    "javac",
                    "-d",
                    out,
                    "-proc:none",
                    "-nowarn",
                    "-sourcepath",
                    join_path(sources),
                    "-cp",
                    test.class_path(self.home),
                    *test.module_flags(running=False),
                    *options,
                    *chosen,
                )

    def shell(self, words: Sequence[str]) -> None:
        if not PACKAGING.fullmatch(words[0]):
            raise CheckError("shell tests are not supported")
        self.command(
            ["/bin/sh", self.test.folder / words[0], *words[1:]],
            {
                "TESTSRC": self.test.folder,
                "TESTCLASSES": self.home / "classes",
                "TESTJAVA": OLDEST_JDK,
                "TESTCLASSPATH": self.properties["test.class.path"],
                "COMPILEJAVA": OLDEST_JDK,
                "FS": "/",
                "PS": ":",
                "TESTTOOLVMOPTS": " ".join("-J" + flag for flag in QUICK_START),
            },
        )

    def native(self) -> None:
        includes = [
            OLDEST_JDK / "include",
            OLDEST_JDK / "include/linux",
            TESTS / "lib/jdk/test/lib/jvmti",
            TESTS / "lib/native",
            *(SOURCE / folder for folder in HEADERS),
        ]
        text, here = self.test.file.read_text("latin-1"), self.test.folder
        for file in sorted(file for folder in (here, *here.parents[:2]) for file in folder.glob("*.c*")):
            if re.fullmatch(r"(lib|exe).*\.c(pp)?", file.name) and (file.parent == here or file.stem[3:] in text):
                shared = file.name.startswith("lib")
                out = self.home / "native" / (file.stem + ".so" if shared else file.stem[3:])
                # No run path: libjvm.so and libjava.so must come from the VM under test.
                self.command(
                    [
                        "gcc" if file.suffix == ".c" else "g++",
                        "-O1",
                        "-w",
                        "-fPIC",
                        "-pthread",
                        "-DLINUX",
                        "-D_GNU_SOURCE",
                        *["-shared"] * shared,
                        *(f"-I{folder}" for folder in includes),
                        file,
                        "-o",
                        out,
                        f"-L{OLDEST_JDK}/lib",
                        f"-L{OLDEST_JDK}/lib/server",
                        "-Wl,--as-needed",
                        "-ljava",
                        "-ljvm",
                        "-ldl",
                        "-lm",
                    ]
                )


def prepared(test: Test, log: Path) -> Path:
    home = BUILD / "tests" / digest(test.name)[:20]
    with locked(home.with_suffix(".lock")):
        if not (home / "ready").exists():
            shutil.rmtree(home, ignore_errors=True)
            Preparation(test, home, log).carry_out()
            (home / "ready").touch()
    return home
