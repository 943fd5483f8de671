"""Programs depend by accident on the order of a HashMap whose keys have identity hashes."""

from tests.scenarios import Sandbox

ORDERS = """
    import java.util.*;

    class Orders {
      enum Plain { A, B, C, D, E, F, G, H }
      enum Rich { I, J, K, L, M, N, O, P; int more; }
      static class Full { int field; }

      static long digest(int count) {
        long digest = 0;
        Object[] kept = new Object[1000];
        for (int i = 0; i < count; i++) {
          kept[i % kept.length] = i % 3 == 0 ? new Object() : i % 3 == 1 ? new Full() : new byte[i % 64];
          digest = digest * 31 + kept[i % kept.length].hashCode() + Objects.hashCode(kept[i * 7 % kept.length]);
        }
        return digest;
      }

      public static void main(String[] args) throws Exception {
        System.out.println(new HashSet<>(List.of(Plain.values())) + " " + new HashSet<>(List.of(Rich.values())));
        System.out.println(Orders.class.hashCode() + " " + digest(300_000));
        Thread thread = new Thread(() -> System.out.println(new Object() + " " + digest(1000)));
        thread.start();
        thread.join();
        System.out.println(new Object());
      }
    }
"""


def test_every_run_sees_the_same_hashes(box: Sandbox) -> None:
    box.compile(".", {"Orders": ORDERS})
    cache = f"-XX:WarmCacheDir={box.folder}/cache"
    cold = box.output("java", cache, "Orders")
    for flags in ([cache], [cache], ["-Xint"], ["-Xbatch", "-Xmn1m"], ["-XX:+UseParallelGC"]):
        assert box.output("java", *flags, "Orders") == cold, flags
