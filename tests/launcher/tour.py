"""Runs the commands of docs/how-it-works.md as they are written, and compares their output with the page's."""

import re

from tests.scenarios import Sandbox
from tools.system import ROOT

PAGE = ROOT / "docs/how-it-works.md"


def matches(shown: str, printed: str) -> bool:
    """Line for line. An ellipsis stands for any text within a line, and the width of a gap does not count."""
    wanted = [".*".join(map(re.escape, " ".join(line.split()).split("…"))) for line in shown.splitlines()]
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    return len(wanted) == len(lines) and all(map(re.fullmatch, wanted, lines))


def test_each_stop_prints_what_the_page_shows(box: Sandbox) -> None:
    blocks = re.findall(r"^```(\w+)\n(.*?)^```$", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    (_, setup), *stops = blocks
    assert [kind for kind, _ in stops] == ["sh", "text"] * PAGE.read_text().count("\n## "), "each stop has both blocks"
    (box.folder / "examples").symlink_to(ROOT / "examples")
    script = setup + "".join(f"echo '== stop'\n{commands}" for _, commands in stops[::2])
    outcome = box.run(
        "bash", "-e", "-o", "pipefail", "-c", script, env={"PATH": f"{box.subject.home}/bin:/usr/bin:/bin"}
    )
    assert outcome.status == 0 and not outcome.stderr, outcome
    outputs = outcome.stdout.split("== stop\n")[1:]
    wrong = [
        f"{commands}The page shows:\n{shown}It printed:\n{printed}"
        for (_, commands), (_, shown), printed in zip(stops[::2], stops[1::2], outputs, strict=True)
        if not matches(shown, printed)
    ]
    assert not wrong, "\n".join(wrong)
