// Loops whose checks the compiler removes or peels, and their near neighbours, whose checks must stay.
// flags: -Xbatch
// modes: compiled mixed
import static support.Show.*;

public class BoundsChecks {
  interface Loop {
    void run(int[] array, int start, int limit);
  }

  static int visited;
  static int[] shared;

  static final Loop[] LOOPS = {(a, start, limit) -> {for (int i = start; i < a.length; i++) visited += a[i];
}
, (a, start, limit) -> {
  for (int i = 0; i < limit; i++) visited += a[i];
}
, (a, start, limit) -> {
  for (int i = 0; i < a.length; i++) visited += a[i + (limit & 1)];
}
, (a, start, limit) -> {
  for (int i = 0; i < a.length - 1; i++) visited += a[i + 1] + (limit > 5 ? a[i + 2] : 0);
}
, (a, start, limit) -> {
  for (int i = 0; i < a.length; i += limit > 5 ? Integer.MAX_VALUE : 1) visited += a[i++];
}
, (a, start, limit) -> {
  for (int i = 1; i < a.length && limit > 5; i += Integer.MAX_VALUE) visited += a[i];
}
, (a, start, limit) -> {
  for (int i = a.length - 1; i >= start; i--) visited += a[i];
}
, (a, start, limit) -> {
  for (int i = limit - 1; i >= 0; i--) visited += a[i];
}
, (a, start, limit) -> {
  if (limit <= a.length)
    for (int i = limit - 1; i >= 0; i--) visited += a[i];
}
, (a, start, limit) -> {
  if (start >= 0 && limit <= a.length)
    for (int i = start; i <= limit; i += 2) visited += a[i];
}
, (a, start, limit) -> {
  if (start >= 0 && start + 2 <= a.length)
    visited += a[start + 1];
}
, (a, start, limit) -> visited += a[start & (a.length - 1)] + a[limit % 4], (a, start, limit) -> {
  for (int i = 0; i < limit && i < 9; i++) {
    visited += shared[0];
    shared = i > 5 ? null : a;
  }
}
, (a, start, limit) -> {
  for (int i = 0; i < 3; i++) {
    visited += a[1];
    shared[start] += i;
  }
}
,
}
;

public static void main(String[] args) {
  int[] edges = {Integer.MIN_VALUE, -1, 0, 1, 4, 5, 6, 8, Integer.MAX_VALUE - 1, Integer.MAX_VALUE};
  for (Loop loop : LOOPS) {
    for (int i = 0; i < HOT; i++) loop.run(shared = new int[] {1, 2, 3, 4, 5}, 0, 2);
    StringBuilder outcomes = new StringBuilder();
    for (int[] array : new int[][] {{1, 2, 3, 4, 5}, {}, null}) {
      for (int start : edges) {
        for (int limit : edges) {
          visited = 0;
          outcomes
              .append(outcome(() -> {
                loop.run(shared = array, start, limit);
                return "";
              }))
              .append(visited);
        }
      }
    }
    show("outcomes", outcomes.length() + " " + outcomes.toString().hashCode());
  }
}
}
