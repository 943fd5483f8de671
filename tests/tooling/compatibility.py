"""docs/compatibility.md names a test for each behaviour, and none that is gone."""

import re

from tests import differential, scenarios
from tools import system


def test_its_tests_exist(box: scenarios.Sandbox) -> None:
    known = {case.name for cases in (differential.cases, scenarios.cases) for case in cases(box.subject)}
    rows = re.findall(r"^\| .* \| (.*) \|$", (system.ROOT / "docs/compatibility.md").read_text(), re.MULTILINE)[1:]
    names = [name.strip("`") for row in rows for name in row.split(", ")]
    missing = [name for name in names if not any(f"/{each}".endswith(f"/{name}") for each in known)]
    assert names and not missing, missing
