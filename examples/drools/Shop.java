import com.sun.net.httpserver.HttpServer;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.drools.template.DataProviderCompiler;
import org.drools.template.objects.ArrayDataProvider;
import org.kie.api.KieServices;
import org.kie.api.builder.KieFileSystem;
import org.kie.api.builder.ReleaseId;
import org.kie.api.runtime.KieContainer;
import org.kie.api.runtime.KieSession;

/** Prices orders by the rules in a folder, which come from a template, a file and a URL, and change while it runs. */
public class Shop {
  static final KieServices KIE = KieServices.get();

  public static void main(String[] args) throws Exception {
    Path rules = Path.of(args[0]);
    KieFileSystem files = KIE.newKieFileSystem();

    // Each row of the table fills the template once.
    try (InputStream template = Files.newInputStream(rules.resolve("discounts.drt"))) {
      var rows = new ArrayDataProvider(table(rules.resolve("discounts.csv")));
      files.write("src/main/resources/discounts.drl", new DataProviderCompiler().compile(rows, template));
    }
    // These two are in the MVEL dialect.
    files.write("src/main/resources/shipping.drl", KIE.getResources().newFileSystemResource(rules + "/shipping.drl"));
    files.write("src/main/resources/offers.drl", download(rules.resolve("offers-1.drl")));

    KieContainer container = KIE.newKieContainer(build(files, "1"));
    KieSession session = container.newKieSession();
    List<String> notes = new ArrayList<>();
    session.setGlobal("notes", notes);
    var order = container.getKieBase().getFactType("shop", "Order");
    for (String[] row : table(rules.resolve("orders.csv"))) {
      Object fact = order.newInstance();
      order.set(fact, "customer", row[0]);
      order.set(fact, "country", row[1]);
      order.set(fact, "amount", Integer.parseInt(row[2]));
      session.insert(fact);
    }
    fire(session, notes);

    // The session keeps its orders, and only the rules that have changed fire again.
    files.write("src/main/resources/offers.drl", download(rules.resolve("offers-2.drl")));
    container.updateToVersion(build(files, "2"));
    fire(session, notes);
    session.dispose();
  }

  static String[][] table(Path file) throws Exception {
    return Files.readAllLines(file).stream().map(line -> line.split(",")).toArray(String[][] ::new);
  }

  /** Serves the file on the loopback interface, and reads it from its URL. */
  static byte[] download(Path file) throws Exception {
    HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    server.createContext("/", exchange -> {
      exchange.sendResponseHeaders(200, Files.size(file));
      Files.copy(file, exchange.getResponseBody());
      exchange.close();
    });
    server.start();
    URI address = URI.create("http://127.0.0.1:" + server.getAddress().getPort() + "/offers.drl");
    try (InputStream body = address.toURL().openStream()) {
      return body.readAllBytes();
    } finally {
      server.stop(0);
    }
  }

  /** Compiles the rules into new classes. */
  static ReleaseId build(KieFileSystem files, String version) {
    ReleaseId id = KIE.newReleaseId("example", "shop", version);
    var results = KIE.newKieBuilder(files.generateAndWritePomXML(id)).buildAll().getResults();
    if (!results.getMessages().isEmpty())
      throw new IllegalArgumentException(results.toString());
    return id;
  }

  static void fire(KieSession session, List<String> notes) {
    System.out.println("fired " + session.fireAllRules() + " rules");
    notes.stream().sorted().forEach(note -> System.out.println("  " + note));
    notes.clear();
  }
}
