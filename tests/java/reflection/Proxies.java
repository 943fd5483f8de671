// Dynamic proxies, and serialization, which makes objects without running their constructors.
// stress: 251
import static support.Show.*;

import java.io.*;
import java.lang.reflect.*;
import java.util.*;
import java.util.function.LongBinaryOperator;

public class Proxies {
  public interface Service {
    int size() throws IOException;

    default String describe(double value) {
      return "default " + value;
    }
  }

  static class Plain {
    int constructed = 1;
  }

  static class Node extends Plain implements Serializable {
    transient int skipped = 2;
    final long kept = System.nanoTime() & 0 | 3;
    Object next = this;
  }

  record Point(int x, String y) implements Serializable {}

  static Object proxy(InvocationHandler handler, Class<?>... interfaces) {
    return Proxy.newProxyInstance(Proxies.class.getClassLoader(), interfaces, handler);
  }

  static Object roundTrip(Object value) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    }
    return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  public static void main(String[] args) throws Exception {
    Object both = proxy((self, method, arguments) -> switch (method.getName()) {
      case "applyAsLong" -> (Long) arguments[0] - (Long) arguments[1];
      case "describe" -> InvocationHandler.invokeDefault(self, method, arguments);
      case "toString" -> "proxy";
      case "hashCode" -> "not a number";
      default -> throw new IOException(method.getName());
    }, Service.class, LongBinaryOperator.class);
    hot("primitive", () -> ((LongBinaryOperator) both).applyAsLong(1L << 40, 1));
    hot("default", () -> ((Service) both).describe(0.5) + " " + both);
    eval("declared", () -> ((Service) both).size());
    eval("undeclared", () -> both.equals(null));
    eval("wrong result", both::hashCode);
    show("class", both.getClass() + " " + both.getClass().getModule() + " " + Proxy.isProxyClass(both.getClass()));

    Node node = new Node();
    node.constructed = 9;
    Node copy = (Node) roundTrip(node);
    show("node", List.of(copy.constructed, copy.skipped, copy.kept, copy.next == copy));
    show("version", ObjectStreamClass.lookup(Node.class).getSerialVersionUID());
    show("library",
        roundTrip(new Object[] {new Point(1, "y"), new TreeMap<>(Map.of(1, 2.5)), Thread.State.NEW, int.class}));
    show("lambda",
        ((LongBinaryOperator) roundTrip((LongBinaryOperator & Serializable) (a, b) -> a + b + args.length))
            .applyAsLong(1, 2));
  }
}
