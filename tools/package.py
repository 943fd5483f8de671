"""Builds a Debian package and a tarball. Neither holds a JDK: `carafe install` makes a home over one."""

import argparse
import gzip
import re
import shutil
import sys
import tarfile
from pathlib import Path

from tools import system
from tools.system import ROOT

PACKAGING = ROOT / "packaging"
RELEASES = (17, 21, 25)
# What installing makes from a JDK.
MADE_BY_INSTALLING = ("*.image", "*.pack", "*.classlist", "jdk.identity", "libjsig.so")
# Their code is in Carafe's programs, so their licences go with it.
LINKED_PACKAGES = (
    "libcli11",
    "libdeflate",
    "libffi",
    "libfmt",
    "libminizip",
    "libstdc++-12",
    "libxxhash",
    "nettle",
    "robin-map",
    "zlib1g",
)
# These are in the page that `carafe record` writes.
PAGE_PACKAGES = ("libjs-chart.js", "node-d3-hierarchy")
LLVM_PACKAGES = ("llvm-22-dev", "libzstd-dev")


def version() -> str:
    return str(re.findall(r"project\(carafe VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0])


def programs_in(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("*")) if path.is_file() and path.read_bytes().startswith(b"\x7fELF")]


def oldest_glibc(folder: Path) -> str:
    symbols = system.run_checked(["objdump", "-T", *programs_in(folder)])
    return str(max(re.findall(r"GLIBC_(2[\d.]*)", symbols), key=lambda text: [int(part) for part in text.split(".")]))


def copy_vm(home: Path, into: Path) -> None:
    shutil.copytree(home / "lib/server", into / "lib/server", ignore=shutil.ignore_patterns(*MADE_BY_INSTALLING))
    (into / "bin").mkdir()
    shutil.copy(home / "bin/carafe", into / "bin")
    # The symbols stay, for crash reports and profilers.
    system.run_checked(["strip", "--strip-debug", *programs_in(into)])


def copy_manual(home: Path, share: Path) -> None:
    docs = share / "doc/carafe"
    shutil.copytree(ROOT / "docs", docs / "docs")
    for path in (ROOT / "README.md", PACKAGING / "Containerfile"):
        shutil.copy(path, docs)
    (docs / "licences").mkdir()
    optional = LLVM_PACKAGES if (home / "lib/server/carafe-llvm").exists() else ()
    for package in (*(f"{name}-dev" for name in LINKED_PACKAGES), *PAGE_PACKAGES, *optional):
        shutil.copy(f"/usr/share/doc/{package}/copyright", docs / "licences" / package.removesuffix("-dev"))
    (share / "man/man1").mkdir(parents=True)
    (share / "man/man1/carafe.1.gz").write_bytes(gzip.compress((PACKAGING / "carafe.1").read_bytes(), mtime=0))


def let_all_read(folder: Path) -> None:
    system.run_checked(["chmod", "-R", "u=rwX,go=rX", folder])


def build_deb(home: Path, stage: Path, output: Path) -> Path:
    copy_vm(home, stage / "usr/lib/carafe")
    copy_manual(home, stage / "usr/share")
    (stage / "usr/bin").mkdir()
    (stage / "usr/bin/carafe").symlink_to("../lib/carafe/bin/carafe")
    control = system.empty_folder(stage / "DEBIAN")
    runtimes = " | ".join(f"openjdk-{release}-jre-headless" for release in RELEASES)
    fields = {
        "Package": "carafe",
        "Version": version(),
        "Architecture": "amd64",
        "Maintainer": "The Carafe project",
        "Section": "java",
        "Priority": "optional",
        "Depends": f"libc6 (>= {oldest_glibc(stage)}), {runtimes}",
        "Description": "Java virtual machine that keeps Java warm\n It remembers compiled code between runs.",
    }
    (control / "control").write_text("".join(f"{name}: {value}\n" for name, value in fields.items()))
    jdks = [f"/usr/lib/jvm/java-{release}-openjdk-amd64" for release in RELEASES]
    (control / "triggers").write_text("".join(f"interest-noawait {jdk}\n" for jdk in jdks))
    for script in ("postinst", "prerm"):
        shutil.copy(PACKAGING / "renew-homes", control / script)
    let_all_read(stage)
    package = output / f"carafe_{version()}_amd64.deb"
    system.run_checked(["dpkg-deb", "--root-owner-group", "--build", stage, package])
    return package


def build_tarball(home: Path, stage: Path, output: Path) -> Path:
    def owned_by_root(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "root", "root"
        return member

    copy_vm(home, stage)
    copy_manual(home, stage / "share")
    let_all_read(stage)
    tarball = output / f"carafe-{version()}-linux-x64.tar.gz"
    with tarfile.open(tarball, "w:gz", compresslevel=6) as archive:
        archive.add(stage, f"carafe-{version()}", filter=owned_by_root)
    return tarball


def build(home: Path, output: Path) -> list[Path]:
    stage = output / "stage"
    packages = [make(home, system.empty_folder(stage), output) for make in (build_deb, build_tarball)]
    shutil.rmtree(stage)
    return packages


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev package", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    folder = parser.parse_args().build
    print(*build(folder / "home", folder / "packages"), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
