// A JDK method that a class inherits to implement an interface imposes loading constraints like any other.
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// stress: 1009
import static support.Assembly.*;
import static support.Show.*;

import support.Loader;

public class InheritedImplementation {
  static final String PRINCIPAL = "javax/security/auth/x500/X500Principal";

  static Loader selectorLoader() {
    return load(anInterface("Subject").declare(ACC_PUBLIC | ACC_ABSTRACT, "getSubject", "()L" + PRINCIPAL + ";"),
        type("Selector", "java/security/cert/X509CertSelector", "Subject"));
  }

  public static void main(String[] args) throws Throwable {
    String name = PRINCIPAL.replace('/', '.');
    Class.forName(name);
    kind("the JDK's type", () -> Class.forName("Selector", true, selectorLoader()));
    Loader loader = selectorLoader();
    loader.define(name, type(PRINCIPAL, OBJECT).bytes());
    kind("another type of that name", () -> Class.forName("Selector", true, loader));
  }
}
