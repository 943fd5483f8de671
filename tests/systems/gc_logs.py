"""Two independent parsers read the GC log of each collector, and find its pauses."""

import re

from bench import artifacts
from tests.launcher.collectors import CHURN
from tests.scenarios import Sandbox
from tools import system

TOOLKIT = ("com.microsoft.gctoolkit:gctoolkit-parser:3.0.4", "com.microsoft.gctoolkit:gctoolkit-vertx:3.0.4")
VIEWER = "com.github.chewiebug:gcviewer:1.36"
COLLECTORS = {
    "": "G1",
    "UseG1GC": "G1",
    "UseSerialGC": "Serial",
    "UseParallelGC": "Parallel",
    "UseParNewGC": "Parallel",
    "UseConcMarkSweepGC": "CMS",
}
# Each prints the collector that it has recognised, and then each pause: megabytes before and after, and microseconds.
WITH_TOOLKIT = """
    import com.microsoft.gctoolkit.event.GCEvent;
    import com.microsoft.gctoolkit.event.MemoryPoolSummary;
    import com.microsoft.gctoolkit.event.g1gc.G1GCPauseEvent;
    import com.microsoft.gctoolkit.event.generational.GenerationalGCPauseEvent;
    import com.microsoft.gctoolkit.io.SingleGCLogFile;
    import com.microsoft.gctoolkit.jvm.Diary;
    import com.microsoft.gctoolkit.message.*;
    import com.microsoft.gctoolkit.parser.*;

    class Toolkit implements JVMEventChannel {
      public void registerListener(JVMEventChannelListener listener) {}
      public void close() {}

      public void publish(ChannelName channel, com.microsoft.gctoolkit.event.jvm.JVMEvent event) {
        MemoryPoolSummary heap = event instanceof G1GCPauseEvent pause ? pause.getHeap()
            : event instanceof GenerationalGCPauseEvent pause ? pause.getHeap() : null;
        if (heap == null) return;
        System.out.println((heap.getOccupancyBeforeCollection() >> 10) + " "
            + (heap.getOccupancyAfterCollection() >> 10) + " " + Math.round(event.getDuration() * 1e6));
      }

      public static void main(String[] args) throws Exception {
        var file = new SingleGCLogFile(java.nio.file.Path.of(args[0]));
        Diary diary = file.diary();
        System.out.println(diary.isG1GC() ? "G1" : diary.isCMS() ? "CMS" : diary.isPSYoung() ? "Parallel"
            : diary.isDefNew() ? "Serial" : "unknown");
        GCLogParser parser = diary.isG1GC() ? new UnifiedG1GCParser() : new UnifiedGenerationalParser();
        parser.diary(diary);
        parser.publishTo(new Toolkit());
        file.stream().forEach(parser::receive);
      }
    }
"""
WITH_VIEWER = """
    import com.tagtraum.perf.gcviewer.imp.DataReaderFacade;
    import com.tagtraum.perf.gcviewer.model.*;

    class Viewer {
      public static void main(String[] args) throws Exception {
        GCModel model = new DataReaderFacade().loadModel(new GcResourceFile(args[0]));
        model.getStopTheWorldEvents().forEachRemaining(pause -> System.out.println((pause.getPreUsed() >> 10) + " "
            + (pause.getPostUsed() >> 10) + " " + Math.round(pause.getPause() * 1e6)));
      }
    }
"""
# The beans count the collections apart from the log.
COUNTED = """
    import java.lang.management.*;

    class Counted {
      public static void main(String[] args) throws Exception {
        Churn.main(args);
        System.gc();
        var beans = ManagementFactory.getGarbageCollectorMXBeans();
        System.out.println(beans.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum());
      }
    }
"""
PAUSE = re.compile(r"\] GC\(\d+\) Pause .* (\d+)M->(\d+)M\(\d+M\) (\d+)\.(\d{3})ms$", re.MULTILINE)


def test_parsers_find_every_pause(box: Sandbox) -> None:
    toolkit, viewer = artifacts.class_path(*TOOLKIT), artifacts.class_path(VIEWER)
    sources = {"Churn": CHURN, "Counted": COUNTED, "Toolkit": WITH_TOOLKIT, "Viewer": WITH_VIEWER}
    box.compile(".", sources, "-cp", f"{toolkit}:{viewer}")

    def parse(class_path: str, main: str, log: str) -> list[str]:
        outcome = box.run(system.HOTSPOT / "bin/java", *system.QUICK_START, "-cp", f".:{class_path}", main, log)
        assert outcome.status == 0 and not re.search("WARNING|SEVERE", outcome.stderr), (log, outcome)
        return outcome.stdout.splitlines()

    for flag, collector in COLLECTORS.items():
        logs = [f"-Xlog:gc*:{flag}.log:time,uptime,level,tags", f"-Xlog:gc:{flag}-brief.log"]
        output = box.output("java", *([f"-XX:+{flag}"] if flag else []), "-Xmx48m", "-Xmn2m", *logs, "Counted")
        text = (box.folder / f"{flag}.log").read_text()
        pauses = [f"{before} {after} {int(millis + micros)}" for before, after, millis, micros in PAUSE.findall(text)]
        counted = int(output.split()[-1])
        assert 10 < len(pauses) - text.count("Pause Remark ") <= counted <= len(pauses), (flag, counted, len(pauses))
        for log in (f"{flag}.log", f"{flag}-brief.log"):
            assert parse(viewer, "Viewer", log) == pauses, log
        assert parse(toolkit, "Toolkit", f"{flag}.log") == [collector, *pauses], flag
