import java.util.ArrayList;
import java.util.List;
import org.kie.api.KieServices;
import org.kie.api.builder.ReleaseId;
import org.kie.api.runtime.KieContainer;
import org.kie.api.runtime.KieSession;

/** Compiles a changed rule into new classes, puts it in the place of the last one in a live session, and fires it. */
public class DroolsCycles {
  static final KieServices KIE = KieServices.get();
  static final String RULE = "package squares global java.util.List notes\n"
      + "rule Square when $number : Integer(intValue < %d) then notes.add(\"square \" + $number * $number); end";
  static int version;

  static ReleaseId build() {
    ReleaseId id = KIE.newReleaseId("bench", "squares", Integer.toString(++version));
    var files = KIE.newKieFileSystem().generateAndWritePomXML(id);
    KIE.newKieBuilder(files.write("src/main/resources/square.drl", RULE.formatted(100 + version))).buildAll();
    return id;
  }

  public static void main(String[] args) throws Exception {
    KieContainer container = KIE.newKieContainer(build());
    KieSession session = container.newKieSession();
    List<String> notes = new ArrayList<>();
    session.setGlobal("notes", notes);
    session.insert(12);
    Redeploy.repeat(Integer.parseInt(args[0]), () -> {
      ReleaseId old = container.getReleaseId();
      container.updateToVersion(build());
      KIE.getRepository().removeKieModule(old);
      notes.clear();
      session.fireAllRules();
      return String.join(" ", notes);
    });
    session.dispose();
  }
}
