import static org.mockito.Mockito.*;

import java.time.Duration;
import java.util.ArrayList;
import java.util.UUID;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.agent.ByteBuddyAgent;
import net.bytebuddy.dynamic.loading.ClassReloadingStrategy;
import net.bytebuddy.implementation.FixedValue;
import net.bytebuddy.matcher.ElementMatchers;

/** Mockito's inline mocks and Byte Buddy's reloading, with an agent that they attach to their own process. */
public class Mocking {
  static final class Service {
    String greet(String name) {
      return "hello " + name;
    }

    static int answer() {
      return 42;
    }
  }

  static class Reloaded {
    String text() {
      return "as compiled";
    }
  }

  public static void main(String[] args) throws Exception {
    long sum = 0;
    for (int i = 0; i < 100_000; i++) sum += Service.answer() + new Service().greet("").length();
    Service service = mock(Service.class);
    when(service.greet("you")).thenReturn("mocked");
    System.out.println(
        sum + " " + service.greet("you") + " " + service.greet("me") + " " + new Service().greet("real"));
    verify(service, times(2)).greet(anyString());
    try (var statics = mockStatic(Service.class); var ids = mockStatic(UUID.class)) {
      statics.when(Service::answer).thenReturn(7);
      ids.when(UUID::randomUUID).thenReturn(new UUID(1, 2));
      System.out.println(Service.answer() + " " + UUID.randomUUID());
    }
    try (var made = mockConstruction(Service.class)) {
      System.out.println(Service.answer() + " " + new Service().greet("x") + " " + made.constructed().size());
    }
    Duration duration = mock(Duration.class);
    when(duration.toDays()).thenReturn(9L);
    ArrayList<String> list = spy(new ArrayList<>());
    list.add("one");
    doReturn(5).when(list).size();
    System.out.println(duration.toDays() + " " + list.get(0) + " " + list.size());

    Reloaded reloaded = new Reloaded();
    ByteBuddyAgent.install();
    ClassReloadingStrategy strategy = ClassReloadingStrategy.fromInstalledAgent();
    new ByteBuddy()
        .redefine(Reloaded.class)
        .method(ElementMatchers.named("text"))
        .intercept(FixedValue.value("reloaded"))
        .make()
        .load(Reloaded.class.getClassLoader(), strategy);
    System.out.println(reloaded.text());
    strategy.reset(Reloaded.class);
    System.out.println(reloaded.text());
  }
}
