"""Real servers on loopback, for the tests and the benchmarks. Each runs from `folder`, on the JDK or home given."""

import contextlib
import json
import os
import re
import shutil
import ssl
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib import request

from bench import artifacts, jobs
from bench.launch import class_path, compiled
from tests.background import LOOPBACK, Server, free_port, running
from tools import system
from tools.system import CheckError

PROGRAMS = system.ROOT / "tests/systems/programs"
SPRING = [f"org.springframework.boot:spring-boot-starter-{name}:3.5.16" for name in ("web", "data-jpa")]
SPARK_OPENS = ["lang", "lang.invoke", "net", "nio", "util", "util.concurrent"]


@dataclass(frozen=True)
class Database:
    url: str
    # For the name 127.0.0.1. The web service shows the same.
    certificate: Path
    key: Path


@contextlib.contextmanager
def postgresql() -> Iterator[Database]:
    """It refuses to run as root, and may not be able to reach the checkout."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
    user = ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory() as name:
        folder, port = Path(name), free_port()
        if user:
            shutil.chown(folder, "postgres")
        subject = ["-subj", "/CN=loopback", "-addext", f"subjectAltName=IP:{LOOPBACK}"]
        request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key", "-out", "certificate"]
        system.run_checked([*user, *request, *subject], folder)
        system.run_checked([*user, programs / "initdb", "--no-sync", "-U", "notes", "-A", "trust", "data"], folder)
        tls = ["-l", f"--ssl_cert_file={folder}/certificate", f"--ssl_key_file={folder}/key"]
        command: system.Command = [
            *user,
            programs / "postgres",
            "-F",
            "-D",
            "data",
            "-k",
            folder,
            "-h",
            LOOPBACK,
            "-p",
            str(port),
            *tls,
        ]
        with running(command, folder / "log") as server:
            server.wait_for_text("ready to accept connections")
            options = f"user=notes&sslmode=verify-full&sslrootcert={folder}/certificate"
            yield Database(
                f"jdbc:postgresql://{LOOPBACK}:{port}/postgres?{options}", folder / "certificate", folder / "key"
            )
            # Its workers are in groups of their own.
            server.process.terminate()
            server.process.wait()


@dataclass(frozen=True)
class Load:
    requests: int
    requests_a_second: float


def put_under_load(url: str, seconds: int, *options: str) -> Load:
    report = system.run_checked(["wrk", "-t1", "-c16", f"-d{seconds}", "--timeout", "60", *options, url])
    if "Non-2xx" in report or "Socket errors" in report:
        raise CheckError(report)
    return Load(int(re.findall(r"(\d+) requests in", report)[0]), float(re.findall(r"Requests/sec: *(\S+)", report)[0]))


@dataclass(frozen=True)
class Page:
    server: Server
    url: str

    def fetch(self) -> tuple[bytes, str]:
        """Its content, and the header that asks for it again in the same session."""
        with request.build_opener(request.ProxyHandler({})).open(self.url, timeout=120) as answer:
            return answer.read(), f"Cookie: {answer.headers.get('Set-Cookie', 'session=none').split(';')[0]}"


@contextlib.contextmanager
def tomcat_page(java: system.Command, which: str, log: Path, env: Mapping[str, str]) -> Iterator[Page]:
    """That of the tomcat job's input A or B."""
    port = free_port()
    with running([*java, *jobs.tomcat_arguments(which), str(port)], log, env) as server:
        server.wait_for_text(jobs.ALL_JOBS["tomcat"].evidence)
        yield Page(server, f"http://{LOOPBACK}:{port}/index.jsp?count=12")


@dataclass(frozen=True)
class Service:
    server: Server
    url: str
    trust: ssl.SSLContext

    def ask(self, path: str, note: object = None) -> object:
        body = json.dumps(note).encode() if note else None
        opener = request.build_opener(request.ProxyHandler({}), request.HTTPSHandler(context=self.trust))
        with opener.open(
            request.Request(self.url + path, body, {"Content-Type": "application/json"}), timeout=120
        ) as answer:
            return json.load(answer)

    def add_notes(self) -> list[object]:
        return [self.ask("/notes", {"topic": f"t{number % 3}", "text": f"ü😀 {number}"}) for number in range(30)]

    def requests_a_second(self, seconds: int) -> float:
        return put_under_load(f"{self.url}/notes/t1", seconds).requests_a_second

    def memory(self, field: str) -> int:
        status = Path(f"/proc/{self.server.process.pid}/status").read_text()
        return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) << 10


@contextlib.contextmanager
def notes_service(
    java: system.Command, database: Database, log: Path, env: Mapping[str, str], redeploys: bool = False
) -> Iterator[Service]:
    """Spring Boot with Hibernate, over TLS on both sides. It starts with no notes."""
    jars = artifacts.jars(*SPRING, "org.postgresql:postgresql:42.7.15")
    port = free_port()
    settings = {
        "server.address": LOOPBACK,
        "server.port": port,
        "server.ssl.certificate": database.certificate,
        "server.ssl.certificate-private-key": database.key,
        "spring.datasource.url": database.url,
        "spring.jpa.hibernate.ddl-auto": "create",
    }
    notes = compiled("notes", [PROGRAMS / "Notes.java"], *jars)
    first, main = (
        (compiled("soak", [PROGRAMS / "Soak.java"], *jars), ["Soak", str(notes)]) if redeploys else (notes, [])
    )
    arguments = [f"--{key}={value}" for key, value in settings.items()]
    command = [*java, "-cp", class_path(first, *jars), *main, "notes.Notes", *arguments]
    with running(command, log, env) as server:
        server.wait_for_text("Started Notes")
        yield Service(server, f"https://{LOOPBACK}:{port}", ssl.create_default_context(cafile=database.certificate))


@contextlib.contextmanager
def spark_cluster(home: Path, folder: Path, env: Mapping[str, str]) -> Iterator[list[str | Path]]:
    """A master and two workers. Gives the command that runs Sales on them, which lacks the number of rows."""
    jars = artifacts.jars("org.apache.spark:spark-sql_2.13:4.0.2")
    (folder / "RELEASE").touch()
    (folder / "jars").symlink_to(jars[0].parent)
    (folder / "hosts").write_text(f"{LOOPBACK} localhost {os.uname().nodename}\n")
    variables = {
        **env,
        "JAVA_HOME": str(home),
        "SPARK_HOME": str(folder),
        "SPARK_SCALA_VERSION": "2.13",
        "SPARK_LOCAL_IP": LOOPBACK,
        "JAVA_TOOL_OPTIONS": system.quote([f"-Djdk.net.hosts.file={folder}/hosts", f"-Djava.io.tmpdir={folder}"]),
    }
    opens = [f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in SPARK_OPENS]
    java: list[str | Path] = [
        home / "bin/java",
        *opens,
        "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
        "-cp",
        f"{folder}/jars/*",
    ]
    port = free_port()
    master = f"spark://{LOOPBACK}:{port}"
    listening = ["--host", LOOPBACK, "--webui-port", "0"]
    with contextlib.ExitStack() as stack:
        command = [
            *java,
            "-Dspark.master.rest.enabled=false",
            "org.apache.spark.deploy.master.Master",
            "--port",
            str(port),
            *listening,
        ]
        leader = stack.enter_context(running(command, folder / "master.log", variables))
        leader.wait_for_port(port)
        for name in ("first", "second"):
            command = [*java, "org.apache.spark.deploy.worker.Worker", "-c", "1", "-d", name, *listening, master]
            stack.enter_context(running(command, folder / f"{name}.log", variables))
        leader.wait_until(lambda: leader.output().count("Registering worker") == 2)
        settings = [
            "ui.enabled=false",
            "sql.shuffle.partitions=4",
            "scheduler.minRegisteredResourcesRatio=1",
            "cores.max=2",
        ]
        yield [
            *["env", *(f"{key}={value}" for key, value in variables.items())],
            *[*java, "org.apache.spark.deploy.SparkSubmit", "--master", master, "--class", "Sales"],
            *(word for setting in settings for word in ("--conf", f"spark.{setting}")),
            compiled("sales", [PROGRAMS / "Sales.java"], *jars),
        ]
