"""The examples that need nothing but a JDK. The others are in tests/systems/examples.py."""

import shutil

from tests.scenarios import Sandbox
from tools import system

EXAMPLES = system.ROOT / "examples"


def output_of(box: Sandbox, name: str) -> str:
    """Runs a copy of the example. A second run has the first one's warm cache."""
    shutil.copytree(EXAMPLES / name, box.folder / name, ignore=shutil.ignore_patterns("work"), dirs_exist_ok=True)
    home = box.subject.home
    environment = {"JAVA_HOME": str(home), "PATH": f"{home}/bin:/usr/bin:/bin", "XDG_CACHE_HOME": f"{box.folder}/cache"}
    outcome = box.run(box.folder / name / "run.sh", env=environment)
    assert outcome.status == 0, outcome
    return outcome.stdout


def documented_output(name: str) -> str:
    return (EXAMPLES / name / "output.txt").read_text()


def check(box: Sandbox, name: str) -> None:
    for run in ("cold", "warm"):
        output = output_of(box, name)
        assert output == documented_output(name), f"{run}:\n{output}"


def test_hot_deployment(box: Sandbox) -> None:
    check(box, "hot-deployment")


def test_watch_classes(box: Sandbox) -> None:
    check(box, "watch-classes")
