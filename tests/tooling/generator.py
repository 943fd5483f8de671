"""The generator of random programs is repeatable, notices wrong results, crashes and hangs, and reduces."""

import dataclasses

from tests.generated import execution, program, reducer, run
from tests.scenarios import Sandbox
from tools import system

# A VM that is HotSpot, but for what a sed script does to its output in the mode `early`.
FAULTY_JAVA = """
    #!/bin/bash
    case "$*" in *-Xbatch*) script='{script}' ;; esac
    while [[ $1 != -cp ]]; do shift; done
    set -o pipefail
    {hotspot}/bin/java -Xint "$@" | sed -u "$script" || exit 134
"""


def reports_with_fault(box: Sandbox, script: str) -> list[str]:
    box.write("bin/java", FAULTY_JAVA.format(script=script, hotspot=system.HOTSPOT)).chmod(0o755)
    subject = dataclasses.replace(box.subject, home=box.folder, flags=[], environment={})
    with execution.warm_javac() as javac:
        return run.make_campaign(subject, "bytecode", ["early"], box.folder).check_batch(javac, range(1, 5))


def test_a_seed_names_one_program(_: Sandbox) -> None:
    command = ["python3", "-m", "tests.generated.run", "--print", "--seed", "7"]
    texts = {system.run(command, env={"PYTHONHASHSEED": salt}).stdout for salt in ("1", "2")}
    assert texts == {program.IMPORTS + program.generate(7)}


def test_notices_a_wrong_checksum(box: Sandbox) -> None:
    (report,) = reports_with_fault(box, "/^Program3 /s/$/0/")
    assert report.startswith("FAIL Program3 [early]") and "--reduce" in report, report
    assert (box.folder / "Program3.java").read_text() == program.IMPORTS + program.generate(3)


def test_goes_on_after_a_crash(box: Sandbox) -> None:
    crash, wrong = reports_with_fault(box, "/^Program2 /Q1; /^Program4 /s/$/0/")
    assert crash.startswith("FAIL Program2") and "exit status 134" in crash, crash
    assert wrong.startswith("FAIL Program4"), wrong


def test_notices_a_hang(box: Sandbox) -> None:
    box.write("bin/java", "#!/bin/sh\nexec sleep 60\n").chmod(0o755)
    machine = execution.Machine("hanging", dataclasses.replace(box.subject, home=box.folder, timeout_factor=0.1))
    (result,) = machine.run(box.folder / "none.jar", ["Program1"])
    assert "no end" in result.crash, result


def test_reduces_statements_and_expressions(_: Sandbox) -> None:
    text = "class A {\n  a();\n  if (x) {\n    b((c1 + (d2 * 7)));\n  } else {\n    e();\n  }\n  f();\n}\n"
    reduced = reducer.reduce(text, lambda candidate: "class A" in candidate and "d2 * 7" in candidate)
    assert reduced == "class A {\n  b(d2 * 7);\n}\n", reduced
