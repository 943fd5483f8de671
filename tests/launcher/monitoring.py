"""The JDK's tools on a running VM: jps, jstat, jstack, jmap, jinfo, jcmd and JMX."""

import gzip
import json
import re
import resource
import signal
import socket
import stat
import time
from pathlib import Path

from tests.scenarios import Sandbox
from tests.watched import Watched, classes, eventually, watched
from tools import system

HPROF_START = b"JAVA PROFILE 1.0.2\0"
HPROF_END = b"\x2c" + bytes(8)


def statistics(program: Watched, *options: str) -> dict[str, float]:
    names, values = program.tool("jstat", *options).splitlines()
    return {name: float(value) for name, value in zip(names.split(), values.split(), strict=True)}


def instances(histogram: str, name: str) -> int:
    return sum(map(int, re.findall(rf"^ *\d+: +(\d+) +\d+  Watched\${name}$", histogram, re.MULTILINE)))


def is_whole_dump(data: bytes) -> bool:
    return data.startswith(HPROF_START) and data.endswith(HPROF_END) and b"kept 999" in data


def test_jps_lists_a_vm_until_it_ends(box: Sandbox) -> None:
    with watched(box, "-Dmark=set") as program:
        eventually(program.counter_file.exists)
        assert stat.S_IMODE(program.counter_file.stat().st_mode) == 0o600
        line = rf"^{program.pid} Watched an argument .*-Dmark=set"
        for listing in (box.output("jps", "-mv"), box.run(system.HOTSPOT / "bin/jps", "-mv").stdout):
            assert re.search(line, listing, re.MULTILINE), listing
    assert not program.counter_file.exists()


def test_the_next_vm_removes_a_killed_ones_file(box: Sandbox) -> None:
    with watched(box, "-Xrs") as killed:
        eventually(killed.counter_file.exists)
        killed.process.kill()
        killed.process.wait()
    with watched(box) as program:
        eventually(program.counter_file.exists)
    assert not killed.counter_file.exists()


def test_flags_hide_or_save_the_counters(box: Sandbox) -> None:
    with (
        watched(box, "-XX:-UsePerfData") as without,
        watched(box, "-XX:+PerfDisableSharedMem", "-XX:PerfDataSaveFile=saved") as hidden,
        watched(box) as plain,
    ):
        eventually(plain.counter_file.exists)
        assert not without.counter_file.exists() and not hidden.counter_file.exists()
        hidden.do("gc")
    names, values = box.output("jstat", "-gcutil", f"file:{box.folder}/saved").splitlines()
    assert values.split()[names.split().index("FGC")] == "1", values


def test_jstat_follows_the_program(box: Sandbox) -> None:
    with watched(box, "-Xmx64m") as program:
        eventually(program.counter_file.exists)
        program.do("churn")
        program.do("gc")
        eventually(lambda: statistics(program, "-gc")["FGC"] == 1)
        memory = statistics(program, "-gc")
        assert memory["YGC"] > 0 and 2400 < memory["OU"] <= memory["OC"] <= 65536 and memory["MU"] > 0, memory
        assert statistics(program, "-class")["Loaded"] > 300
        assert "System.gc()" in program.tool("jstat", "-gccause")
        for option in box.output("jstat", "-options").split():
            outcome = box.tool("jstat", option, program.pid)
            assert outcome.status == 0 and not outcome.stderr and " - " not in outcome.stdout, outcome
        times = [
            float(row.split()[0])
            for row in box.output("jstat", "-class", "-t", program.pid, "400", "2").splitlines()[1:]
        ]
        assert times[1] > times[0], times


def test_an_idle_vm_does_not_wake_for_its_counters(box: Sandbox) -> None:
    with watched(box) as program:
        eventually(program.counter_file.exists)
        [task] = (
            each for each in Path(f"/proc/{program.pid}/task").iterdir() if (each / "comm").read_text() == "Counters\n"
        )

        def sleeps_on() -> bool:
            before = (task / "schedstat").read_text()
            time.sleep(0.3)
            return (task / "schedstat").read_text() == before

        eventually(sleeps_on)


def test_a_histogram_counts_the_dead_unless_told_otherwise(box: Sandbox) -> None:
    with watched(box, "-Xmn64m", "-Xbatch") as program:
        program.do("spin")
        eventually(lambda: "Watched.spin()V @ 0" in program.jcmd("Compiler.codelist"))
        program.do("drop")
        for histogram in (program.tool("jmap", "-histo"), program.jcmd("GC.class_histogram", "-all")):
            assert (instances(histogram, "Kept"), instances(histogram, "Dead")) == (1000, 500), histogram
        assert re.search(r"  java.lang.String \(java.base@", histogram), histogram
        program.tool("jmap", "-histo:live,file=histogram")
        for histogram in ((box.folder / "histogram").read_text(), program.jcmd("GC.class_histogram")):
            assert (instances(histogram, "Kept"), instances(histogram, "Dead")) == (1000, 0), histogram


def test_a_heap_dump_is_private_and_replaces_nothing(box: Sandbox) -> None:
    dump = box.folder / "a dümp.hprof"
    with watched(box) as program:
        assert "Heap dump file created" in program.jcmd("GC.heap_dump", f"'{dump}'")
        data = dump.read_bytes()
        assert is_whole_dump(data) and stat.S_IMODE(dump.stat().st_mode) == 0o600
        assert "File exists" in program.jcmd("GC.heap_dump", "-overwrite", f"'{dump}'")
        (box.folder / "link").symlink_to("target")
        assert "File exists" in program.jcmd("GC.heap_dump", "link")
        assert dump.read_bytes() == data and not (box.folder / "target").exists()
        program.tool("jmap", "-dump:live,gz=1,file=packed.gz")
        assert is_whole_dump(gzip.decompress((box.folder / "packed.gz").read_bytes()))
        assert "out of range" in program.jcmd("GC.heap_dump", "-gz=10", "never")


def test_a_dump_without_room_leaves_the_program_running(box: Sandbox) -> None:
    with watched(box, "-XX:-WarmCache") as program:
        resource.prlimit(program.process.pid, resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        assert "Dump file is incomplete, and was removed: File too large" in program.tool("jmap", "-dump:file=cut")
        assert not (box.folder / "cut").exists()
        program.do("gc")


def test_flags_ask_for_heap_dumps(box: Sandbox) -> None:
    (box.folder / "dumps").mkdir()
    with watched(box, "-Xmx16m", "-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=dumps") as program:
        first = f"dumps/java_pid{program.pid}.hprof"
        said = program.do("exhaust")
        assert said.startswith(f"java.lang.OutOfMemoryError: Java heap space\nDumping heap to {first} ...\n"), said
        assert program.do("exhaust") == "survived\n"
        program.tool("jinfo", "-flag", "+HeapDumpBeforeFullGC")
        program.jcmd("VM.set_flag", "HeapDumpAfterFullGC", "true")
        program.do("gc")
    dumps = [(box.folder / f"{first}{suffix}").read_bytes() for suffix in ("", ".1", ".2")]
    assert all(map(is_whole_dump, dumps)) and len(dumps[0]) > 12 << 20 > len(dumps[2])


def test_thread_dumps_show_deadlocks(box: Sandbox) -> None:
    with watched(box, "-XX:+PrintConcurrentLocks", "-XX:+PrintClassHistogram") as program:
        program.do("deadlock")
        program.process.send_signal(signal.SIGQUIT)
        signalled = program.read_until("Total")
        assert "\nHeap\n" in signalled and instances(signalled, "Kept") == 1000, signalled
        for dump in (signalled, program.tool("jstack", "-l"), program.jcmd("Thread.print", "-l")):
            for pattern in (
                r'^"main" #\d+ .*prio=5 os_prio=0 cpu=[\d.]+ms elapsed=[\d.]+s tid=0x\w+ nid=\w+ runnable  \[0x',
                r"^\tat java.lang.Thread.run\(java.base@[^/]+/Thread.java:\d+\)$",
                r"^   Locked ownable synchronizers:\n\t- <0x\w+> \(a java.util.concurrent.locks.ReentrantLock\$",
                r'^"first 🍷":\n  waiting for ownable synchronizer .*\n  which is held by "second"$',
                r'^"second":\n  waiting to lock monitor .*\n  which is held by "first 🍷"$',
                r"^Found 1 deadlock.$",
            ):
                assert re.search(pattern, dump, re.MULTILINE), (pattern, dump)


def test_jinfo_reads_and_sets_flags(box: Sandbox) -> None:
    with watched(box, "-Xmx64m", "-Dmark=set") as program:
        everything = program.tool("jinfo")
        assert all(each in everything for each in ("mark=set\n", "-XX:MaxHeapSize=67108864", "java_command: Watched"))
        program.tool("jinfo", "-flag", "HeapDumpPath=elsewhere")
        assert program.tool("jinfo", "-flag", "HeapDumpPath") == "-XX:HeapDumpPath=elsewhere\n"
        assert box.tool("jinfo", "-flag", "MaxHeapSize=1", program.pid).status != 0
        assert program.tool("jinfo", "-flag", "Absent") == "no such flag 'Absent'\n"


def test_jcmd_answers(box: Sandbox) -> None:
    with watched(box, "-Xmx64m") as program:
        program.do("finalize")
        eventually(lambda: re.search(r"3  Watched\$Finalizable", program.tool("jmap", "-finalizerinfo")))
        assert re.search(r" [1-9]\d* +\d+ +\d+  .*AppClassLoader\n", program.tool("jmap", "-clstats"))
        for command, pattern in {
            "help": r"\nGC.heap_dump\n",
            "help GC.heap_dump": r"Syntax: GC.heap_dump \[options\] <filename>\n",
            "GC.heap_info": r"Java heap +total \d+K, used \d+K, maximum 65536K\n.*Eden Space",
            "VM.classloaders show-classes": r'(?s)"platform".*"app".*Watched\$Kept',
            "VM.class_hierarchy -s Watched$Base": r"Object/null\n\|--Watched.Base/0x\w+\n\|  \|--Watched.Kept/",
            "VM.metaspace": r"Total Usage - \d+ loaders, \d{3,} classes",
            "VM.flags -all": r"size_t MaxHeapSize += 67108864 ",
            "VM.info": r"(?s)VM.version.*Metaspace.*libjvm.so",
            "Compiler.codecache": r"^CodeCache: size=\d+Kb used=[1-9]\d*Kb",
            "Compiler.queue": r"^Compile queue:\n",
            "System.trim_native_heap": r"RSS \d+K->\d+K",
            "ManagementAgent.status": r"^Agent: disabled",
            "GC.heap_dump": r"The argument 'filename' is mandatory",
            "Thread.print -x": r"Unknown argument '-x'",
            "Thread.print -l=maybe": r"-l must be true or false",
            "JFR.start": r"carafe record",
        }.items():
            output = program.jcmd(*command.split())
            assert re.search(pattern, output), (command, output)
        program.jcmd("VM.log", "what=gc", "output=gc.log")
        assert "gc.log" in program.jcmd("VM.log", "list")
        program.jcmd("GC.run")
        assert "Pause Full (Diagnostic Command)" in (box.folder / "gc.log").read_text()


def test_native_memory_adds_up_to_the_resident_set(box: Sandbox) -> None:
    with watched(box) as program:
        assert program.jcmd("VM.native_memory", "baseline") == "Baseline taken\n"
        program.do("churn")
        program.do("buffer")
        assert "Direct Buffers (reserved=32MB +32MB, committed=32MB +32MB)" in program.jcmd(
            "VM.native_memory", "summary.diff", "scale=MB"
        )
        total, *parts = map(int, re.findall(r"committed=(\d+)KB", program.jcmd("VM.native_memory")))
        resident = int(re.findall(r"Rss: +(\d+)", Path(f"/proc/{program.pid}/smaps_rollup").read_text())[0])
        assert abs(sum(parts) - total) <= len(parts) and abs(total - resident) < resident / 10, (total, parts, resident)
        assert parts[0] > 1000, "the program has filled Eden"


def test_every_collectors_pools_are_found_by_name_and_stay_in_order(box: Sandbox) -> None:
    for collector in ([], ["-XX:+UseG1GC"], ["-XX:+UseParallelGC"]):
        output = box.output("java", "-Xmx32m", *collector, "-cp", str(classes()), "Pools")
        assert re.fullmatch(r"CodeCache\n.*Eden Space\nMetaspace\n.*Old Gen\n.*Survivor Space\n", output), output


def test_jmx_serves_all_beans(box: Sandbox) -> None:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    with watched(box, "-Djava.rmi.server.hostname=127.0.0.1") as program:
        settings = ("host=127.0.0.1", f"port={port}", f"rmi.port={port}", "ssl=false", "authenticate=false")
        program.jcmd("ManagementAgent.start", *(f"jmxremote.{setting}" for setting in settings))
        assert "Agent: enabled" in program.jcmd("ManagementAgent.status")
        types, news, command_line = box.output("java", "-cp", str(classes()), "RemoteBeans", port).split("\n", 2)
        platform = "BufferPool ClassLoading Compilation DiagnosticCommand GarbageCollector HotSpotDiagnostic Logging"
        assert {*platform.split(), "Memory", "MemoryPool", "OperatingSystem", "Runtime", "Threading"} <= {
            *types.split()
        }
        assert news == "com.sun.management.gc.notification" and "java_command: Watched" in command_line
        program.jcmd("ManagementAgent.stop")
        assert "Agent: disabled" in program.jcmd("ManagementAgent.status")


def test_properties_start_the_jmx_agent(box: Sandbox) -> None:
    outcome = box.tool("java", "-Dcom.sun.management.config.file=absent", "-version")
    assert outcome.status == 1 and "Config file not found" in outcome.stderr, outcome


if system.RELEASE >= 21:

    def test_virtual_threads_are_dumped_to_a_file(box: Sandbox) -> None:
        with watched(box) as program:
            program.do("virtual")
            assert program.jcmd("Thread.dump_to_file", "-format=json", "threads").startswith("Created ")
            assert "exists" in program.jcmd("Thread.dump_to_file", "threads")
        containers = json.loads((box.folder / "threads").read_text())["threadDump"]["threadContainers"]
        assert any(
            "VirtualThread.park" in str(each["stack"]) for container in containers for each in container["threads"]
        )
