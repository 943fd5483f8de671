"""Servers, end to end: Spring Boot on PostgreSQL, Kafka, and a Spark cluster."""

from pathlib import Path

from bench import servers
from tests import background
from tests.background import LOOPBACK
from tests.scenarios import Sandbox
from tests.systems.libraries import compiled
from tests.warm_cache import OPTIMIZED, Cache
from tools import system


def test_spring_boot_with_hibernate_on_postgresql(box: Sandbox) -> None:
    def answers(*java: str | Path) -> list[object]:
        with servers.notes_service(java, database, box.folder / "service.log", Cache(box).environment) as service:
            return [service.ask("/encrypted"), service.add_notes(), service.ask("/notes/t1")]

    with servers.postgresql() as database:
        expected = answers(system.HOTSPOT / "bin/java")
        assert expected[0] is True and "ü😀 28" in str(expected[2]), expected
        for _ in ("cold", "warm"):
            assert answers(box.subject.home / "bin/java", *box.subject.flags) == expected


def test_kafka(box: Sandbox) -> None:
    path = compiled(box, "Messages", "org.apache.kafka:kafka_2.13:4.4.0")
    clients, controller = (f"{LOOPBACK}:{background.free_port()}" for _ in range(2))
    box.write(
        "broker.properties",
        f"""
        process.roles=broker,controller
        node.id=1
        controller.quorum.voters=1@{controller}
        listeners=PLAINTEXT://{clients},CONTROLLER://{controller}
        controller.listener.names=CONTROLLER
        log.dirs=data
        offsets.topic.replication.factor=1
        offsets.topic.num.partitions=1
        group.initial.rebalance.delay.ms=0
    """,
    )
    box.output("java", *path, "kafka.tools.StorageTool", "format", "-t", "A" * 21 + "g", "-c", "broker.properties")
    broker: system.Command = [
        box.subject.home / "bin/java",
        *box.subject.flags,
        *path,
        "kafka.Kafka",
        "broker.properties",
    ]
    with background.running(broker, box.folder / "broker.log", Cache(box).environment) as server:
        server.wait_for_port(int(clients.partition(":")[2]))
        assert box.output("java", *path, "Messages", clients) == "read 50000\n"
        server.process.terminate()
        server.process.wait(120)
    assert list(box.folder.glob("data/.kafka_cleanshutdown")), server.output()


def test_spark_cluster_with_one_warm_cache(box: Sandbox) -> None:
    cache = Cache(box)

    def run_jobs(name: str, home: Path, count: int) -> list[system.Outcome]:
        folder = system.empty_folder(box.folder / name)
        with servers.spark_cluster(home, folder, cache.environment) as submit:
            return [system.run([*submit, "500000"], folder, 300 * box.subject.timeout_factor) for _ in range(count)]

    [expected] = run_jobs("hotspot", system.HOTSPOT, 1)
    assert expected.stdout.count("region") == 7, expected
    for outcome in run_jobs("carafe", box.subject.home, 2):
        assert outcome.stdout == expected.stdout and "executors ran on [OpenJDK Carafe" in outcome.stderr, outcome
    assert cache.count(OPTIMIZED) > 0 and "ExecutorBackend" in cache.command("list").stdout
