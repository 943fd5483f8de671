// Method selection (JVMS 5.4.6) in hierarchies that only separate compilation produces.
// flags: -Xbatch --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// stress: 503
import static support.Assembly.*;
import static support.Show.*;

import jdk.internal.org.objectweb.asm.Opcodes;
import support.Assembly;
import support.Loader;

public class Selection implements Opcodes {
  static final String M = "()Ljava/lang/Object;";

  /** Calls `owner.m()` on a new C, from the package p. */
  static void call(String label, int opcode, String owner, Assembly... classes) {
    Loader loader = load(classes).add("p.Caller",
        type("p/Caller", OBJECT)
            .running(code -> {
              construct(code, classes[classes.length - 1].name);
              code.visitMethodInsn(opcode, owner, "m", M, opcode == INVOKEINTERFACE);
            })
            .bytes());
    hot(label, () -> run(label, loader, "p.Caller"));
  }

  // HotSpot's tiers word these errors differently, and for a conflict its interpreter throws a subclass.
  static Object run(String label, Loader loader, String caller) throws Throwable {
    try {
      return loader.call(caller, "run");
    } catch (IncompatibleClassChangeError e) {
      return label.startsWith("conflict") ? IncompatibleClassChangeError.class : e.getClass();
    }
  }

  static Assembly withDefault(String name, String... parents) {
    return anInterface(name, parents).answering(ACC_PUBLIC);
  }

  static Assembly withAbstract(String name, String... parents) {
    return anInterface(name, parents).declare(ACC_PUBLIC | ACC_ABSTRACT, "m", M);
  }

  static void defaults(int opcode, String owner) {
    String via = " via " + owner;
    call("most specific" + via, opcode, owner, withDefault("I"), withDefault("J", "I"), type("C", OBJECT, "I", "J"));
    call("diamond" + via, opcode, owner, withDefault("I"), anInterface("J", "I"), anInterface("K", "I"),
        type("C", OBJECT, "J", "K"));
    call("conflict" + via, opcode, owner, withDefault("I"), withDefault("J"), type("C", OBJECT, "I", "J"));
    call("default beside abstract" + via, opcode, owner, withAbstract("I"), withDefault("J"),
        type("C", OBJECT, "I", "J"));
    call("abstract again" + via, opcode, owner, withDefault("I"), withAbstract("J", "I"), type("C", OBJECT, "J"));
    call("class wins" + via, opcode, owner, withDefault("I"), type("B", OBJECT).answering(ACC_PUBLIC),
        type("C", "B", "I"));
    call("inherited default loses" + via, opcode, owner, withDefault("I"), withDefault("J", "I"),
        type("B", OBJECT, "I"), type("C", "B", "J"));
    call("unimplemented" + via, opcode, owner, withAbstract("I"), type("C", OBJECT, "I"));
  }

  static void packages() {
    call("package method, other package", INVOKEVIRTUAL, "p/A", type("p/A", OBJECT).answering(0),
        type("q/B", "p/A").answering(ACC_PUBLIC));
    call("package method, back in its package", INVOKEVIRTUAL, "p/A", type("p/A", OBJECT).answering(0),
        type("q/B", "p/A").answering(0), type("p/C", "q/B").answering(0));
    call("package method, widened on the way", INVOKEVIRTUAL, "p/A", type("p/A", OBJECT).answering(0),
        type("p/B", "p/A").answering(ACC_PUBLIC), type("q/C", "p/B").answering(ACC_PUBLIC));
    call("private does not override", INVOKEVIRTUAL, "A", type("A", OBJECT).answering(ACC_PUBLIC),
        type("B", "A").answering(ACC_PRIVATE));
    call("static does not override", INVOKEVIRTUAL, "A", type("A", OBJECT).answering(ACC_PUBLIC),
        type("B", "A").answering(PUBLIC_STATIC));
  }

  static void superCall(String label, String owner, boolean isInterface, Assembly... classes) {
    classes[classes.length - 1].running(code -> {
      construct(code, "C");
      code.visitMethodInsn(INVOKESPECIAL, owner, "m", M, isInterface);
    });
    Loader loader = load(classes);
    hot(label, () -> run(label, loader, "C"));
  }

  public static void main(String[] args) {
    defaults(INVOKEINTERFACE, "I");
    defaults(INVOKEVIRTUAL, "C");
    packages();
    call("not an implementor", INVOKEINTERFACE, "I", withAbstract("I"), type("C", OBJECT).answering(ACC_PUBLIC));
    call("implementation not public", INVOKEINTERFACE, "I", withAbstract("I"), type("C", OBJECT, "I").answering(0));
    call("private is skipped", INVOKEINTERFACE, "I", withDefault("I"), type("C", OBJECT, "I").answering(ACC_PRIVATE));
    superCall("super starts at the direct superclass", "A", false, type("A", OBJECT).answering(ACC_PUBLIC),
        type("B", "A").answering(ACC_PUBLIC), type("C", "B").answering(ACC_PUBLIC));
    superCall("super reaches a default", "B", false, withDefault("I"), type("B", OBJECT, "I"), type("C", "B"));
    superCall("interface super", "J", true, withDefault("I"), anInterface("J", "I"),
        type("C", OBJECT, "J").answering(ACC_PUBLIC));
    superCall("abstract super", "I", true, withAbstract("I"), type("C", OBJECT, "I"));
  }
}
