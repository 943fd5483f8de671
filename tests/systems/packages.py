"""The packages, installed on a minimal Debian that has no compiler and no LLVM. These need root."""

import contextlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench import downloads
from tests.scenarios import Sandbox
from tools import package, system

HOME = "/usr/lib/jvm/carafe-17-amd64"
JDK = "/usr/lib/jvm/java-17-openjdk-amd64"
AS_NOBODY = "setpriv --reuid=65534 --regid=65534 --clear-groups"
HELLO = """
    public class Hello {
      public static void main(String[] args) { System.out.println(System.getProperty("java.vm.name")); }
    }
"""


def inside(root: Path, script: str) -> str:
    """The mounts are private to the command."""
    chroot = f"chroot {system.quote([root])} env -i PATH=/usr/sbin:/usr/bin HOME=/root sh -ec {system.quote([script])}"
    mounts = f"mount -t proc proc {system.quote([root / 'proc'])} && mount --bind /dev {system.quote([root / 'dev'])}"
    outcome = system.run(["unshare", "--mount", "sh", "-c", f"{mounts} && {chroot}"], env={"PATH": os.environ["PATH"]})
    assert outcome.status == 0, f"$ {script}\n{outcome}"
    return outcome.stdout


def bootstrap(root: Path) -> None:
    """With the release's own JDK, which an update may follow."""
    subprocess.run(["debootstrap", "--variant=minbase", "bookworm", root], check=True, stdout=subprocess.DEVNULL)
    inside(root, "apt-get update -qq && apt-get install -qq --no-install-recommends openjdk-17-jdk-headless")


@contextlib.contextmanager
def debian(box: Sandbox) -> Iterator[Path]:
    assert os.geteuid() == 0, "installing a package needs root"
    root = box.folder / "root"
    system.run_checked(["cp", "-a", downloads.fetched("debian", "bookworm", bootstrap), root])
    for built in package.build(box.subject.home, box.folder):
        shutil.copy(built, root / "tmp")
    (root / "tmp/Hello.java").write_text(HELLO)
    try:
        inside(root, "! command -v cc clang ld && ! ls /usr/lib/*/libLLVM*")
        yield root
    finally:
        shutil.rmtree(root)


def check_compiles_and_runs(root: Path, home: str) -> None:
    script = f"cd $(mktemp -d); chmod 777 .; {AS_NOBODY} {home}/bin/javac -d . /tmp/Hello.java; {home}/bin/java Hello"
    assert "Carafe" in inside(root, f"({script}) 2>&1").splitlines()[0]


def test_deb_is_offered_and_survives_an_upgrade_of_the_jdk(box: Sandbox) -> None:
    with debian(box) as root:
        inside(root, "dpkg -i /tmp/carafe_*.deb")
        check_compiles_and_runs(root, HOME)
        assert "Carafe" not in inside(root, "java /tmp/Hello.java")
        inside(root, f"update-alternatives --set java {HOME}/bin/java")
        assert "Carafe" in inside(root, "java /tmp/Hello.java")

        # This machine's sources have the updates too.
        system.run_checked(["cp", "-r", *Path("/etc/apt").glob("sources.list*"), root / "etc/apt"])
        inside(root, "apt-get update -qq")
        inside(root, "touch /tmp/before")
        inside(root, "apt-get install -qq --reinstall openjdk-17-jdk-headless openjdk-17-jre-headless")
        # Before root runs Java, which would renew the home by itself.
        inside(root, f"cmp {JDK}/bin/java {HOME}/bin/java && test {HOME}/lib/server/carafe.pack -nt /tmp/before")
        assert "The JDK image is used\n" in inside(root, f"{AS_NOBODY} java -XX:+PrintJdkImage -version 2>&1")
        check_compiles_and_runs(root, HOME)

        inside(root, "dpkg --remove openjdk-17-jdk-headless")
        assert inside(root, "find /usr/bin /etc/alternatives -name javac") == ""
        assert "Carafe" in inside(root, "java -version 2>&1")

        inside(root, f"dpkg --purge carafe && ! test -e {HOME} && ! grep -r carafe /var/lib/dpkg/alternatives")
        assert "Carafe" not in inside(root, "java -version 2>&1")


def test_tarball_makes_a_home(box: Sandbox) -> None:
    with debian(box) as root:
        inside(root, f"cd /opt && tar -xf /tmp/carafe-*.tar.gz && carafe-*/bin/carafe install --jdk {JDK} /opt/home")
        inside(root, "test -x /opt/home/lib/server/carafe-llvm && test -s /opt/carafe-*/share/doc/*/licences/llvm-22")
        inside(root, "rm -r /opt/carafe-*")
        check_compiles_and_runs(root, "/opt/home")


def test_container_recipe(box: Sandbox) -> None:
    """Follows the recipe's steps in a chroot."""
    with debian(box) as root:
        (root / "context").mkdir()
        jar = "javac Hello.java && jar -cfe /context/app.jar Hello Hello.class && mv carafe_*.deb /context"
        inside(root, f"cd /tmp && {jar}")
        forms = {"COPY": "cp {}", "RUN": "{}", "ENV": "export {}"}
        steps = re.findall(r"(?m)^(COPY|RUN|ENV) (.*)", (package.PACKAGING / "Containerfile").read_text())
        script = "\n".join(["cd /context", *(forms[kind].format(text) for kind, text in steps)])
        last = "setpriv --reuid=65534 --regid=65534 --clear-groups java -jar /opt/app.jar"
        assert "Carafe" in inside(root, f"{script}\n{last}").splitlines()[-1]
