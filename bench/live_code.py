"""The benchmarks of code that changes while it runs: redeployment, hot swap, and the cost of an idle debugger."""

from functools import partial
from pathlib import Path

from bench import jobs, steady_state
from bench.launch import BENCH, Benchmark, Launch, class_path, compiled, prepared, write_agent
from tools import system

LIVE = BENCH / "live"
SWAPS = 3
ITEM = "class Item { int value; %s Item(int given) { value = given; } int value() { return value + %s; } }"


def redeployments(cycles: int) -> dict[str, Benchmark]:
    def launch(server: str, libraries: list[Path], which: str, *options: str) -> Launch:
        classes = compiled(f"{server}Cycles", [BENCH / "Redeploy.java", LIVE / f"{server}Cycles.java"], *libraries)
        count = cycles if which == "B" else max(cycles // 3, 10)
        return ["java", *options, "-cp", class_path(classes, *libraries), f"{server}Cycles", str(count)]

    # Tomcat's own start script opens these, so that it can clean up after an application.
    packages = ("java.base/java.lang", "java.base/java.io", "java.rmi/sun.rmi.transport")
    tomcat = [f"--add-opens={package}=ALL-UNNAMED" for package in packages]
    core = [jar for jar in jobs.TOMCAT if jar.stem in ("tomcat10-embed-core", "jakarta-annotation-api")]
    evidence = "checksum square 144"
    return {
        "tomcat": Benchmark(lambda which: launch("Tomcat", core, which, *tomcat), evidence),
        "felix": Benchmark(lambda which: launch("Felix", [jobs.FELIX], which, *jobs.FELIX_OPTIONS), evidence),
        "drools": Benchmark(lambda which: launch("Drools", jobs.drools_libraries(), which), evidence),
    }


def build_swaps(adds_fields: bool, folder: Path) -> None:
    for version in range(SWAPS + 1):
        names = [f"added{number}" for number in range(version if adds_fields else 0)]
        source = system.empty_folder(folder / str(version)) / "Item.java"
        source.write_text(ITEM % ("".join(f"int {name};" for name in names), " + ".join([str(version), *names])))
        system.javac("--release=17", "-d", source.parent, source, *([] if version else [LIVE / "Swap.java"]))
    write_agent(folder, "Swap")


def swap(adds_fields: bool, _which: str) -> Launch:
    folder = prepared(f"swap-{adds_fields}", [LIVE / "Swap.java"], partial(build_swaps, adds_fields))
    options = ["-XX:+AllowEnhancedClassRedefinition"] if adds_fields else []
    versions = [folder / f"{version + 1}/Item.class" for version in range(SWAPS)]
    return ["java", *options, f"-javaagent:{folder}/agent.jar", "-cp", folder / "0", "Swap", *versions]


SWAPPED = {
    "code": Benchmark(partial(swap, False), "checksum 2.0\nchecksum 3.0\nchecksum 4.0\n"),
    "field": Benchmark(partial(swap, True), "checksum 2.0\nchecksum 3.0\nchecksum 4.0\n", needs_carafe=True),
}
DEBUGGED_JOBS = {name: jobs.ALL_JOBS[name] for name in ("hello", "javac-file", "h2", "tomcat", "spring")}


def groups(cycles: int, steady_millis: int) -> dict[str, dict[str, Benchmark]]:
    return {
        "redeploy": redeployments(cycles),
        "swap": SWAPPED,
        "debugged-jobs": DEBUGGED_JOBS,
        "debugged-steady": steady_state.repeated_jobs(steady_millis),
    }
