// Classes with very many supertypes, or very many paths to them, load and initialise in reasonable time.
// HotSpot does not finish the lattice, hence the expected output.
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// stress: 1009
import static support.Assembly.*;
import static support.Show.*;

import java.lang.invoke.MethodHandles;
import support.Assembly;
import support.Loader;

public class LargeHierarchies {
  static final int LEVELS = 48;
  static final int DEPTH = 1000;

  static Class<?> define(Loader loader, Assembly assembly) throws ClassNotFoundException {
    loader.define(assembly.name, assembly.bytes());
    return Class.forName(assembly.name, true, loader);
  }

  static Object lattice() throws ReflectiveOperationException {
    Assembly root = anInterface("Root");
    Loader loader = load(root);
    String[] below = {root.name};
    for (int level = 0; level < LEVELS; level++) {
      String[] names = {"Left" + level, "Right" + level};
      for (String name : names) define(loader, anInterface(name, below));
      below = names;
    }
    Object top = define(loader, type("Top", OBJECT, below)).getConstructor().newInstance();
    try {
      return MethodHandles.publicLookup().findStaticGetter(top.getClass(), "absent", int.class);
    } catch (NoSuchFieldException expected) {
      return loader.loadClass(root.name).isInstance(top);
    }
  }

  static Object chain() throws ClassNotFoundException {
    Loader loader = load();
    Class<?> last = Object.class;
    for (int depth = 0; depth < DEPTH; depth++) {
      last = define(loader, type("Link" + depth, last.getName().replace('.', '/')));
    }
    Class<?> middle = loader.loadClass("Link" + DEPTH / 2);
    return middle.isAssignableFrom(last) + " " + last.isAssignableFrom(middle);
  }

  public static void main(String[] args) {
    eval("lattice", LargeHierarchies::lattice);
    eval("chain", LargeHierarchies::chain);
  }
}
