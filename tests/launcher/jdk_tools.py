"""The JDK's tools work from the home's bin/."""

from tests.scenarios import Sandbox
from tools import system

HELLO = """
    public class Hello {
      public static void main(String[] args) {
        java.util.List.of(args).forEach(name -> System.out.println("Hello, " + name));
      }
    }
"""

PROCESSOR = """
    import java.util.Set;
    import javax.annotation.processing.*;
    import javax.lang.model.SourceVersion;
    import javax.lang.model.element.*;

    @SupportedAnnotationTypes("java.lang.Deprecated")
    @SupportedSourceVersion(SourceVersion.RELEASE_17)
    public class Namer extends AbstractProcessor {
      public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
        for (Element element : round.getElementsAnnotatedWith(Deprecated.class)) {
          try (var out = processingEnv.getFiler().createSourceFile("Names").openWriter()) {
            out.write("interface Names { String OLD = \\"" + element + "\\"; }");
          } catch (java.io.IOException e) {
            throw new IllegalStateException(e);
          }
        }
        return false;
      }
    }
"""


def test_source_launcher(box: Sandbox) -> None:
    box.write("Hello.java", HELLO)
    assert box.output("java", "Hello.java", "wörld") == "Hello, wörld\n"


def test_javac(box: Sandbox) -> None:
    box.compile("expected", {"Hello": HELLO})
    box.output("javac", "-d", "actual", "sources/expected/Hello.java")
    assert (box.folder / "actual/Hello.class").read_bytes() == (box.folder / "expected/Hello.class").read_bytes()
    box.write("Wrong.java", "class Wrong { int number = missing(); }")
    box.like_hotspot("javac", "Wrong.java", status=1)


def test_annotation_processor(box: Sandbox) -> None:
    box.compile("processor", {"Namer": PROCESSOR})
    box.write(
        "Old.java", "@Deprecated class Old { public static void main(String[] a) { System.out.print(Names.OLD); } }"
    )
    box.output("javac", "-processorpath", "processor", "-processor", "Namer", "Old.java")
    assert box.output("java", "Old") == "Old"


def test_javap(box: Sandbox) -> None:
    box.compile(".", {"Hello": HELLO})
    assert "invokedynamic" in box.like_hotspot("javap", "-v", "-p", "Hello.class", "java.util.Optional")


def test_jar(box: Sandbox) -> None:
    box.compile("classes", {"Hello": HELLO})
    box.output("jar", "--create", "--file", "ä b.jar", "--main-class", "Hello", "-C", "classes", ".")
    assert "Hello.class" in box.like_hotspot("jar", "tf", "ä b.jar")
    assert box.output("java", "-jar", "ä b.jar", "jar") == "Hello, jar\n"


def test_invocation_api(box: Sandbox) -> None:
    box.compile(".", {"Hello": HELLO})
    tests = system.ROOT / "tests"
    system.compile_c(f"-I{tests}", "-o", box.folder / "embed", tests / "launcher/embed.c")
    expected = system.run([box.folder / "embed", system.HOTSPOT / "lib/server/libjvm.so"], box.folder)
    actual = box.run(box.folder / "embed", box.subject.home / "lib/server/libjvm.so")
    assert expected.status == 0 and "Hello, C" in expected.stdout, expected
    assert actual == expected, f"{actual}\nbut on HotSpot, {expected}"
