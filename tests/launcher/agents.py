"""Agents, redefinition, attaching and debugging. The programs are in tests/agents/."""

import os
import re
import subprocess
import sys
import zipfile

from tests.background import running
from tests.harness import TESTS
from tests.scenarios import Sandbox
from tests.watched import watched
from tools import system

MANIFEST = "Premain-Class: Agent\nAgent-Class: Agent\nCan-Redefine-Classes: true\nCan-Retransform-Classes: true\n"
AGENT = "-javaagent:agent.jar"

SUBJECT = """
    class Subject {
      int calls;
      %(mark)s String name() { calls++; return "%(name)s"; }
      java.util.function.Supplier<String> lambda() { return () -> "%(name)s lambda"; }
      String around(java.util.concurrent.Callable<?> middle) throws Exception {
        middle.call();
        return "%(name)s frame, " + name() + " call";
      }%(gap)s
      Exception failure() { return new Exception(); }
    }
"""
VIRTUAL_DEBUGGEE = """
    public class VirtualDebuggee {
      static Thread parked;

      static void idle(String secret) {
        java.util.concurrent.locks.LockSupport.park();
      }

      static int work(int number) throws Exception {
        int doubled = number * 2;
        Thread.sleep(5);
        return doubled;
      }

      public static void main(String[] args) throws Exception {
        parked = Thread.startVirtualThread(() -> idle("kept"));
        while (parked.getState() != Thread.State.WAITING) Thread.sleep(1);
        var task = new java.util.concurrent.FutureTask<>(() -> work(4));
        Thread.ofVirtual().name("worker").start(task);
        System.out.println(task.get());
      }
    }
"""
EDITED = """
    public class Edited {
      %s
      static int answer(int question) {
        return %s;
      }

      public static void main(String[] args) {
        System.out.println("running");
        while (answer(6) == 6) Thread.yield();
        System.out.println("answer " + answer(6));
      }
    }
"""
# Asks the VM for its properties, as the user with that number.
ATTACH_CLIENT = """
import os, socket, sys
os.seteuid(int(sys.argv[2]))
with socket.socket(socket.AF_UNIX) as client:
    try:
        client.connect(sys.argv[1])
        client.sendall(b"1\\0properties\\0\\0\\0\\0")
        print(client.recv(1))
    except ConnectionError:
        print(b"")
    except PermissionError:
        print("denied")
"""
OTHER = "class Other %s { %s static int number() { return %d; } }"


def prepare(box: Sandbox, *names: str, **sources: str) -> None:
    """Compiles the programs into the sandbox, and makes agent.jar."""
    programs = {name: (TESTS / "agents" / f"{name}.java").read_text() for name in ("Agent", *names)}
    box.compile(".", programs | sources, "-g")
    with zipfile.ZipFile(box.folder / "agent.jar", "w") as jar:
        jar.writestr("META-INF/MANIFEST.MF", MANIFEST)


def tool_on_hotspot(box: Sandbox, *arguments: str) -> str:
    outcome = box.run(system.HOTSPOT / "bin" / "java", "-XX:TieredStopAtLevel=1", *arguments)
    assert outcome.status == 0, outcome
    return outcome.stdout


def test_an_agent_that_fails_to_load_is_named(box: Sandbox) -> None:
    for option, name in (("-javaagent:", "absent.jar"), ("-agentlib:", "absent"), ("-agentpath:", "/absent.so")):
        outcome = box.tool("java", option + name, "-version")
        assert outcome.status == 1 and name in outcome.stderr, outcome
    prepare(box, Failing="class Failing { public static void premain(String text) { throw new Error(text); } }")
    for jar, manifest in (("failing.jar", "Premain-Class: Failing\n"), ("nameless.jar", "Manifest-Version: 1.0\n")):
        with zipfile.ZipFile(box.folder / jar, "w") as archive:
            archive.writestr("META-INF/MANIFEST.MF", manifest)
    outcome = box.tool("java", "-javaagent:nameless.jar", "-version")
    assert outcome.status == 1 and "nameless.jar" in outcome.stderr, outcome
    outcome = box.run(
        "sh", "-c", 'ulimit -c 0; exec "$0" -javaagent:failing.jar -version', box.subject.home / "bin/java"
    )
    assert outcome.status != 0 and "at Failing.premain" in outcome.stderr, outcome


def test_transformers_rewrite_classes(box: Sandbox) -> None:
    prepare(box, "Transforming")
    assert box.like_hotspot("java", AGENT, "Transforming").startswith("AAA BBB\nAAA bbb\n")


def test_a_native_agent_sees_what_it_sees_on_hotspot(box: Sandbox) -> None:
    prepare(box, "Inspected")
    library = box.folder / "libInspected.so"
    system.compile_c("-std=c23", "-shared", "-o", library, TESTS / "agents" / "Inspected.c")
    output = box.like_hotspot("java", "-Xmx32m", "-Xlog:disable", f"-agentpath:{library}=some,options", "Inspected")
    assert "freed 3\n" in output and output.endswith("exhausted 3\ncaught\ndeath\nunloaded\n"), output


def test_a_batch_is_redefined_whole_or_not_at_all(box: Sandbox) -> None:
    first = SUBJECT % {"name": "first", "mark": "", "gap": ""}
    prepare(box, "Redefining", Subject=first, Other=OTHER % ("", "", 1))
    second = SUBJECT % {"name": "second", "mark": '@Deprecated(since = "2")', "gap": "\n\n"}
    box.compile("second", {"Subject": second, "Other": OTHER % ("", "", 2)})
    box.compile("with_field", {"Other": OTHER % ("", "int added;", 2)})
    box.compile("with_method", {"Other": OTHER % ("", "void added() {}", 2)})
    box.compile("with_super", {"Other": OTHER % ("extends Exception", "", 2)})
    outcome = box.tool("java", AGENT, "Redefining")
    assert outcome.stdout == tool_on_hotspot(box, AGENT, "Redefining"), outcome
    assert "first 1\nfirst frame, second call\n" in outcome.stdout, outcome
    assert "Cannot redefine Other: it adds the method added()V" in outcome.stderr, outcome
    for reason in ("its fields differ", "its supertypes differ", "ClassFormatError", "VerifyError: Bad type"):
        assert re.search(f"Cannot redefine Other: .*{reason}", outcome.stderr), (reason, outcome)


def test_every_call_after_a_swap_sees_the_new_code(box: Sandbox) -> None:
    prepare(box, "HotRedefinition")
    for seed, flags in enumerate((["-Xmn1m"], ["-Xbatch"], ["-XX:GCStressInterval=2000"])):
        assert box.output("java", AGENT, *flags, "HotRedefinition", str(seed), "60") == "60 swaps\n"


def test_tools_attach_on_demand(box: Sandbox) -> None:
    prepare(box, "Attaching")
    assert tool_on_hotspot(box, "Attaching", str(box.subject.home), *box.subject.flags).splitlines() == [
        "listens unasked: false",
        "rw-------",
        "some options",
        "Attaching$Target",
        "AgentLoadException true",
        *["true"] * 3,
        "status 0, socket left: false",
    ]


def test_only_the_owner_and_root_may_attach(box: Sandbox) -> None:
    with watched(box) as program:
        program.jcmd("VM.version")
        socket = f"/tmp/.java_pid{program.pid}"

        def answer_to(user: int) -> str:
            return box.run(sys.executable, "-c", ATTACH_CLIENT, socket, str(user)).stdout.strip()

        assert answer_to(os.geteuid()) == "b'0'" and os.stat(socket).st_mode & 0o077 == 0
        if os.geteuid() == 0:
            assert answer_to(65534) == "denied"
            # The VM checks its peer too.
            os.chmod(socket, 0o666)
            assert answer_to(65534) == "b''"


def test_attaching_can_be_disabled(box: Sandbox) -> None:
    prepare(box, "Attaching")
    impatient = "-Dsun.tools.attach.attachTimeout=300"
    output = tool_on_hotspot(box, impatient, "Attaching", str(box.subject.home), "-XX:+DisableAttachMechanism")
    assert output == "listens unasked: false\nrefused\nstatus 0, socket left: false\n"


def test_a_debugger_sees_what_it_sees_on_hotspot(box: Sandbox) -> None:
    prepare(box, "Debugging", "Debuggee")
    expected = tool_on_hotspot(box, "Debugging", str(system.HOTSPOT), "Debuggee")
    assert "leaf returns 70000" in expected, expected
    for mode in ("-Xint", "-Xbatch"):
        actual = tool_on_hotspot(box, "Debugging", str(box.subject.home), mode, "Debuggee")
        assert actual == expected, f"with {mode}:\n{actual}\non HotSpot:\n{expected}"


def test_a_debugger_sees_the_same_over_stored_code(box: Sandbox) -> None:
    prepare(box, "Debugging", "Debuggee")
    expected = tool_on_hotspot(box, "Debugging", str(system.HOTSPOT), "Debuggee")
    options = ["-Xbatch", f"-XX:WarmCacheDir={box.folder}/cache"]
    idle = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0"
    for _ in range(2):
        box.output("java", *options, "Debuggee")
    # An idle debugger runs the code that was stored without one.
    outcome = box.tool("java", *options, idle, "-XX:+PrintCompilation", "-XX:+PrintJdkImage", "Debuggee")
    assert re.search(r"Debuggee::round.*stored", outcome.stdout) and "image is used\n" in outcome.stderr, outcome
    # The first session finds code that has no dead locals, and the second code that has inlined what gets breakpoints.
    for _ in range(2):
        actual = tool_on_hotspot(box, "Debugging", str(box.subject.home), *options, "Debuggee")
        assert actual == expected, f"{actual}\non HotSpot:\n{expected}"


def test_jdb_attaches_evaluates_and_swaps_in_a_new_method(box: Sandbox) -> None:
    box.compile(".", {"Edited": EDITED % ("", "question")}, "-g")
    box.compile("new", {"Edited": EDITED % ("static int times() { return 7; }", "question * times()")}, "-g")
    agent = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"
    tools, environment = box.subject.home / "bin", box.subject.environment
    java: system.Command = [tools / "java", agent, "-XX:+AllowEnhancedClassRedefinition", "Edited"]
    with running(java, box.folder / "java.log", environment) as debuggee:
        debuggee.wait_for_text("running")
        address = "127.0.0.1:" + re.findall(r"address: (\d+)", debuggee.output())[0]
        with running([tools / "jdb", "-attach", address], box.folder / "jdb.log", environment, subprocess.PIPE) as jdb:
            for command, reply in (
                ("stop in Edited.answer", "main[1]"),
                ("locals", "question = 6"),
                ("print java.lang.Math.max(question, 9)", "= 9"),
                ("redefine Edited new/Edited.class\nmethods Edited", "Edited times()"),
                ("cont", "The application exited"),
            ):
                jdb.send(command)
                jdb.wait_for_text(reply)
        debuggee.wait_for_text("answer 42")


def test_a_late_debugger_is_refused_what_was_dropped_and_sees_the_rest(box: Sandbox) -> None:
    prepare(box, "Debugging", "LateDebuggee")
    expected = tool_on_hotspot(box, "Debugging", str(system.HOTSPOT), "LateDebuggee")
    session = ("Debugging", str(box.subject.home), "-Xbatch")
    actual = tool_on_hotspot(box, *session, "-XX:+KeepLocalsAlive", "LateDebuggee")
    assert actual == expected, f"{actual}\non HotSpot:\n{expected}"

    # Only the call of `serve` that was going on lacks anything: compiled at first, then interpreted.
    *old_call, next_call, total = expected.splitlines()
    old_call = [re.sub(r'(spent|stamp|size)=("spent"|7|12)', r"\1=(refused)", line) for line in old_call]
    *seen, warning, last = tool_on_hotspot(box, *session, "LateDebuggee").splitlines()
    assert (seen, last) == ([*old_call, "not popped", next_call], total), "\n".join([*seen, last])
    assert 'unused="unused"' in seen[1] and "-XX:+KeepLocalsAlive" in warning, warning


if system.RELEASE >= 21:

    def test_a_debugger_steps_a_virtual_thread_across_a_sleep(box: Sandbox) -> None:
        prepare(box, "Debugging", VirtualDebuggee=VIRTUAL_DEBUGGEE)
        output = tool_on_hotspot(box, "Debugging", str(box.subject.home), "VirtualDebuggee")
        assert output == tool_on_hotspot(box, "Debugging", str(system.HOTSPOT), "VirtualDebuggee"), output
        assert output.endswith('"kept"\n100\n'), output


LINGERING = r"""
    #include <jvmti.h>
    #include <semaphore.h>

    static JavaVM* machine;
    static sem_t asked, answered;

    static void linger(jvmtiEnv* tool, JNIEnv* env, void* unused) {
      sem_wait(&asked);
      printf("GetEnv gives %d\n", (*machine)->GetEnv(machine, (void**)&env, JNI_VERSION_1_2));
      fflush(stdout);
      sem_post(&answered);
    }

    static void start(jvmtiEnv* tool, JNIEnv* env, jthread main_thread) {
      jclass type = (*env)->FindClass(env, "java/lang/Thread");
      jobject thread = (*env)->NewObject(env, type, (*env)->GetMethodID(env, type, "<init>", "()V"));
      (*tool)->RunAgentThread(tool, thread, linger, NULL, JVMTI_THREAD_NORM_PRIORITY);
    }

    JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
      jvmtiEnv* tool;
      jvmtiEventCallbacks callbacks = {.VMInit = start};
      machine = vm;
      sem_init(&asked, 0, 0);
      sem_init(&answered, 0, 0);
      (*vm)->GetEnv(vm, (void**)&tool, JVMTI_VERSION_1_2);
      (*tool)->SetEventCallbacks(tool, &callbacks, sizeof callbacks);
      return (*tool)->SetEventNotificationMode(tool, JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, NULL);
    }

    __attribute__((destructor)) static void end(void) {
      sem_post(&asked);
      sem_wait(&answered);
    }
"""


def test_an_agents_thread_keeps_its_environment_to_the_end(box: Sandbox) -> None:
    box.write("lingering.c", LINGERING)
    box.write("Idle.java", "class Idle { public static void main(String[] args) { System.out.println(1); } }")
    system.compile_c("-shared", "-fPIC", "-o", box.folder / "lingering.so", box.folder / "lingering.c")
    assert box.output("java", f"-agentpath:{box.folder}/lingering.so", "Idle.java") == "1\nGetEnv gives 0\n"
