"""Jars from Maven Central, by their coordinates."""

from pathlib import Path

from bench.downloads import DEPENDENCY_PLUGIN, fetched, run_maven

PARTS = ("groupId", "artifactId", "version", "classifier")


def jars(*coordinates: str) -> list[Path]:
    """Each is GROUP:ARTIFACT:VERSION[:CLASSIFIER], and brings what it depends on."""

    def dependency(coordinate: str) -> str:
        return "".join(f"<{tag}>{text}</{tag}>" for tag, text in zip(PARTS, coordinate.split(":"), strict=False))

    dependencies = "".join(f"<dependency>{dependency(coordinate)}</dependency>" for coordinate in coordinates)
    identity = f"<modelVersion>4.0.0</modelVersion>{dependency('carafe:jars:1')}"
    pom = f"<project>{identity}<dependencies>{dependencies}</dependencies></project>"

    def fetch(folder: Path) -> None:
        (folder / "pom.xml").write_text(pom)
        run_maven("mvn", "-f", folder, f"{DEPENDENCY_PLUGIN}:copy-dependencies", f"-DoutputDirectory={folder}")

    return sorted(fetched(coordinates[0].split(":")[1], pom, fetch).glob("*.jar"))


def class_path(*coordinates: str) -> str:
    return ":".join(map(str, jars(*coordinates)))
