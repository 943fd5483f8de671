// Creating, loading and storing arrays of every element type, and each way in which that fails.
// flags: -Xbatch
// stress: 503
import static support.Show.*;

import java.io.Serializable;

public class ArrayAccess {
  static Object narrowStores(int value) {
    boolean[] z = new boolean[3];
    byte[] b = new byte[3];
    char[] c = new char[3];
    short[] s = new short[3];
    z[1] = value != 0;
    b[1] = (byte) value;
    c[1] = (char) value;
    s[1] = (short) value;
    return new int[] {z[0] ? 1 : 0, z[1] ? 1 : 0, z[2] ? 1 : 0, b[0], b[1], b[2], c[0], c[1], c[2], s[0], s[1], s[2]};
  }

  static Object wideStores(long value) {
    int[] i = {0, (int) value, 0};
    long[] j = {0, value, 0};
    float[] f = {0, value, 0};
    double[] d = {0, value, 0};
    j[1] += i[1]++;
    d[1] -= f[1]--;
    return new Object[] {i, j, f, d};
  }

  // A store through one name must be seen by a load through the other.
  static int aliased(int[] a, int[] b, int i, int j) {
    int before = a[i];
    b[j] = before + 1;
    return a[i] - before;
  }

  static void store(Object[] array, int index, Object value) {
    array[index] = value;
  }

  static String types(Object o) {
    return "" + (o instanceof Object[]) + (o instanceof Object[][]) + (o instanceof int[]) + (o instanceof int[][])
        + (o instanceof Number[]) + (o instanceof Comparable[]) + (o instanceof Cloneable)
        + (o instanceof Serializable[]);
  }

  public static void main(String[] args) {
    hot("narrow", () -> narrowStores(0x1ff80));
    hot("wide", () -> wideStores(0x123456789abcdefL));
    int[] three = new int[3];
    hot("aliased", () -> aliased(three, three, 1, 1) * 10 + aliased(three, three, 1, 2));
    for (int index : new int[] {-1, 3, Integer.MIN_VALUE, Integer.MAX_VALUE}) {
      hot("load " + index, () -> (new long[3])[index]);
      hot("store " + index, () -> (new byte[3])[index] = 1);
    }
    hot("constant index", () -> three[3]);
    hot("huge constant index", () -> (new double[1])[0x7fffffff]);
    hotExec("wrong type", () -> store(new String[1], 0, 1));
    hotExec("index before type", () -> store(new String[1], 1, 1));
    hotExec("null element", () -> store(new String[1], 0, null));
    hotExec("interface element", () -> store(new Comparable<?>[1], 0, "text"));
    hotExec("array element", () -> store(new Number[1][], 0, new Integer[0]));
    hotExec("wrong array element", () -> store(new Object[1][], 0, new int[0]));
    int negative = -args.length - 2;
    hot("negative", () -> new char[negative]);
    hot("negative references", () -> new String[negative]);
    hot("negative inner", () -> new int[0][negative]);
    hot("three dimensions", () -> new short[2][1][3]);
    hot("open dimension", () -> new String[2][2][]);
    hot("empty dimension", () -> new long[2][0][5]);
    hot("clone", () -> new Object[] {new long[] {1, 2}.clone(), new byte[] {1, 2, 3}.clone(), args.clone().getClass()});
    for (Object o : new Object[] {null, three, new int[0][], new Integer[0], new String[0][], new Runnable[0]}) {
      hot("types", () -> types(o));
    }
  }
}
