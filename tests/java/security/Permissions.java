// A permission is denied to an untrusted frame in every tier, inlined or not, unless a trusted one vouches for it.
// until: 21
// flags: -Xbatch -Djava.security.manager=allow
// stress: 1009
import static support.Show.*;

import java.security.*;
import java.util.PropertyPermission;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

@SuppressWarnings("removal")
public class Permissions {
  static final Permission READ = new PropertyPermission("java.home", "read");
  static final ProtectionDomain NOTHING = new ProtectionDomain(null, new java.security.Permissions());

  /** Defined in a domain without permissions. */
  public static class Untrusted implements UnaryOperator<Object> {
    public Object apply(Object action) {
      return ((Supplier<?>) action).get();
    }
  }

  static class Sandbox extends ClassLoader {
    Class<?> define(String name) {
      byte[] bytes = support.Loader.bytesOf(name);
      return defineClass(name, bytes, 0, bytes.length, NOTHING);
    }
  }

  static Object check() {
    AccessController.checkPermission(READ);
    return "granted";
  }

  @SuppressWarnings("unchecked")
  public static void main(String[] args) throws Exception {
    Policy.setPolicy(new Policy() {
      @Override
      public boolean implies(ProtectionDomain domain, Permission permission) {
        return true;
      }
    });
    Class<?> type = new Sandbox().define("Permissions$Untrusted");
    UnaryOperator<Object> untrusted = (UnaryOperator<Object>) type.getConstructor().newInstance();
    PrivilegedAction<Object> action = Permissions::check;
    Supplier<Object> plain = Permissions::check, vouched = () -> AccessController.doPrivileged(action);
    Supplier<Object> capture = AccessController::getContext;
    show("domain", type.getProtectionDomain() == NOTHING);
    hot("trusted", plain::get);
    hot("through untrusted", () -> untrusted.apply(plain));
    hot("privileged", () -> untrusted.apply(vouched));
    hot("untrusted inside privileged",
        () -> AccessController.doPrivileged((PrivilegedAction<Object>) () -> untrusted.apply(plain)));
    AccessControlContext context = (AccessControlContext) untrusted.apply(capture);
    hot("with a captured context", () -> AccessController.doPrivileged(action, context));
    hot("limited to another permission",
        ()
            -> untrusted.apply(
                (Supplier<Object>) () -> AccessController.doPrivileged(action, null, new RuntimePermission("other"))));
    Thread heir =
        (Thread) untrusted.apply((Supplier<Object>) () -> new Thread(() -> hot("inherited by a thread", plain::get)));
    heir.start();
    heir.join();

    // The JDK's warning names the class path, which is the same for both VMs.
    System.setSecurityManager(new SecurityManager() {
      @Override
      public void checkExit(int status) {
        throw new SecurityException(getClassContext()[1] + " called by " + getClassContext()[3]);
      }
    });
    hot("security manager", () -> untrusted.apply((Supplier<Object>) () -> System.getProperty("user.name")));
    exec("exit", () -> System.exit(1));
  }
}
