"""The VM goes by the JDK that it finds itself in."""

import re
import shutil
from pathlib import Path

from tests.scenarios import Sandbox
from tools import system

HELLO = {"Hello": 'class Hello { public static void main(String[] a) { System.out.println("hello"); } }'}


def set_class_version(box: Sandbox, minor: int, release: int) -> None:
    path = box.folder / "Hello.class"
    data = path.read_bytes()
    path.write_bytes(data[:4] + minor.to_bytes(2, "big") + (44 + release).to_bytes(2, "big") + data[8:])


def test_class_files_go_up_to_the_release(box: Sandbox) -> None:
    box.compile(".", HELLO)
    set_class_version(box, 0, system.RELEASE + 1)
    box.like_hotspot("java", "Hello", status=1)
    set_class_version(box, 0xFFFF, system.RELEASE)
    box.like_hotspot("java", "Hello", status=1)
    assert box.like_hotspot("java", "--enable-preview", "Hello") == "hello\n"


def test_an_unsupported_release_is_named(box: Sandbox) -> None:
    home = box.folder / "home"
    shutil.copytree(box.subject.home, home, symlinks=True)
    (home / "release").unlink()
    (home / "release").write_text('IMPLEMENTOR="Any"\r\nJAVA_VERSION="22.0.2"\r\n')
    outcome = box.run(home / "bin/java", "-version")
    assert outcome.status == 1 and "is a JDK 22.0.2, and Carafe supports the releases 17, 21, 25" in outcome.stderr


def test_install_refuses_another_platform(box: Sandbox) -> None:
    library = (system.HOTSPOT / "lib/libjava.so").read_bytes()
    box.write("jdk/lib/modules", "")
    box.write("jdk/release", 'JAVA_VERSION="21.0.1"\n')
    for platform, contents in {
        "another system than Linux": None,
        "AArch64": library[:18] + (183).to_bytes(2, "little") + library[20:],
        "IBM Z": library[:5] + b"\2" + library[6:18] + (22).to_bytes(2, "big") + library[20:],
        "the processor with ELF number 4242": library[:18] + (4242).to_bytes(2, "little") + library[20:],
        "musl": library.replace(b"libc.so.6\0", b"libc.musl\0"),
    }.items():
        if contents:
            (box.folder / "jdk/lib/libjava.so").write_bytes(contents)
        outcome = box.run(box.subject.home / "bin/carafe", "install", "--jdk", "jdk", "home")
        message = f"jdk is a JDK for {platform}, and Carafe supports only Linux on x86-64 with glibc"
        assert outcome.status == 1 and message in outcome.stderr, outcome
    assert not (box.folder / "home").exists()


def test_jlink_makes_an_image_of_the_jdk(box: Sandbox) -> None:
    """Without jmods, as in Temurin 25, it checks the hash of each file that it copies."""
    box.output("jlink", "--add-modules=java.base", "--output=image")
    assert box.run("image/bin/java", "-version").status == 0


def test_every_entry_point_that_the_jdk_imports_is_there(box: Sandbox) -> None:
    def entry_points(option: str, *libraries: Path) -> set[str]:
        return set(re.findall(r" ((?:JVM|JNI|jio)_\w+)", system.run_checked(["nm", "-D", option, *libraries])))

    libraries = list((system.HOTSPOT / "lib").glob("*.so"))
    imported = entry_points("--undefined-only", *libraries)
    missing = imported - entry_points("--defined-only", box.subject.home / "lib/server/libjvm.so", *libraries)
    assert "JVM_DefineModule" in imported and not missing, missing
