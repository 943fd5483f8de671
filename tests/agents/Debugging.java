import com.sun.jdi.*;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.io.BufferedReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Debugging HOME FLAGS... CLASS: debugs Debuggee, LateDebuggee or VirtualDebuggee on a VM of that home, over loopback,
 * and prints what it sees.
 */
public class Debugging {
  static Process debuggee;
  static BufferedReader output;
  static VirtualMachine machine;
  static EventRequestManager requests;
  static ThreadReference thread;

  /** Runs until the request's event, and deletes the request. */
  static Event runTo(EventRequest request) throws Exception {
    request.enable();
    machine.resume();
    Event event = machine.eventQueue().remove().iterator().next();
    requests.deleteEventRequest(request);
    if (event instanceof LocatableEvent located)
      thread = located.thread();
    return event;
  }

  static Object describe(StackFrame frame, LocalVariable variable) {
    try {
      Value value = frame.getValue(variable);
      return value instanceof ArrayReference array ? array.getValues() : value;
    } catch (InternalException refusal) {
      return "(refused)";
    }
  }

  static void show(String what) throws Exception {
    show(what, 0);
  }

  static void show(String what, int first) throws Exception {
    StringBuilder text = new StringBuilder(what);
    for (StackFrame frame : thread.frames(first, Math.min(2, thread.frameCount() - first))) {
      text.append(" | ").append(frame.location().method().name()).append(':').append(frame.location().lineNumber());
      for (LocalVariable variable : frame.visibleVariables()) {
        text.append(' ').append(variable.name()).append('=').append(describe(frame, variable));
      }
    }
    System.out.println(text);
  }

  static void breakIn(ReferenceType type, String method) throws Exception {
    runTo(requests.createBreakpointRequest(type.methodsByName(method).get(0).location()));
    show("breakpoint");
  }

  static void step(int depth) throws Exception {
    runTo(requests.createStepRequest(thread, StepRequest.STEP_LINE, depth));
    show("step");
  }

  static void debugVirtual(ClassType type) throws Exception {
    breakIn(type, "work");
    step(StepRequest.STEP_OVER);
    step(StepRequest.STEP_OVER);
    thread.frame(0).setValue(thread.frame(0).visibleVariableByName("doubled"), machine.mirrorOf(100));
    show(thread.name());
    for (StackFrame frame : ((ThreadReference) type.getValue(type.fieldByName("parked"))).frames()) {
      if (frame.location().method().name().equals("idle"))
        System.out.println(frame.getValue(frame.visibleVariableByName("secret")));
    }
  }

  static void debugLate(ClassType type) throws Exception {
    machine.suspend();
    thread = machine.allThreads().stream().filter(each -> each.name().equals("main")).findFirst().orElseThrow();
    show("suspended", thread.frameCount() - 2);
    type.setValue(type.fieldByName("isHeld"), machine.mirrorOf(false));
    breakIn(type, "pause");
    step(StepRequest.STEP_OUT);
    thread.frame(0).setValue(thread.frame(0).visibleVariableByName("size"), machine.mirrorOf(-1));
    show("set");
    if (describe(thread.frame(0), thread.frame(0).visibleVariableByName("spent")) instanceof String) {
      try {
        thread.popFrames(thread.frame(0));
      } catch (RuntimeException refusal) {
        System.out.println("not popped");
      }
    }
    breakIn(type, "pause");
  }

  static void debug(ClassType type) throws Exception {
    breakIn(type, "ready");
    var change =
        (ModificationWatchpointEvent) runTo(requests.createModificationWatchpointRequest(type.fieldByName("watched")));
    show("watch " + change.valueCurrent() + " to " + change.valueToBe());
    breakIn(type, "pause");
    StackFrame caller = thread.frame(1);
    caller.setValue(caller.visibleVariableByName("bonus"), machine.mirrorOf(500));
    ((ArrayReference) caller.getValue(caller.visibleVariableByName("box"))).setValue(0, machine.mirrorOf(-3));
    show("set");
    System.out.println(type.invokeMethod(thread, type.methodsByName("leaf").get(0), List.of(machine.mirrorOf(41)), 0));
    step(StepRequest.STEP_OUT);
    step(StepRequest.STEP_INTO);
    thread.popFrames(thread.frame(0));
    show("popped");
    step(StepRequest.STEP_INTO);
    thread.forceEarlyReturn(machine.mirrorOf(70_000));
    var exit = (MethodExitEvent) runTo(requests.createMethodExitRequest());
    System.out.println(exit.method().name() + " returns " + exit.returnValue());
    ReferenceType failure = machine.classesByName("java.lang.IllegalStateException").get(0);
    var thrown = (ExceptionEvent) runTo(requests.createExceptionRequest(failure, true, true));
    show("exception, caught at " + thrown.catchLocation());
    step(StepRequest.STEP_OVER);
    System.out.println(failure.instances(0).size() + " instance");
  }

  static <T extends Connector> T named(List<T> connectors, String end) {
    return connectors.stream().filter(each -> each.name().endsWith(end)).findFirst().orElseThrow();
  }

  static void launch(List<String> command, String options) throws Exception {
    command.add(command.size() - 1, "-agentlib:jdwp=transport=dt_socket," + options);
    debuggee = new ProcessBuilder(command).redirectErrorStream(true).start();
    output = debuggee.inputReader();
  }

  static void debugFromStart(List<String> command, String name) throws Exception {
    ListeningConnector connector = named(Bootstrap.virtualMachineManager().listeningConnectors(), "SocketListen");
    Map<String, Connector.Argument> options = connector.defaultArguments();
    options.get("localAddress").setValue("127.0.0.1");
    options.get("timeout").setValue("60000");
    String address = connector.startListening(options);
    launch(command, "address=127.0.0.1" + address.substring(address.lastIndexOf(':')));
    machine = connector.accept(options);
    requests = machine.eventRequestManager();
    machine.eventQueue().remove();
    ClassPrepareRequest prepared = requests.createClassPrepareRequest();
    prepared.addClassFilter(name);
    ClassType type = (ClassType) ((ClassPrepareEvent) runTo(prepared)).referenceType();
    if (name.equals("Debuggee"))
      debug(type);
    else
      debugVirtual(type);
    machine.dispose();
  }

  static void attachLate(List<String> command, String name) throws Exception {
    launch(command, "server=y,suspend=n,address=127.0.0.1:0");
    AttachingConnector connector = named(Bootstrap.virtualMachineManager().attachingConnectors(), "SocketAttach");
    Map<String, Connector.Argument> options = connector.defaultArguments();
    options.get("hostname").setValue("127.0.0.1");
    options.get("port").setValue(output.readLine().replaceAll("\\D", ""));
    System.out.println(output.readLine());
    machine = connector.attach(options);
    requests = machine.eventRequestManager();
    debugLate((ClassType) machine.classesByName(name).get(0));
    // After a dispose(), libjdwp would listen again, which races with the VM's end.
    machine.resume();
  }

  public static void main(String[] args) throws Exception {
    List<String> command = new ArrayList<>(List.of(args));
    command.set(0, args[0] + "/bin/java");
    String name = args[args.length - 1];
    try {
      if (name.equals("LateDebuggee"))
        attachLate(command, name);
      else
        debugFromStart(command, name);
    } catch (Exception failure) {
      failure.printStackTrace();
      debuggee.toHandle().destroyForcibly();
    }
    output.lines().forEach(System.out::println);
    System.exit(debuggee.waitFor());
  }
}
