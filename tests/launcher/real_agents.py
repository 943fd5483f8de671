"""JaCoCo, Mockito, Byte Buddy and OpenTelemetry give HotSpot's results, with a cold cache and a warm one."""

import re
from collections.abc import Callable

from bench import downloads
from tests.harness import TESTS
from tests.scenarios import Sandbox
from tools import system
from tools.system import Outcome

PROGRAMS = TESTS / "agents"

TRACED = """
    import com.sun.net.httpserver.HttpServer;
    import java.net.*;

    public class Traced {
      static int work(URL url) throws Exception { return ((HttpURLConnection) url.openConnection()).getResponseCode(); }

      public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.start();
        System.out.println(work(new URL("http", "127.0.0.1", server.getAddress().getPort(), "/absent")));
        server.stop(0);
      }
    }
"""


def jars(*names: str) -> str:
    libraries = downloads.libraries(PROGRAMS.name, TESTS)
    return ":".join(str(jar) for name in names for jar in libraries if jar.name.startswith(name))


def compare(box: Sandbox, arguments: list[str], result: Callable[[Outcome], str]) -> str:
    """What `result` makes of a run, which must be the same on HotSpot and in two runs that share a cache."""
    expected = result(box.run(system.HOTSPOT / "bin" / "java", *system.QUICK_START, *arguments))
    for _ in range(2):
        outcome = box.tool("java", f"-XX:WarmCacheDir={box.folder / 'cache'}", *arguments)
        assert outcome.status == 0 and result(outcome) == expected, f"{outcome}\non HotSpot:\n{expected}"
    return expected


def test_jacoco(box: Sandbox) -> None:
    box.compile(".", {"Debuggee": (PROGRAMS / "Debuggee.java").read_text()})

    def probes(outcome: Outcome) -> str:
        # The session's record, with its times, comes before the class's name.
        data = (box.folder / "jacoco.exec").read_bytes()
        return outcome.stdout + data[data.index(b"Debuggee") :].hex()

    compare(box, [f"-javaagent:{jars('org.jacoco')}=append=false,includes=Debuggee", "Debuggee"], probes)


def test_mockito_and_byte_buddy(box: Sandbox) -> None:
    class_path = jars("mockito", "byte-buddy", "objenesis")
    box.compile(".", {"Mocking": (PROGRAMS / "Mocking.java").read_text()}, "-cp", class_path)
    output = compare(box, ["-cp", f".:{class_path}", "Mocking"], lambda outcome: outcome.stdout)
    assert output.endswith("9 one 5\nreloaded\nas compiled\n"), output


def test_opentelemetry(box: Sandbox) -> None:
    box.compile(".", {"Traced": TRACED})
    settings = {"traces.exporter": "logging", "metrics.exporter": "none", "logs.exporter": "none"}
    settings["instrumentation.methods.include"] = "Traced[work]"
    options = [f"-Dotel.{key}={value}" for key, value in settings.items()]

    def spans(outcome: Outcome) -> str:
        return outcome.stdout + " ".join(re.findall(r"LoggingSpanExporter - '(.*?)' :", outcome.stderr))

    assert compare(box, [f"-javaagent:{jars('opentelemetry')}", *options, "Traced"], spans) == "404\nGET Traced.work"
