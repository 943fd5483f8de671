import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.management.*;
import javax.management.remote.*;

/** RemoteBeans PORT: reads every attribute of every bean of a VM on this machine, and awaits a collection's news. */
public class RemoteBeans {
  public static void main(String[] args) throws Exception {
    JMXServiceURL address = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://127.0.0.1:" + args[0] + "/jmxrmi");
    try (JMXConnector connector = JMXConnectorFactory.connect(address)) {
      MBeanServerConnection server = connector.getMBeanServerConnection();
      TreeSet<String> types = new TreeSet<>();
      CompletableFuture<Notification> news = new CompletableFuture<>();
      for (ObjectName name : server.queryNames(null, null)) {
        types.add(name.getKeyProperty("type"));
        for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
          try {
            server.getAttribute(name, attribute.getName());
          } catch (RuntimeMBeanException refusal) {
            // Not every pool has thresholds, and no modular JDK a boot class path.
            if (!attribute.getName().matches(".*Threshold.*|BootClassPath"))
              throw refusal;
          }
        }
        if (name.getKeyProperty("type").equals("GarbageCollector")) {
          server.addNotificationListener(name, (notification, handback) -> news.complete(notification), null, null);
        }
      }
      System.out.println(String.join(" ", types));
      ManagementFactory.newPlatformMXBeanProxy(server, ManagementFactory.MEMORY_MXBEAN_NAME, MemoryMXBean.class).gc();
      System.out.println(news.get(30, TimeUnit.SECONDS).getType());
      ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
      System.out.println(server.invoke(commands, "vmCommandLine", null, null));
    }
  }
}
