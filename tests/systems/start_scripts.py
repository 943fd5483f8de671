"""Well-known software starts on Carafe by its own scripts and options. Every server listens on loopback only."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from bench import artifacts, downloads
from tests.scenarios import TIMEOUT, Sandbox
from tools import system

LOOPBACK = "127.0.0.1"
TOMCAT = "org.apache.tomcat:tomcat:10.1.34:tar.gz"
ELASTICSEARCH = "org.elasticsearch.distribution.integ-test-zip:elasticsearch:7.17.9:zip"
# It brings ZooKeeper's jars too.
KAFKA = "org.apache.kafka:kafka_2.13:3.9.0"
# What kafka-server-start.sh and kafka-run-class.sh pass, apart from the JMX agent, which would listen on every address.
KAFKA_OPTIONS = (
    "-Xmx1G -Xms1G -server -XX:+UseG1GC -XX:MaxGCPauseMillis=20 -XX:InitiatingHeapOccupancyPercent=35"
    " -XX:+ExplicitGCInvokesConcurrent -XX:MaxInlineLevel=15 -Djava.awt.headless=true"
    " -Xlog:gc*:file=kafkaServer-gc.log:time,tags:filecount=10,filesize=100M"
)


def unpacked(box: Sandbox, name: str, artifact: str) -> Path:
    """A copy of the distribution's one folder."""

    def fetch(folder: Path) -> None:
        goal = f"{downloads.DEPENDENCY_PLUGIN}:unpack"
        downloads.run_maven("mvn", goal, f"-Dartifact={artifact}", f"-DoutputDirectory={folder}")

    (top,) = downloads.fetched(name, artifact, fetch).glob("[!.]*")
    return Path(shutil.copytree(top, box.folder / name))


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)]


def ask(port: int, request: str) -> str:
    """The first answer that the server gives once it is up. An empty request only waits for that."""
    deadline = time.monotonic() + TIMEOUT
    while time.monotonic() < deadline:
        with contextlib.suppress(OSError), socket.create_connection((LOOPBACK, port), TIMEOUT) as connection:
            connection.sendall(request.encode())
            if not request or (answer := connection.makefile().read()):
                return request and answer
        time.sleep(0.2)
    raise system.CheckError(f"no answer on port {port}")


@contextlib.contextmanager
def daemon(box: Sandbox, pid_file: Path) -> Iterator[None]:
    """For a server that a script has left running, and that the body stops by that script."""
    pid = int(pid_file.read_text())
    try:
        assert Path(f"/proc/{pid}/exe").resolve() == box.subject.home / "bin/java"
        yield
    except BaseException:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        raise


def test_maven(box: Sandbox) -> None:
    box.write(".mvn/jvm.config", "-Xmx256m -XX:+TieredCompilation -XX:TieredStopAtLevel=1 -Xlog:gc:gc.log\n")
    names = "<groupId>a</groupId><artifactId>b</artifactId><version>1</version><packaging>pom</packaging>"
    box.write("pom.xml", f"<project><modelVersion>4.0.0</modelVersion>{names}</project>")
    command = [str(downloads.maven()), "--show-version", "--batch-mode", "--offline", "validate"]
    outcome = box.run(*command, env={"JAVA_HOME": str(box.subject.home)})
    assert outcome.status == 0 and not outcome.stderr and "BUILD SUCCESS" in outcome.stdout, outcome
    assert f"runtime: {box.subject.home}" in outcome.stdout and "Using G1" in (box.folder / "gc.log").read_text()


def test_tomcat(box: Sandbox) -> None:
    tomcat = unpacked(box, "tomcat", TOMCAT)
    (port,) = free_ports(1)
    settings = tomcat / "conf/server.xml"
    text = settings.read_text().replace('port="8080"', f'address="{LOOPBACK}" port="{port}"')
    settings.write_text(text.replace('port="8005"', 'port="-1"'))
    shutil.rmtree(tomcat / "webapps")
    box.write("tomcat/webapps/ROOT/index.jsp", 'Runs on <%= System.getProperty("java.vm.vendor") %>')
    pid_file = box.folder / "pid"
    environment = {"JAVA_HOME": str(box.subject.home), "CATALINA_PID": str(pid_file)}
    started = box.run(tomcat / "bin/startup.sh", env=environment)
    assert started.status == 0, started
    with daemon(box, pid_file):
        assert ask(port, "GET / HTTP/1.0\r\n\r\n").endswith("Runs on Carafe")
        stopped = box.run(tomcat / "bin/shutdown.sh", "60", env=environment)
        assert "Tomcat stopped" in stopped.stdout, stopped
    log = (tomcat / "logs/catalina.out").read_text()
    assert "Destroying ProtocolHandler" in log and not re.search("SEVERE|VM warning", log), log


def zookeeper_scripts() -> Path:
    """Debian's package has Apache's scripts."""

    def fetch(folder: Path) -> None:
        system.run_checked(["apt-get", "download", "zookeeper"], folder)
        system.run_checked(["dpkg", "--extract", *folder.glob("*.deb"), folder])

    return downloads.fetched("zookeeper", "Debian", fetch) / "usr/share/zookeeper/bin"


def test_zookeeper(box: Sandbox) -> None:
    for script in ("zkServer.sh", "zkCli.sh"):
        shutil.copy(zookeeper_scripts() / script, box.folder)
    (port,) = free_ports(1)
    address = f"clientPortAddress={LOOPBACK}\nclientPort={port}\nadmin.enableServer=false"
    box.write("zoo.cfg", f"tickTime=2000\ndataDir={box.folder}/data\n{address}\n")
    # Debian makes this file the place for settings. The JMX agent would listen on every address.
    places = f"ZOOCFGDIR={box.folder} ZOOCFG={box.folder}/zoo.cfg ZOO_LOG_DIR={box.folder}"
    box.write(
        "zkEnv.sh", f"{places} JMXDISABLE=true JAVA={box.subject.home}/bin/java CLASSPATH={artifacts.class_path(KAFKA)}"
    )
    started = box.run("./zkServer.sh", "start")
    assert "STARTED" in started.stdout, started
    with daemon(box, box.folder / "data/zookeeper_server.pid"):
        ask(port, "srvr")
        for command in ("create /drink water", "get /drink"):
            outcome = box.run("./zkCli.sh", "-server", f"{LOOPBACK}:{port}", *command.split())
        assert "water" in outcome.stdout.split(), outcome
        assert "Mode: standalone" in box.run("./zkServer.sh", "status").stdout
        assert "STOPPED" in box.run("./zkServer.sh", "stop").stdout
    assert "VM warning" not in next(box.folder.glob("*.out")).read_text()


ROUND_TRIP = """
    import java.util.*;
    import org.apache.kafka.clients.consumer.*;
    import org.apache.kafka.clients.producer.*;
    import org.apache.kafka.common.TopicPartition;
    import org.apache.kafka.common.serialization.*;

    class RoundTrip {
      public static void main(String[] args) throws Exception {
        Map<String, Object> settings = Map.of("bootstrap.servers", args[0], "auto.offset.reset", "earliest");
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
            var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
          producer.send(new ProducerRecord<>("drinks", "water")).get();
          consumer.assign(List.of(new TopicPartition("drinks", 0)));
          consumer.poll(java.time.Duration.ofMinutes(1)).forEach(record -> System.out.println(record.value()));
        }
      }
    }
"""


def test_kafka(box: Sandbox) -> None:
    jars = ["-cp", f".:{artifacts.class_path(KAFKA)}"]
    box.compile(".", {"RoundTrip": ROUND_TRIP}, *jars)
    broker, controller = free_ports(2)
    box.write(
        "server.properties",
        f"""
        process.roles=broker,controller
        node.id=1
        controller.quorum.voters=1@{LOOPBACK}:{controller}
        listeners=PLAINTEXT://{LOOPBACK}:{broker},CONTROLLER://{LOOPBACK}:{controller}
        controller.listener.names=CONTROLLER
        log.dirs=data
        """,
    )
    cluster = "A" * 21 + "g"
    box.output("java", *jars, "kafka.tools.StorageTool", "format", "-t", cluster, "-c", "server.properties")
    command = [str(box.subject.home / "bin/java"), *KAFKA_OPTIONS.split(), *jars, "kafka.Kafka", "server.properties"]
    environment = system.child_environment(box.subject.environment)
    with (
        (box.folder / "server.out").open("w") as log,
        subprocess.Popen(command, cwd=box.folder, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            ask(broker, "")
            assert box.output("java", *jars, "RoundTrip", f"{LOOPBACK}:{broker}") == "water\n"
            server.terminate()
            assert server.wait(TIMEOUT) == 128 + signal.SIGTERM
        finally:
            server.kill()
    assert (box.folder / "data/.kafka_cleanshutdown").exists()
    assert "VM warning" not in (box.folder / "server.out").read_text()
    assert "[gc] Using G1" in (box.folder / "kafkaServer-gc.log").read_text()


def test_elasticsearch(box: Sandbox) -> None:
    """The script reads -XX:+PrintFlagsFinal to choose more options, and then starts the node's main class with all."""
    home = unpacked(box, "elasticsearch", ELASTICSEARCH)
    (home / "logs").mkdir(exist_ok=True)
    options = "-Xms256m -Xmx256m -XX:+PrintCommandLineFlags"
    environment = {"ES_JAVA_HOME": str(box.subject.home), "ES_JAVA_OPTS": options, "ES_TMPDIR": str(box.folder)}
    outcome = box.run("bash", home / "bin/elasticsearch", "--version", env=environment)
    assert outcome.status == 0 and "Version: 7.17" in outcome.stdout and "VM warning" not in outcome.stderr, outcome
    chosen = {"-XX:+AlwaysPreTouch", "-XX:MaxDirectMemorySize=134217728", "-XX:InitiatingHeapOccupancyPercent=30"}
    assert chosen <= set(outcome.stdout.split()), outcome
    assert "Using G1" in (home / "logs/gc.log").read_text()
