"""What takes too long for every run, on each release: installing with training, and many virtual threads."""

import shutil

from bench import downloads
from tests.harness import TESTS
from tests.scenarios import Sandbox
from tools import system

CONNECTIONS = "5000"


def test_a_copied_jre_is_trained_and_has_no_hotspot(box: Sandbox) -> None:
    for release in (17, 21, 25):
        modules = "--add-modules=java.base,java.logging"
        system.run_checked([downloads.hotspot(release) / "bin/jlink", modules, "--output=jre"], box.folder)
        outcome = box.run(box.subject.home / "bin/carafe", "install", "--copy", "--jdk", "jre", "copy")
        assert outcome.status == 0 and "warning" not in outcome.stderr, (release, outcome)
        shutil.rmtree(box.folder / "jre")
        home = (box.folder / "copy").rename(box.folder / "moved")
        assert all(path.resolve().is_relative_to(home) for path in home.rglob("*"))
        assert list(home.rglob("libjvm.so")) == [home / "lib/server/libjvm.so"]
        assert (home / "lib/server/carafe.pack").exists() and not (home / "bin/javac").exists()
        outcome = box.run(home / "bin/java", "-XX:+PrintJdkImage", "-version")
        assert "The JDK image is used\n" in outcome.stderr and "Carafe" in outcome.stderr, (release, outcome)
        shutil.rmtree(home)


PICTURE = """
class Picture {
  public static void main(String[] arguments) throws Exception {
    var picture = new java.awt.image.BufferedImage(8, 8, 1);
    System.out.println(javax.imageio.ImageIO.write(picture, "jpg", new java.io.ByteArrayOutputStream()));
  }
}
"""


def test_a_copied_jdk_brings_its_libraries(box: Sandbox) -> None:
    """conda-forge's JDK has them outside its own folder."""
    options: system.Command = ["--copy", "--no-training", "--jdk", downloads.hotspot(21), "a copy"]
    assert box.run(box.subject.home / "bin/carafe", "install", *options).status == 0
    box.write("Picture.java", PICTURE)
    assert box.run("a copy/bin/java", "Picture.java").stdout == "true\n"
    assert not list(box.folder.rglob("*.jmod")) and not list(box.folder.rglob("*.draft"))
    shutil.rmtree(box.folder / "a copy")


def test_many_connections_under_gc_stress(box: Sandbox) -> None:
    for release in (21, 25):
        jdk, home = downloads.hotspot(release), f"home-{release}"
        assert box.run(box.subject.home / "bin/carafe", "install", "--no-training", "--jdk", jdk, home).status == 0
        system.javac("-d", box.folder, TESTS / "java/virtual/Server.java", jdk=jdk)
        outcome = box.run(f"{home}/bin/java", "-XX:GCStressInterval=5003", "-XX:+VerifyHeap", "Server", CONNECTIONS)
        assert outcome.status == 0 and outcome.stdout == f"{CONNECTIONS} right\n", (release, outcome)
