"""-Xcheck:jni stops or warns of each kind of mistake, and leaves correct code alone."""

from pathlib import Path

from tests.scenarios import Sandbox
from tools import system

CARELESS = """
    class Careless {
      static int shared;
      int number;

      void take(double real, Object object) {}
      native void err(String name);

      public static void main(String[] args) {
        System.loadLibrary("careless");
        for (int i = 0; i < 2; i++) new Careless().err(args[0]);
      }
    }
"""
BAD_REFERENCE = "Bad global or local ref passed to JNI"
WRONG_METHOD = "Wrong object class or methodID passed to JNI call"
FATAL = {
    "stale": BAD_REFERENCE,
    "deleted": BAD_REFERENCE,
    "argument": BAD_REFERENCE,
    "not global": "Invalid global JNI handle passed to DeleteGlobalRef",
    "not local": "Invalid local JNI handle passed to DeleteLocalRef",
    "null class": "JNI received a null class",
    "not a class": "JNI received a class argument that is not a class",
    "not a string": "JNI string operation received a non-string",
    "not a throwable": "JNI Throw or ThrowNew received a class argument that is not a Throwable",
    "thread": "Using JNIEnv in non-Java thread",
    "field type": "Field type (instance) mismatch",
    "static field": "Static field ID passed to JNI",
    "instance field": "Non-static field ID passed to JNI",
    "null object": "Null object passed to JNI",
    "receiver": WRONG_METHOD,
    "no method": WRONG_METHOD,
    "not an array": "Non-array passed to JNI array operations",
    "element type": "Array element type mismatch in JNI",
    "foreign memory": "ReleaseIntArrayElements called on something not allocated by GetIntArrayElements",
    "overrun": "ReleaseIntArrayElements: failed bounds check",
}
WARNINGS = {
    "pending": "WARNING in native method: JNI call made with exception pending\n\tat Careless.err(Native Method)\n",
    "unchecked": "WARNING in native method: JNI call made without checking exceptions when required to from CallVoid",
    "critical": "Warning: Calling other JNI functions in the scope of Get/ReleasePrimitiveArrayCritical",
}
OPTIONS = ["-Xcheck:jni", "-XX:-CreateCoredumpOnCrash", "-Djava.library.path=.", "Careless"]


def test_mistakes_are_named(box: Sandbox) -> None:
    box.compile(".", {"Careless": CARELESS})
    system.compile_c("-shared", "-o", box.folder / "libcareless.so", Path(__file__).with_suffix(".c"))
    assert box.output("java", *OPTIONS, "none") == ""
    for mistake, message in FATAL.items():
        outcome = box.tool("java", *OPTIONS, mistake)
        assert outcome.status == 1 and outcome.stdout.startswith(f"FATAL ERROR in native method: {message}"), outcome
        assert mistake == "thread" or "\tat Careless.main(Careless.java:10)" in outcome.stdout, outcome
    for mistake, message in WARNINGS.items():
        output = box.output("java", *OPTIONS, mistake)
        assert output.count(message) == 2, output


def test_the_jdks_own_natives_pass(box: Sandbox) -> None:
    box.write("Work.java", "class Work {}")
    assert box.output("javac", "-J-Xcheck:jni", "Work.java") == ""
    assert box.output("jar", "-J-Xcheck:jni", "cf", "work.jar", "Work.class") == ""
    assert box.output("jar", "-J-Xcheck:jni", "tf", "work.jar").split()[-1] == "Work.class"
