import com.sun.tools.attach.VirtualMachine;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** Attaching HOME FLAGS...: starts a VM of that home, attaches to it, and prints what it finds. */
public class Attaching {
  public static class Target {
    public static void main(String[] args) throws Exception {
      System.out.println("ready");
      System.in.read();
    }
  }

  static String tool(String name, String... arguments) throws Exception {
    List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/" + name));
    command.addAll(List.of(arguments));
    return new String(new ProcessBuilder(command).redirectErrorStream(true).start().getInputStream().readAllBytes());
  }

  static void use(VirtualMachine machine, Path socket) throws Exception {
    System.out.println(PosixFilePermissions.toString(Files.getPosixFilePermissions(socket)));
    machine.loadAgent("agent.jar", "some options");
    System.out.println(machine.getSystemProperties().getProperty("agent.options"));
    System.out.println(machine.getAgentProperties().getProperty("sun.java.command"));
    try {
      machine.loadAgentLibrary("absent");
    } catch (Exception refusal) {
      System.out.println(refusal.getClass().getSimpleName() + " " + refusal.getMessage().contains("absent"));
    }
    System.out.println(tool("jstack", machine.id()).contains("at Attaching$Target.main"));
    System.out.println(tool("jcmd", machine.id(), "GC.class_histogram").contains("java.lang.Thread"));
    System.out.println(tool("jcmd", machine.id(), "No.such").contains("Unknown diagnostic command"));
  }

  public static void main(String[] args) throws Exception {
    List<String> command = new ArrayList<>(List.of(args[0] + "/bin/java"));
    command.addAll(List.of(args).subList(1, args.length));
    command.add("Attaching$Target");
    Process target = new ProcessBuilder(command).start();
    new BufferedReader(new InputStreamReader(target.getInputStream())).readLine();
    Path socket = Path.of("/tmp/.java_pid" + target.pid());
    System.out.println("listens unasked: " + Files.exists(socket));
    try {
      use(VirtualMachine.attach(String.valueOf(target.pid())), socket);
    } catch (com.sun.tools.attach.AttachNotSupportedException refusal) {
      System.out.println("refused");
    } finally {
      target.getOutputStream().close();
    }
    System.out.println("status " + target.waitFor() + ", socket left: " + Files.exists(socket));
  }
}
