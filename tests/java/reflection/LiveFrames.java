// LiveStackFrame shows a frame's locals, operands and monitors.
// flags: --add-opens=java.base/java.lang=ALL-UNNAMED
// modes: template compiled mixed stress
import static support.Show.*;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Set;

public class LiveFrames {
  static Object call(String name, Object target, Object... arguments) throws Exception {
    for (Method method : Class.forName("java.lang.LiveStackFrame").getMethods()) {
      if (!method.getName().equals(name) || method.getParameterCount() != arguments.length)
        continue;
      if (arguments.length == 1 && method.getParameterTypes()[0] != Set.class)
        continue;
      method.setAccessible(true);
      return method.invoke(target, arguments);
    }
    throw new NoSuchMethodException(name);
  }

  static String describeCaller() throws Exception {
    StackWalker walker = (StackWalker) call("getStackWalker", null, Set.of());
    Object frame = walker.walk(frames -> frames.skip(1).findFirst().get());
    Object[] locals = (Object[]) call("getLocals", frame);
    show("locals", locals[0] + " " + locals[2]);
    show("operands", Arrays.toString((Object[]) call("getStack", frame)));
    show("monitors", Arrays.toString((Object[]) call("getMonitors", frame)));
    return " described";
  }

  static String subject(String text, long wide) throws Exception {
    synchronized (text) {
      return text.concat(describeCaller()) + wide + text;
    }
  }

  public static void main(String[] args) throws Exception {
    show("result", subject("text", 1L << 40));
  }
}
