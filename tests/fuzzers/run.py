"""Runs libFuzzer on what Carafe parses. Each corpus is kept under build/fuzzers/, and grows from run to run."""

import argparse
import re
import subprocess
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

from tools import system


def seed_classes(corpus: Path) -> None:
    with zipfile.ZipFile(system.HOTSPOT / "lib/jrt-fs.jar") as jar:
        for entry in jar.infolist():
            if entry.filename.endswith(".class") and entry.file_size < 8000:
                (corpus / Path(entry.filename).name).write_bytes(jar.read(entry))


def seed_options(corpus: Path) -> None:
    text = "".join(path.read_text() for path in sorted((system.ROOT / "docs").glob("*.md")))
    for number, option in enumerate(sorted(set(re.findall(r"`(-[^`\s/]+)`", text)))):
        (corpus / str(number)).write_text(option)


def seed_damage(corpus: Path) -> None:
    (corpus / "first").write_bytes(bytes(range(64)))


def seed_requests(corpus: Path) -> None:
    (corpus / "jcmd").write_bytes(b"1\0jcmd\0GC.heap_dump 'a file' -all=true -gz=1 note=\"some words\" more\0\0\0")


TARGETS: dict[str, Callable[[Path], None]] = {
    "class_file": seed_classes,
    "cache_file": seed_damage,
    "options": seed_options,
    "attach_request": seed_requests,
}


def survives(name: str, build: Path, seconds: int) -> bool:
    folder = system.ROOT / "build/fuzzers" / name
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    TARGETS[name](folder / "corpus")
    limits = [f"-max_total_time={seconds}", "-timeout=10", "-verbosity=0", "-print_funcs=0", "-print_final_stats=1"]
    print(f"== {name}, in {folder}", flush=True)
    return subprocess.run([build / f"fuzz_{name}", *limits, "corpus"], cwd=folder).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz-parsers", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=system.positive, default=60, help="for each (default: 60)")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    results = [survives(name, options.build, options.seconds) for name in sorted(system.select(TARGETS, options.names))]
    return system.report_totals(results.count(True), results.count(False))


if __name__ == "__main__":
    sys.exit(main())
