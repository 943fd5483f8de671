"""The VM goes by the JDK that it finds itself in."""

import shutil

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
