import com.sun.jdi.*;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Debugging HOME FLAGS... CLASS: debugs Debuggee or VirtualDebuggee on a VM of that home, over loopback, and prints
 * what it sees.
 */
public class Debugging {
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

  static void show(String what) throws Exception {
    StringBuilder text = new StringBuilder(what);
    for (StackFrame frame : thread.frames(0, Math.min(2, thread.frameCount()))) {
      text.append(" | ").append(frame.location().method().name()).append(':').append(frame.location().lineNumber());
      for (LocalVariable variable : frame.visibleVariables()) {
        Value value = frame.getValue(variable);
        text.append(' ')
            .append(variable.name())
            .append('=')
            .append(value instanceof ArrayReference array ? array.getValues() : value);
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

  public static void main(String[] args) throws Exception {
    ListeningConnector connector = Bootstrap.virtualMachineManager()
                                       .listeningConnectors()
                                       .stream()
                                       .filter(each -> each.name().endsWith("SocketListen"))
                                       .findFirst()
                                       .orElseThrow();
    Map<String, Connector.Argument> options = connector.defaultArguments();
    options.get("localAddress").setValue("127.0.0.1");
    options.get("timeout").setValue("60000");
    String address = connector.startListening(options);
    List<String> command = new ArrayList<>(List.of(args[0] + "/bin/java"));
    command.addAll(List.of(args).subList(1, args.length - 1));
    command.add("-agentlib:jdwp=transport=dt_socket,address=127.0.0.1" + address.substring(address.lastIndexOf(':')));
    command.add(args[args.length - 1]);
    Process debuggee = new ProcessBuilder(command).redirectErrorStream(true).start();
    try {
      machine = connector.accept(options);
      requests = machine.eventRequestManager();
      machine.eventQueue().remove();
      ClassPrepareRequest prepared = requests.createClassPrepareRequest();
      prepared.addClassFilter(args[args.length - 1]);
      ClassType type = (ClassType) ((ClassPrepareEvent) runTo(prepared)).referenceType();
      if (type.name().equals("Debuggee"))
        debug(type);
      else
        debugVirtual(type);
      machine.dispose();
    } catch (Exception failure) {
      failure.printStackTrace();
      debuggee.toHandle().destroyForcibly();
    }
    System.out.print(new String(debuggee.getInputStream().readAllBytes()));
    System.exit(debuggee.waitFor());
  }
}
