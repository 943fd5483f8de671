"""The test runner fails when it should."""

import dataclasses
from collections.abc import Callable

from tests.differential import JavaTest, read_settings
from tests.harness import TESTS
from tests.scenarios import Sandbox
from tools import system


def failure_of(action: Callable[[], object]) -> str:
    try:
        action()
    except system.CheckError as error:
        return str(error)
    raise AssertionError("no failure")


def test_reads_settings(_: Sandbox) -> None:
    settings = read_settings("// Purpose: none.\r\n// flags: -ea\r\n// flags: -Xss1m\r\nclass A {}\n// stress: 1\n")
    assert (settings["flags"], settings["stress"]) == ("-ea -Xss1m", "101")
    assert "'flag'" in failure_of(lambda: read_settings("// flag: -ea"))
    assert "'fast'" in failure_of(lambda: read_settings("// modes: mixed fast"))


def test_notices_wrong_output(box: Sandbox) -> None:
    box.write("bin/java", "#!/bin/sh\necho Goodbye\n").chmod(0o755)
    test = JavaTest(TESTS / "java/bytecodes/Greeting.java")
    test.folder = box.folder / "test"
    assert "+Goodbye" in failure_of(lambda: test.check(dataclasses.replace(box.subject, home=box.folder), "mixed"))


def test_timeout_ends_child_processes_too(_: Sandbox) -> None:
    assert "no end after 0.2 s" in failure_of(lambda: system.run(["sh", "-c", "sleep 1000 & wait"], timeout=0.2))
