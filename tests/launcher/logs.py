"""Where the lines of -Xlog go, what stands before them, and what each topic says."""

import re

from tests.scenarios import Sandbox

COLLECT = "class Collect { public static void main(String[] a) { for (int i = 0; i < 10; i++) System.gc(); } }"
EXPLICIT = r"GC\(\d+\) Pause Full \(System\.gc\(\)\) \d+M->\d+M\(\d+M\) \d+\.\d{3}ms$"
BUSY = """
    class Busy {
      static Object kept;

      public static void main(String[] args) throws Exception {
        for (int i = 0; i < 3000; i++) kept = new byte[1000];
        Thread thread = new Thread("two\\nlines");
        thread.start();
        thread.join();
        System.out.println("done");
      }
    }
"""


def test_standard_streams(box: Sandbox) -> None:
    box.compile(".", {"Collect": COLLECT})
    outcome = box.tool("java", "-verbose:gc", "-Xlog:class+load:stderr:none", "Collect")
    prefix = r"^\[\d+\.\d{3}s\]\[info\]\[gc\] "
    assert len(re.findall(prefix + EXPLICIT, outcome.stdout, re.MULTILINE)) == 10, outcome
    assert "\nCollect source: file:" in outcome.stderr and "source:" not in outcome.stdout, outcome


def test_file(box: Sandbox) -> None:
    box.compile(".", {"Collect": COLLECT})
    outcome = box.tool("java", "-Xlog:gc*,safepoint:file=gç %p %t.log:tags,pid,utctime:filesize=64m", "Collect")
    assert (outcome.status, outcome.stdout, outcome.stderr) == (0, "", ""), outcome
    (log,) = box.folder.glob("gç * ????-??-??_??-??-??.log")
    prefix = rf"^\[\d{{4}}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{{3}}\+0000\]\[{log.name.split()[1]}\]\[gc +\] "
    assert len(re.findall(prefix + EXPLICIT, log.read_text(), re.MULTILINE)) == 10, log.read_text()


def test_rotation(box: Sandbox) -> None:
    box.compile(".", {"Collect": COLLECT})
    box.write("kept.log", "earlier run")
    assert box.output("java", "-Xloggc:kept.log", "-Xlog:gc:small.log::filecount=2,filesize=100", "Collect") == ""
    assert (box.folder / "kept.log.0").read_text() == "earlier run"
    sizes = {log.name: log.stat().st_size for log in box.folder.glob("small.log*")}
    assert set(sizes) == {"small.log", "small.log.0", "small.log.1"} and max(sizes.values()) < 200, sizes


def test_file_that_cannot_be_opened(box: Sandbox) -> None:
    outcome = box.tool("java", "-Xlog:gc:absent/gc.log", "-version")
    assert outcome.status == 1 and "'absent/gc.log': No such file" in outcome.stderr, outcome


def test_full_disk(box: Sandbox) -> None:
    box.compile(".", {"Busy": BUSY})
    outcome = box.tool("java", "-Xmn1m", "-Xlog:gc*:/dev/full", "Busy")
    message = "Could not write log file '/dev/full': No space left on device\n"
    assert (outcome.status, outcome.stdout, outcome.stderr) == (0, "done\n", message), outcome


def test_each_topic_of_the_help_is_logged(box: Sandbox) -> None:
    box.compile(".", {"Busy": BUSY})
    topics = set(re.findall(r"^  ([a-z+]+)=([a-z]+) ", box.output("java", "-Xlog:help"), re.MULTILINE))
    lines = box.output("java", "-Xmn1m", "-Xlog:all=trace::level,tags", "Busy").replace("done\n", "").splitlines()
    seen = set()
    for line in lines:
        parts = re.match(r"\[(\w+) *\]\[([a-z,]+) *\] ", line)
        assert parts, line
        seen.add((parts[2].replace(",", "+"), parts[1]))
    assert topics - seen == {("class+unload", "info")} and seen < topics, (topics, seen)


def test_verbose_options(box: Sandbox) -> None:
    box.compile(".", {"Busy": BUSY})
    for option, line in {
        "-verbose:class": r"\[class,load\] Busy source: file:",
        "-verbose:module": r"\[module,load\] java\.sql location: jrt:/java\.sql$",
        "-verbose:jni": r"\[debug\]\[jni,resolve\] \[Registering JNI native method java\.lang\.Thread\.start0\]$",
        "-XX:+PrintGCDetails": r"\[gc,heap *\] GC\(0\) Eden regions: 1->0\(\d+\)$",
        "-Xlog:class+init": r"\[class,init\] Initializing 'Busy'\(no method\)$",
    }.items():
        output = box.output("java", "-Xmn1m", option, "Busy")
        assert re.search(line, output, re.MULTILINE), (option, output[-2000:])


def test_a_link_is_appended_to(box: Sandbox) -> None:
    box.compile(".", {"Collect": COLLECT})
    target = box.write("kept.log", "earlier\n")
    (box.folder / "link.log").symlink_to(target)
    box.output("java", "-Xlog:gc:file=link.log", "Collect")
    assert target.read_text().startswith("earlier\n") and "Pause Full" in target.read_text()
