"""`carafe loaders`."""

import re
import subprocess

from tests.harness import TESTS
from tests.scenarios import Sandbox

PLUGIN = """
    public class Plugin implements Runnable {
      static final Object SELF = new Plugin();
      static void poll() { while (true) java.util.concurrent.locks.LockSupport.park(); }
      public void run() { poll(); }
    }
"""


def chains(output: str) -> dict[str, list[str]]:
    """By the name of the loader, and without identity hashes."""
    found = re.findall(r"^\S+ '(\w+)'.* is held by:\n((?:  .*\n)+)", re.sub(r" @\w+", "", output), re.MULTILINE)
    return {name: [line.strip() for line in lines.splitlines()] for name, lines in found}


def test_the_holder_of_each_replaced_loader_is_named(box: Sandbox) -> None:
    box.compile("plugin", {"Plugin": PLUGIN})
    box.compile(".", {"Leaking": (TESTS / "agents/Leaking.java").read_text()})
    output = box.output("java", "Leaking")
    assert re.search(r"^ +1 +[1-9]\d* +2 +1 {8}java.net.URLClassLoader 'listed' @\w+ \(replaced\)$", output, re.M), (
        output
    )
    assert re.search(r"'current' @\w+$", output, re.MULTILINE) and "'gone'" not in output, output
    held = chains(output)
    assert set(held) == {"local", "listed", "running", "cached"}, output
    assert held["listed"] == [
        "a class that is never unloaded: class Leaking",
        "static field Leaking.LISTENERS -> java.util.ArrayList",
        "field java.util.ArrayList.elementData -> java.lang.Object[]",
        "element [1] -> Plugin",
        "its class -> class Plugin",
        "field java.lang.Class.classLoader -> java.net.URLClassLoader 'listed'",
    ], output
    assert held["local"][:2] == [
        'a running thread: thread "main"',
        "field java.lang.Thread.threadLocals -> java.lang.ThreadLocal$ThreadLocalMap",
    ], output
    assert held["running"][0] == 'thread "poller é" runs Plugin.poll: class Plugin', output
    assert "a soft reference -> Plugin" in held["cached"], output
    assert "static field Leaking.current -> Plugin" in chains(box.output("java", "Leaking", "--all"))["current"]


def test_a_process_that_is_no_vm_is_left_alone(box: Sandbox) -> None:
    def refusal(process: object) -> str:
        outcome = box.run(box.subject.home / "bin/carafe", "loaders", str(process))
        assert outcome.status != 0 and not outcome.stdout, outcome
        return outcome.stderr

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        assert refusal(other.pid) == f"carafe: process {other.pid} is not a Java virtual machine\n"
    assert other.returncode == 0
    assert refusal(other.pid) == f"carafe: there is no process {other.pid}\n"
    assert "PID" in refusal("main")
