// Nestmates share private members, records describe their components, and sealed classes admit only their own.
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static support.Assembly.*;
import static support.Show.*;

import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.List;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Assembly;

public class Nests implements Opcodes {
  sealed interface Tree permits Leaf, Pair {
    private String secret() {
      return "private interface method";
    }
  }

  record Leaf(double weight, char mark) implements Tree {}

  record Pair<T>(@Deprecated Tree left, List<? extends T> rest, long size) implements Tree {}

  static class Outer {
    private Outer() {}

    private String who() {
      return "outer";
    }
  }

  static class Inner extends Outer {
    String who() {
      return "inner";
    }
  }

  static void member(String label, String claimedHost, String listedMember) {
    Assembly host = type("Host", OBJECT).answering(ACC_PRIVATE | ACC_STATIC);
    host.writer.visitNestMember(listedMember);
    Assembly member =
        type("Member", OBJECT)
            .running(code -> code.visitMethodInsn(INVOKESTATIC, "Host", "m", "()Ljava/lang/Object;", false));
    member.writer.visitNestHost(claimedHost);
    support.Loader loader = load(host, member);
    eval(label + ", host", () -> loader.loadClass("Member").getNestHost());
    eval(label + ", members", () -> loader.loadClass("Host").getNestMembers());
    kind(label + ", access", () -> loader.call("Member", "run"));
  }

  public static void main(String[] args) {
    Tree leaf = new Leaf(-0.0, 'x');
    hot("private calls", () -> ((Outer) new Inner()).who() + " " + leaf.secret());
    show("nest", Leaf.class.getNestMembers());
    show("nest of an array", Leaf[].class.getNestHost());
    member("agreed", "Host", "Member");
    member("not listed", "Host", "Other");
    member("missing host", "Missing", "Member");

    Pair<String> pair = new Pair<>(leaf, List.of("a"), 1L << 40);
    hot("record",
        ()
            -> pair + " " + pair.hashCode() + " " + leaf.equals(new Leaf(0.0, 'x')) + " "
            + pair.equals(new Pair<>(leaf, List.of("a"), 1L << 40)));
    for (RecordComponent component : Pair.class.getRecordComponents()) {
      show(component.getName(),
          Arrays.asList(
              component.getGenericType(), component.getAccessor(), List.of(component.getAccessor().getAnnotations())));
    }
    show("not a record",
        Outer.class.isRecord() + " " + Outer.class.getRecordComponents() + " " + Record.class.isRecord());
    kind("record fields are fixed", () -> {
      java.lang.reflect.Field size = Pair.class.getDeclaredField("size");
      size.setAccessible(true);
      size.setLong(pair, 0);
    });

    show("permitted",
        new Object[] {Tree.class.isSealed(), Tree.class.getPermittedSubclasses(), Leaf.class.getPermittedSubclasses()});
    Assembly sealed = type("Sealed", OBJECT);
    sealed.permit("Welcome");
    sealed.permit("Missing");
    support.Loader loader = load(sealed, type("Welcome", "Sealed"), type("Intruder", "Sealed"));
    eval("loadable subclasses", () -> loader.loadClass("Sealed").getPermittedSubclasses());
    eval("intruder", () -> loader.loadClass("Intruder"));
  }
}
