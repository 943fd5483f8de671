// Every query of the JDK's ConstantPool, at every index of a class's pool and beyond both ends; interned names.
// flags: --add-exports=java.base/jdk.internal.access=ALL-UNNAMED
// flags: --add-exports=java.base/jdk.internal.reflect=ALL-UNNAMED
// stress: 20011
import static support.Show.*;

import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import jdk.internal.access.SharedSecrets;
import jdk.internal.reflect.ConstantPool;

public class Constants {
  static class Sample {
    static long count = 1L << 40;

    Object all(Runnable action) {
      action.run();
      Supplier<String> text = () -> "text";
      return new Object[] {100_000, 1.5f, 2.5, count, text};
    }
  }

  record Pair<T>(T first) {}

  public static void main(String[] args) {
    // HotSpot crashes on the string constants of a class that is not linked.
    new Sample().all(() -> {});
    ConstantPool pool = SharedSecrets.getJavaLangAccess().getConstantPool(Sample.class);
    List<IntFunction<Object>> queries =
        List.of(pool::getTagAt, pool::getIntAt, pool::getLongAt, pool::getFloatAt, pool::getDoubleAt, pool::getUTF8At,
            pool::getStringAt, pool::getClassAt, pool::getClassAtIfLoaded, pool::getMethodAt, pool::getMethodAtIfLoaded,
            pool::getFieldAt, pool::getFieldAtIfLoaded, pool::getClassRefIndexAt, pool::getNameAndTypeRefIndexAt,
            pool::getMemberRefInfoAt, pool::getNameAndTypeRefInfoAt);
    for (int i = -1; i <= pool.getSize(); i++) {
      int index = i;
      for (IntFunction<Object> query : queries) eval(index + "/" + queries.indexOf(query), () -> query.apply(index));
    }
    RecordComponent first = Pair.class.getRecordComponents()[0];
    show("interned", first.getName() == "first" && first.getGenericSignature() == "TT;");
    show("of an array", SharedSecrets.getJavaLangAccess().getConstantPool(int[].class));
  }
}
