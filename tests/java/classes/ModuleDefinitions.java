// The VM's own checks of modules, which the class library normally keeps from firing, and its list of system packages.
// flags: --add-opens=java.base/java.lang=ALL-UNNAMED
// stress: 5003
import static support.Show.*;

import java.lang.module.ModuleDescriptor;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.Arrays;
import support.Loader;

public class ModuleDefinitions {
  static Module undefined(ClassLoader loader, String name) throws Exception {
    Constructor<Module> constructor = Module.class.getDeclaredConstructor(ClassLoader.class, ModuleDescriptor.class);
    constructor.setAccessible(true);
    return constructor.newInstance(loader, ModuleDescriptor.newModule(name).build());
  }

  static void call(String label, String name, Object... arguments) {
    Method method =
        Arrays.stream(Module.class.getDeclaredMethods()).filter(each -> each.getName().equals(name)).findAny().get();
    method.setAccessible(true);
    exec(label, () -> method.invoke(null, arguments));
  }

  static void define(String label, Module module, Object... packages) {
    call(label, "defineModule0", module, false, "1", "here", packages);
  }

  public static void main(String[] args) throws Exception {
    Loader loader = new Loader("modules", null);
    Module first = undefined(loader, "first");
    Module second = undefined(loader, "second");
    define("defined", first, "p", "p.q");
    define("same name", undefined(loader, "first"), "r");
    define("same package", second, "r", "p.q");
    define("bad package", second, "a;b");
    define("empty package", second, "");
    define("not a string", second, 1);
    define("reserved package", second, "java.evil");
    define("unnamed", loader.getUnnamedModule());
    define("null", null);
    define("java.base again", undefined(null, "java.base"));
    define("java.base elsewhere", undefined(loader, "java.base"));
    call("export to all", "addExportsToAll0", first, "p");
    call("export of no package", "addExportsToAll0", first, "r");
    call("export of null", "addExportsToAll0", first, null);
    call("export to null", "addExports0", first, "p", null);
    call("unnamed export of no package", "addExportsToAllUnnamed0", first, "r");
    call("unnamed export from null", "addExportsToAllUnnamed0", null, "p");
    call("read all unnamed", "addReads0", first, null);
    call("read from null", "addReads0", null, first);

    show("system package", Object.class.getPackage());
    show("listed", Arrays.stream(Package.getPackages()).anyMatch(each -> each.getName().equals("java.util")));
    show("never loaded", Arrays.stream(Package.getPackages()).anyMatch(each -> each.getName().equals("javax.crypto")));
  }
}
