"""The examples that run on outside software, cold and warm."""

import re

from tests.launcher.examples import check, documented_output, output_of
from tests.scenarios import Sandbox


def test_drools(box: Sandbox) -> None:
    check(box, "drools")


def test_felix(box: Sandbox) -> None:
    check(box, "felix")


def test_tomcat(box: Sandbox) -> None:
    check(box, "tomcat")


def test_groovy(box: Sandbox) -> None:
    check(box, "groovy")


def test_clojure(box: Sandbox) -> None:
    check(box, "clojure")


def test_two_versions(box: Sandbox) -> None:
    check(box, "two-versions")


def test_timing_agent(box: Sandbox) -> None:
    output, millis = output_of(box, "timing-agent"), re.compile(r"(\d+) ms")
    assert millis.sub("", output) == millis.sub("", documented_output("timing-agent")), output
    boil, main, pour = map(int, millis.findall(output))
    assert boil >= 50 and pour >= 15 and main >= boil + pour, output
