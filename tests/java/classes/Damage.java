// A damaged class file gives the specified error.
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
import static support.Assembly.*;
import static support.Show.*;

import java.util.Arrays;
import jdk.internal.org.objectweb.asm.Opcodes;
import support.Assembly;
import support.Loader;

public class Damage implements Opcodes {
  /** Defines and verifies the class, but runs none of its code. */
  static void link(byte[] bytes) {
    new Loader("damage", Damage.class.getClassLoader()).define(null, bytes).getConstructors();
  }

  static void changed(String label, byte[] bytes, int offset, int value) {
    byte[] copy = bytes.clone();
    copy[offset] = (byte) value;
    kind(label, () -> link(copy));
  }

  static void malformed(String label, Assembly type) {
    kind(label, () -> link(type.bytes()));
  }

  public static void main(String[] args) {
    byte[] bytes = Loader.bytesOf("Damage");
    kind("intact", () -> link(bytes));
    kind("extra byte", () -> link(Arrays.copyOf(bytes, bytes.length + 1)));
    changed("magic", bytes, 0, 0);
    changed("minor version", bytes, 5, 1);
    changed("ancient version", bytes, 7, 44);
    changed("pool too long", bytes, 8, 0xff);
    changed("unknown tag", bytes, 10, 2);
    eval("future version", () -> load(new Assembly(62, ACC_PUBLIC, "T", OBJECT)).loadClass("T"));
    eval("preview", () -> load(new Assembly(V17 | V_PREVIEW, ACC_PUBLIC, "T", OBJECT)).loadClass("T"));
    malformed("no superclass", new Assembly(V17, ACC_PUBLIC, "T", null));
    malformed("abstract and final", new Assembly(V17, ACC_ABSTRACT | ACC_FINAL, "T", OBJECT));
    malformed("module", new Assembly(V17, ACC_MODULE, "module-info", null));
    malformed("bad class name", type("a;b", OBJECT));
    malformed("interface twice", type("T", OBJECT, "java/lang/Cloneable", "java/lang/Cloneable"));
    malformed("field twice", type("T", OBJECT).field(0, "f", "I").field(0, "f", "I"));
    malformed("fields that differ by type", type("T", OBJECT).field(0, "f", "I").field(0, "f", "J"));
    malformed("void field", type("T", OBJECT).field(0, "f", "V"));
    malformed("final volatile", type("T", OBJECT).field(ACC_FINAL | ACC_VOLATILE, "f", "I"));
    malformed("instance field in an interface", anInterface("T").field(ACC_PUBLIC, "f", "I"));
    malformed("method twice", type("T", OBJECT).constructor());
    malformed("no code", type("T", OBJECT).declare(0, "m", "()V"));
    malformed("native with code", type("T", OBJECT).answering(ACC_NATIVE));
    malformed("public private", type("T", OBJECT).answering(ACC_PUBLIC | ACC_PRIVATE));
    malformed("bad method name", type("T", OBJECT).declare(ACC_NATIVE, "<m>", "()V"));
    malformed("too many parameters",
        type("T", OBJECT)
            .declare(ACC_NATIVE, "m",
                "("
                    + "I".repeat(255) + ")V"));
    malformed("too few locals", type("T", OBJECT).method(0, "m", "(J)V", 0, 2, code -> code.visitInsn(RETURN)));
  }
}
