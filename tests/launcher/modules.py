"""The module and boot-path options have the same effect as on HotSpot."""

from tests.scenarios import Sandbox


def library(answer: str) -> str:
    members = f'private static int n; public static Object get() {{ return "{answer}"; }}'
    return f"package inner; public class Secret {{ {members} }}"


def build_modules(box: Sandbox) -> None:
    main = """
        package app;

        public class Main {
          public static void main(String[] args) throws Exception {
            Module own = Main.class.getModule();
            System.out.println(own + " " + ModuleLayer.boot().findModule("library"));
            try {
              System.out.println(inner.Secret.get());
              System.out.println(inner.Secret.class.getDeclaredField("n").trySetAccessible());
            } catch (LinkageError e) {
              System.out.println(e.getClass());
            }
          }
        }
    """
    box.compile("modules/library", {"module-info": "module library {}", "Secret": library("original")})
    options = "-p modules/library --add-modules library --add-reads app=library --add-exports library/inner=app"
    box.compile("modules/app", {"module-info": "module app {}", "Main": main}, *options.split())


def test_module_path(box: Sandbox) -> None:
    build_modules(box)
    box.compile("patch", {"Secret": library("patched")})
    flags: list[str] = []
    outputs = set()
    for more in (
        "--module-path modules",
        "--add-modules library --add-reads app=library",
        "--add-exports library/inner=app",
        "--add-opens=library/inner=app",
        "--patch-module library=patch",
    ):
        flags += more.split()
        outputs.add(box.like_hotspot("java", *flags, "-m", "app/app.Main"))
    assert len(outputs) == 5, outputs
    box.like_hotspot("java", "-p", "modules", "--describe-module", "library")
    box.like_hotspot("java", "--limit-modules", "java.sql", "--list-modules")


def test_boot_classes(box: Sandbox) -> None:
    main = """
        class Main {
          public static void main(String[] args) throws Exception {
            Class<?> type = Class.forName(args[0]);
            System.out.println(type.getClassLoader() + " " + type.getModule().getName() + " " + type.getPackage());
          }
        }
    """
    box.compile("main", {"Main": main})
    box.compile("boot", {"Extra": "package extra; public class Extra {}"})
    box.compile("base", {"Added": "package java.lang; class Added {}"}, "--patch-module", "java.base=sources/base")
    box.output("jar", "cf", "boot.jar", "-C", "boot", ".")
    for path in ("boot", "absent:boot.jar"):
        output = box.like_hotspot("java", f"-Xbootclasspath/a:{path}", "-cp", "main:boot", "Main", "extra.Extra")
        assert output.startswith("null null"), output
    box.like_hotspot("java", "--patch-module", "java.base=base", "-cp", "main", "Main", "java.lang.Added")
