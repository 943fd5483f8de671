"""Runs the formatters, the linters and the layer check on the whole project or on the files named."""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import layers
from tools.system import CORES, ROOT, Command, report_totals

SOURCE_FOLDERS = ["src", "tests", "bench", "tools", "examples", "training"]
SCRIPTS = [ROOT / "dev", ROOT / ".ci/run", ROOT / "packaging/renew-homes"]
CLANG_FORMATTED = (".h", ".cpp", ".c", ".java")
PYTHON_TOOL: Command = [ROOT / "build/venv/bin/python", "-m"]


def all_files() -> list[Path]:
    return SCRIPTS + sorted(path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*") if path.is_file())


def having(files: list[Path], *suffixes: str) -> list[Path]:
    return [path for path in files if path.suffix in suffixes]


def vm_sources(files: list[Path]) -> list[Path]:
    return [path for path in having(files, ".h", ".cpp", ".def") if path.is_relative_to(ROOT / "src")]


def on(files: list[Path], *command: str | Path) -> list[Command]:
    return [[*command, *files]] if files else []


def format_commands(files: list[Path]) -> Iterator[Command]:
    yield from on(having(files, *CLANG_FORMATTED), "clang-format-22", "-i")
    yield from on(having(files, ".py"), *PYTHON_TOOL, "ruff", "check", "--quiet", "--select=I", "--fix")
    yield from on(having(files, ".py"), *PYTHON_TOOL, "ruff", "format", "--quiet")


def lint_commands(files: list[Path], build: Path, tidied: list[Path]) -> Iterator[Command]:
    yield from on(having(files, *CLANG_FORMATTED), "clang-format-22", "--dry-run", "--Werror", "--ferror-limit=1")
    for tool in (["ruff", "format", "--diff"], ["ruff", "check"], ["mypy"]):
        yield from on(having(files, ".py"), *PYTHON_TOOL, *tool)
    yield from on([path for path in files if path in SCRIPTS or path.suffix == ".sh"], "shellcheck")
    for path in tidied:
        yield ["clang-tidy-22", "--quiet", "-p", build, "--extra-arg=-Wno-pragma-once-outside-header", path]


def succeeds(command: Command) -> bool:
    result = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def layers_hold(files: list[Path]) -> bool:
    known = layers.read_layers((ROOT / "CMakeLists.txt").read_text())
    problems = [
        problem
        for path in vm_sources(files)
        for problem in layers.violations(known, path.relative_to(ROOT / "src"), path.read_text())
    ]
    for problem in problems:
        print(problem)
    return not problems


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev lint", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--format", action="store_true", help="format the files in place instead")
    parser.add_argument("--build", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    for path in options.files:
        if not path.is_file():
            parser.error(f"no such file: {path}")
    files = [path.resolve() for path in options.files] or all_files()
    if options.format:
        return 0 if all(map(succeeds, format_commands(files))) else 1

    # In a whole run, headers are checked as part of the sources that include them.
    tidied = having(vm_sources(files), ".cpp", ".h") if options.files else having(vm_sources(files), ".cpp")
    with ThreadPoolExecutor(CORES) as pool:
        results = [layers_hold(files), *pool.map(succeeds, lint_commands(files, options.build, tidied))]
    return report_totals(results.count(True), results.count(False))


if __name__ == "__main__":
    sys.exit(main())
