"""A seeded series of changes to a program's jars, which keep their size and time. Each must take effect.

The application's own jar never changes, and its hot loop inlines all that does. `--env SEED=N` chooses another series.
"""

import os
import random
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

from tests.scenarios import Sandbox
from tests.warm_cache import OPTIMIZED, Cache
from tools import system

JAR_SIZE = 16384
JAR_TIME = 1_600_000_000
MAIN = """
    public class Main {
      static final class Derived extends Base {
        int own = 3;
        Object link = this;
        int mix(int value) { return value + own++ + shared + inherited(value) + (link == this ? 1 : 2); }
      }
      static int step(int value, Derived derived, Base base, Shape shape) {
        java.util.function.IntUnaryOperator body = Library::body;
        value = body.applyAsInt(value) + Library.CONSTANT + Library.TEXT.length() + Library.counter++;
        value += shape.area(value) + shape.sides() + (shape instanceof Marked ? 11 : 0);
        value += Color.GREEN.ordinal() + Lazy.seed + (Library.things()[0] instanceof Base ? 5 : 6);
        if ((value & 1023) == 0) {
          try {
            value += Fragile.call(value) + Fragile.field;
            Library.fail();
          } catch (IllegalStateException e) {
            value += 1;
          } catch (RuntimeException | LinkageError e) {
            value += e.getClass().getName().hashCode();
          }
        }
        return Twin.pick(value) + derived.mix(value) + base.inherited(value) + new Derived().mix(value);
      }
      public static void main(String[] args) {
        Shape[] shapes = Library.shapes();
        Derived derived = new Derived();
        Base base = Library.base();
        int value = 1;
        for (int i = 0; i < 600_000; i++) {
          value = step(value, derived, base, shapes[i % shapes.length]);
          if (i % 200_000 == 0) System.gc();
        }
        System.out.println(value + " " + derived.own + " " + derived.describe());
      }
    }
"""
COMPILE_EACH = """
    public class CompileEach {
      public static void main(String[] folders) {
        for (String folder : folders) {
          var javac = javax.tools.ToolProvider.getSystemJavaCompiler();
          if (javac.run(null, null, null, "-XDstringConcat=inline", folder + "/Library.java") != 0) System.exit(1);
        }
      }
    }
"""
# All but the first make the application's references fail to link.
FRAGILE = [
    "class Fragile { static int field = 1; static int call(int value) { return value; } }",
    "class Fragile { static int field = 1; private static int call(int value) { return value; } }",
    "class Fragile { int field = 1; static int call(int value) { return value; } }",
    "class Fragile { static int field = 1 / Integer.valueOf(0); static int call(int value) { return value; } }",
    "interface Fragile { int field = 1; static int call(int value) { return value; } }",
    "",
]


@dataclass
class Version:
    chance: random.Random
    body: str = "value * 3 + 1"
    constant: str = "Integer.valueOf(5)"
    text: str = '"a".intern()'
    fields: list[str] = field(default_factory=list)
    methods: int = 0
    overrides: bool = False
    implementors: list[int] = field(default_factory=lambda: [0])
    colors: list[str] = field(default_factory=lambda: ["RED", "GREEN", "BLUE"])
    is_reparented: bool = False
    fragile: int = 0
    twins: tuple[str, str] = ("left.jar", "right.jar")

    def number(self) -> int:
        return self.chance.randrange(10, 100)

    def change_body(self) -> None:
        self.body = f"value * {self.number() | 1} {self.chance.choice('+-^')} {self.number()}"

    def change_constant(self) -> None:
        self.constant = self.chance.choice(["{}", "Integer.valueOf({})"]).format(self.number())
        self.text = self.chance.choice(['"{}"', '"{}".intern()']).format("a" * self.number())

    def change_superclass_fields(self) -> None:
        kinds = ["byte {} = 1", "int {} = 2", "long {} = 3", 'Object {} = "4"', "static int {} = 5"]
        chosen = self.chance.choices(kinds, k=len(self.fields) % 4 + 1)
        self.fields = [kind.format(f"field{i}") for i, kind in enumerate(chosen)]

    def change_superclass_methods(self) -> None:
        self.methods = (self.methods + 1) % 3
        self.overrides = not self.overrides

    def change_implementors(self) -> None:
        self.implementors = self.chance.sample(range(6), len(self.implementors) % 3 + 1)

    def change_enum_order(self) -> None:
        self.colors = [*self.colors[1:], self.colors[0]]

    def change_superclasses(self) -> None:
        self.is_reparented = not self.is_reparented

    def change_linkage(self) -> None:
        self.fragile = self.chance.choice([i for i in range(len(FRAGILE)) if i != self.fragile])

    def change_class_path_order(self) -> None:
        self.twins = (self.twins[1], self.twins[0])

    def library(self) -> str:
        shapes = "".join(
            f"class Shape{i} implements Shape{', Marked' * (i % 2)} {{ public int area(int v) {{ return v * {i + 2}; }}"
            f"{f' public int sides() {{ return {i}; }}' * (i % 3 == 0)} }}\n"
            for i in self.implementors
        )
        names = "".join(f" + field{i}" for i in range(len(self.fields)))
        return f"""
            interface Marked {{}}
            interface Shape {{ int area(int value); default int sides() {{ return 9; }} }}
            {shapes}
            class Base {{
              {"".join(f"{declaration}; " for declaration in self.fields)}
              int shared = 7;
              {"".join(f"int before{i}(int value) {{ return {i}; }} " for i in range(self.methods))}
              int inherited(int value) {{ return value >> {self.methods + 1}; }}
              String describe() {{ return "" + shared{names}; }}
            }}
            class Sibling extends Base {{ {"int inherited(int value) { return ~value; }" * self.overrides} }}
            enum Color {{ {", ".join(self.colors)} }}
            class Lazy {{ static int seed = Library.counter + {self.methods}; }}
            class Thing extends {"Object" if self.is_reparented else "Base"} {{}}
            class Failure extends {"Runtime" if self.is_reparented else "IllegalState"}Exception {{}}
            {FRAGILE[self.fragile]}
            class Library {{
              static final Object[] THINGS = {{new Thing()}};
              static Object[] things() {{ return THINGS; }}
              static void fail() {{ throw new Failure(); }}
              static final int CONSTANT = {self.constant};
              static final String TEXT = {self.text};
              static int counter;
              static int body(int value) {{ return {self.body}; }}
              static Base base() {{ return new Sibling(); }}
              static Shape[] shapes() {{
                return new Shape[] {{{", ".join(f"new Shape{i}()" for i in self.implementors)}}};
              }}
            }}
        """


CHANGES = [change for name, change in vars(Version).items() if name.startswith("change_")]


def write_jar(path: Path, classes: Path) -> None:
    """In place, with the size and time that every version has."""
    with zipfile.ZipFile(path, "w") as jar:
        for file in sorted(classes.glob("*.class")):
            jar.writestr(zipfile.ZipInfo(file.name), file.read_bytes())
    padding = JAR_SIZE - path.stat().st_size
    with zipfile.ZipFile(path, "a") as jar:
        jar.comment = b" " * padding
    os.utime(path, (JAR_TIME, JAR_TIME))
    assert path.stat().st_size == JAR_SIZE


def test_every_change_takes_effect(box: Sandbox) -> None:
    version = Version(random.Random(int(box.subject.environment.get("SEED", "1"))))
    steps: list[tuple[Path, tuple[str, str]]] = []
    for change in [None, *version.chance.sample(CHANGES * 2, len(CHANGES) * 2)]:
        if change:
            change(version)
        steps.append((box.write(f"version{len(steps)}/Library.java", version.library()).parent, version.twins))
    driver = box.write("CompileEach.java", COMPILE_EACH)
    system.run_checked([system.HOTSPOT / "bin/java", *system.QUICK_START, driver, *(folder for folder, _ in steps)])
    for side, operator in (("left", "+"), ("right", "^")):
        box.compile(side, {"Twin": f"class Twin {{ static int pick(int value) {{ return value {operator} 77; }} }}"})
    box.compile("main", {"Main": MAIN}, "-cp", "version0:left")
    for name in ("left", "right", "main"):
        write_jar(box.folder / f"{name}.jar", box.folder / name)

    cache = Cache(box)
    outputs = set()
    for folder, twins in steps:
        write_jar(box.folder / "library.jar", folder)
        arguments = ["-cp", ":".join(["main.jar", "library.jar", *twins]), "Main"]
        outcome = cache.run_as_cold(*arguments)
        assert outcome.status == 0, outcome
        assert cache.run(*arguments) == outcome, f"the second run of {folder}"
        outputs.add(outcome.stdout)
    assert len(outputs) > len(steps) * 2 // 3, "the changes do not show in the output"
    assert cache.count(OPTIMIZED) > 0, cache.command("explain")
