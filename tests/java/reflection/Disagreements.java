// Reflection over class files whose nesting and parameter attributes contradict each other or name missing classes.
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static support.Assembly.*;
import static support.Show.*;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Modifier;
import support.Assembly;
import support.Loader;

public class Disagreements {
  static class Member {}

  static void describe(String label, Class<?> type) {
    show(label + " modifiers", Modifier.toString(type.getModifiers()));
    show(label + " array modifiers", Modifier.toString(type.arrayType().getModifiers()));
    eval(label + " declaring", type::getDeclaringClass);
    eval(label + " enclosing", type::getEnclosingClass);
    eval(label + " members", type::getDeclaredClasses);
    eval(label + " nest", () -> type.getNestMembers().length);
    eval(label + " permitted", type::getPermittedSubclasses);
  }

  public static void main(String[] args) throws Exception {
    Assembly outer = type("Outer", OBJECT);
    outer.writer.visitInnerClass("Silent", "Outer", "Silent", ACC_PRIVATE);
    outer.writer.visitNestMember("Missing");
    outer.writer.visitNestMember("Silent");
    outer.permit("Missing");
    Assembly claimant = type("Claimant", OBJECT);
    claimant.writer.visitInnerClass("Claimant", "Outer", "Claimant", ACC_PROTECTED | ACC_STATIC);
    Assembly local = type("Local", OBJECT);
    local.writer.visitInnerClass("Local", null, "Local", 0);
    local.writer.visitOuterClass("Outer", null, null);
    Assembly orphan = type("Orphan", OBJECT);
    orphan.writer.visitInnerClass("Orphan", "Missing", "Orphan", ACC_FINAL);
    Assembly members = type("Members", OBJECT).field(0, "field", "LMissing;");
    members.method(PUBLIC_STATIC, "twoNames", "(I)V", code -> {
      code.visitParameter("first", 0);
      code.visitParameter(null, 0);
      code.visitInsn(RETURN);
    });

    Loader loader = load(outer, type("Silent", OBJECT), claimant, local, orphan, members);
    for (String name : new String[] {"Outer", "Silent", "Claimant", "Local", "Orphan"})
      describe(name, loader.loadClass(name));
    eval("missing field type", () -> loader.loadClass("Members").getDeclaredFields());
    eval("public fields only", () -> loader.loadClass("Members").getFields());
    eval("parameter count", () -> loader.loadClass("Members").getMethod("twoNames", int.class).getParameters());
    byte[] member = Loader.bytesOf(Member.class.getName());
    describe("hidden", MethodHandles.lookup().defineHiddenClass(member, false).lookupClass());
  }
}
