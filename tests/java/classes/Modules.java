// The boot layer, and exports and readability as the VM enforces them in a layer made at run time.
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static support.Assembly.*;
import static support.Show.*;

import java.lang.module.*;
import java.util.*;
import support.Assembly;
import support.Loader;

public class Modules {
  static ModuleFinder finder(ModuleDescriptor... descriptors) {
    Map<String, ModuleReference> references = new HashMap<>();
    for (ModuleDescriptor descriptor : descriptors) {
      references.put(descriptor.name(), new ModuleReference(descriptor, null) {
        public ModuleReader open() {
          throw new UnsupportedOperationException();
        }
      });
    }
    return new ModuleFinder() {
      public Optional<ModuleReference> find(String name) {
        return Optional.ofNullable(references.get(name));
      }

      public Set<ModuleReference> findAll() {
        return new HashSet<>(references.values());
      }
    };
  }

  static Assembly user(String name, String used) {
    return type(name, OBJECT).running(code -> construct(code, used));
  }

  static void use(Loader loader, String name) {
    eval(name, () -> loader.call(name, "run").getClass().getModule());
  }

  public static void main(String[] args) throws Exception {
    show("modules", List.of(int.class.getModule(), String[].class.getModule(), java.sql.Date.class.getModule()));
    show("unnamed", Modules.class.getModule() == ClassLoader.getSystemClassLoader().getUnnamedModule());
    show("package", String.class.getPackage() + " " + Package.getPackage("java.util"));
    exec("closed", () -> String.class.getDeclaredField("value").setAccessible(true));

    ModuleFinder finder = finder(
        ModuleDescriptor.newModule("library").version("1.2").exports("api").packages(Set.of("inner", "late")).build(),
        ModuleDescriptor.newModule("client").exports("client").build());
    Configuration configuration =
        ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), Set.of("library", "client"));
    Loader loader = load(type("api/Open", OBJECT), type("inner/Closed", OBJECT), type("late/Late", OBJECT),
        user("client/Early", "api/Open"), user("client/Reader", "api/Open"), user("client/Prier", "inner/Closed"),
        user("client/Friend", "late/Late"), user("Stranger", "late/Late"), user("Public", "api/Open"),
        user("api/Failing", "no/Such"));
    ModuleLayer.Controller controller =
        ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), name -> loader);
    Module library = controller.layer().findModule("library").get();
    Module client = controller.layer().findModule("client").get();
    use(loader, "client.Early");
    controller.addReads(client, library).addExports(library, "late", client);
    for (String name : List.of("client.Reader", "client.Prier", "client.Friend", "Stranger", "Public"))
      use(loader, name);
    try {
      loader.call("api.Failing", "run");
    } catch (Throwable thrown) {
      show("frame", thrown.getStackTrace()[0]);
    }
    kind("defined twice", () -> ModuleLayer.boot().defineModules(configuration, name -> loader));
  }
}
