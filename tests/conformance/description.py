"""Reading a test's description, in the subset of jtreg's tag language that the listed tests use."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tests.conformance.suite import BUILD, JARS, SOURCE, TESTS, join_path
from tools.system import OLDEST_JDK

FRAMEWORK_JARS = {
    "testng": ["testng.jar", "jcommander.jar", "guice.jar", "slf4j-api.jar", "slf4j-simple.jar"],
    "junit": ["junit-platform-console-standalone.jar"],
}
# Steps that only package classes. They belong to preparation.
PACKAGING = re.compile(
    r"(.*\.)?(ClassFileInstaller|JavaAgentBuilder|RedefineClassHelper)"
    r"|(.*/)?(MakeJAR\d?|\w+SetUp)\.sh"
)
# The only -XX flags of a test's run line that reach the VM: those that programs can
# observe, and hints on what to compile, which a VM may ignore.
KEPT_XX = re.compile(
    r"-XX:([+-](ShowCodeDetailsInExceptionMessages|AllowRedefinitionToAddDeleteMethods)"
    r"|-OmitStackTraceInFastThrow|-BackgroundCompilation"
    r"|(MaxDirectMemorySize|MaxMetaspaceSize|CompileOnly)=.*"
    r"|CompileCommand=(quiet|(compileonly|exclude|dontinline|inline),.*))"
)
HOTSPOT_FLAG = re.compile(
    r"-XX:|-Xlog|-Xshare|-Xmn|-Xinternalversion|-Xverify:(all|remote)$|-verbose|-server$|-client$"
)
FLAGS_WITH_VALUE = {
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--add-modules",
    "--add-exports",
    "--add-opens",
    "--add-reads",
    "--patch-module",
    "--limit-modules",
    "--upgrade-module-path",
}

Tags = list[tuple[str, str]]


class MissingTestError(Exception):
    """This OpenJDK release has no test of that name."""


class Step(NamedTuple):
    kind: str  # build, clean, compile, shell, main, driver, testng or junit.
    options: list[str]
    words: list[str]


class Run(NamedTuple):
    kind: str
    flags: tuple[str, ...]
    main: str
    args: tuple[str, ...]


def descriptions(path: Path) -> dict[str, Tags]:
    """Maps each test id in a source file to its (tag, text) pairs. A file's only test has the id ''."""
    found: dict[str, Tags] = {}
    for comment in re.findall(r"/\*(.*?)\*/", path.read_text("latin-1"), re.S):
        text = re.sub(r"(?m)^\s*\*+", " ", comment)
        if re.search(r"(?m)^\s*@test(\s|$)", text):
            pieces = re.split(r"(?:^|(?<=\s))@([a-zA-Z]+)", text)
            tags = [(tag, " ".join(value.split())) for tag, value in zip(pieces[1::2], pieces[2::2], strict=True)]
            label = re.match(r"id=(\S+)", dict(tags)["test"])
            found[label[1] if label else f"id{len(found)}"] = tags
    return found if len(found) != 1 else {"": found.popitem()[1]}


def split_run(step: Step) -> Run:
    """Splits a run line into VM flags, class and arguments, leaving out HotSpot's own flags."""
    words, flags = list(step.words), []
    while len(words) > 1 and words[0].startswith("-"):
        flag = words.pop(0)
        if flag in FLAGS_WITH_VALUE:
            flags += [flag, words.pop(0)]
        elif KEPT_XX.fullmatch(flag) or not HOTSPOT_FLAG.match(flag):
            flags.append(flag)
    return Run(step.kind, tuple(flags), "".join(words[:1]), tuple(words[1:]))


class Test:
    def __init__(self, name: str) -> None:
        file, _, label = name.partition("#")
        self.name, self.file = name, TESTS / file
        tags = descriptions(self.file).get(label) if self.file.is_file() else None
        if tags is None:
            raise MissingTestError(name)
        self.tags = tags
        self.folder = self.file.parent
        self.root = TESTS / ("jdk" if name.startswith("jdk/") else "hotspot/jtreg")
        self.libraries = [self.find_library(word) for word in self.words("library")]
        self.steps = list(self.read_steps()) or [Step("main", [], [self.file.stem])]
        self.runs = list(dict.fromkeys(split_run(step) for step in self.steps if self.is_run(step)))
        kinds = {step.kind for step in self.steps}
        self.jars = [JARS / jar for kind, jars in FRAMEWORK_JARS.items() if kind in kinds for jar in jars]
        self.jars += [library for library in self.libraries if library.suffix == ".jar"]
        self.preview = any(tag == "enablePreview" and text != "false" for tag, text in self.tags)

    def words(self, wanted: str) -> list[str]:
        return [word for tag, text in self.tags if tag == wanted for word in text.split()]

    def find_library(self, word: str) -> Path:
        if not word.startswith("/"):
            return (self.folder / word).resolve()
        inside = self.root / word[1:]
        return inside if inside.exists() else SOURCE / word[1:]

    def main_class(self) -> str:
        package = re.findall(r"(?m)^package ([\w.]+);", self.file.read_text("latin-1"))[:1]
        return ".".join([*package, self.file.stem])

    def read_steps(self) -> Iterator[Step]:
        for tag, text in self.tags:
            if tag in ("build", "clean", "compile"):
                text = tag + (text if text.startswith("/") else " " + text)
            elif tag != "run":
                continue
            main_class = self.main_class() if "${test.main.class}" in text else ""
            head, *words = text.replace("${test.main.class}", main_class).split()
            kind, *options = head.split("/")
            yield Step(kind, options, shlex.split(" ".join(words)) if kind == "shell" else words)

    @staticmethod
    def is_run(step: Step) -> bool:
        return step.kind in ("main", "driver", "testng", "junit") and not PACKAGING.fullmatch(split_run(step).main)

    def module_flags(self, running: bool) -> list[str]:
        flags, modules = [], []
        for word in self.words("modules"):
            target, _, mode = word.partition(":")
            modules.append(target.partition("/")[0])
            if "/" in target and mode != "open":
                flags.append(f"--add-exports={target}=ALL-UNNAMED")
            if "/" in target and mode and running:
                flags.append(f"--add-opens={target}=ALL-UNNAMED")
        flags += [f"--add-modules={module}" for module in set(modules) if ".incubator." in module]
        if self.preview:
            flags += ["--enable-preview"] + ([] if running else ["-source", "17"])
        return flags

    def sources_of(self, name: str) -> tuple[bool, list[Path]]:
        """Finds a class, or the classes of 'package.*': returns (is it in a library, source files)."""
        path = name.replace(".", "/")
        places = [(False, self.folder, path)]
        if not name.endswith("*"):
            places.append((False, self.folder, path.rpartition("/")[2]))
        places += [(True, library, path) for library in self.libraries]
        for in_library, folder, stem in places:
            for suffix in (".java", ".jasm", ".jcod"):
                files = sorted(folder.glob(stem + suffix))
                if files:
                    return in_library, files
        return False, []

    def class_folders(self, home: Path) -> list[Path]:
        return [home / "classes", home / "lib"] + [BUILD / "common"] * (TESTS / "lib" in self.libraries)

    def class_path(self, home: Path) -> str:
        classes, *libraries = self.class_folders(home)
        return join_path([classes, self.folder, *libraries, *self.jars, BUILD / "harness"])

    def properties(self, home: Path, jdk: Path, vm_flags: Sequence[str] = (), factor: float = 1) -> dict[str, object]:
        return {
            "test.name": self.name,
            "test.file": self.file,
            "test.root": self.root,
            "test.src": self.folder,
            "test.src.path": join_path([self.folder, *self.libraries]),
            "test.classes": home / "classes",
            "test.class.path": join_path(self.class_folders(home)),
            "test.nativepath": home / "native",
            "test.jdk": jdk,
            "compile.jdk": OLDEST_JDK,
            "test.vm.opts": " ".join(vm_flags),
            "test.java.opts": "",
            "test.tool.vm.opts": " ".join("-J" + flag for flag in vm_flags),
            "test.compiler.opts": "",
            "test.timeout.factor": float(factor),
        }


def expand(words: Iterable[str], properties: Mapping[str, object]) -> list[str]:
    return [re.sub(r"\$\{([\w.]+)\}", lambda match: str(properties.get(match[1], match[0])), word) for word in words]
