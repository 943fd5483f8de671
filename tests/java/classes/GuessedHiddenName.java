// A hidden class that guesses the name that it will get cannot pass its instances off as a loadable class of that name.
// flags: --add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED
// stress: 1009
import static support.Assembly.*;
import static support.Show.*;

import java.lang.invoke.MethodHandles;
import support.Assembly;

public class GuessedHiddenName {
  static Class<?> define(String result) throws IllegalAccessException {
    Assembly assembly = type("Guesser", OBJECT).method(ACC_PUBLIC, "self", "()L" + result + ";", code -> {
      code.visitVarInsn(ALOAD, 0);
      code.visitInsn(ARETURN);
    });
    return MethodHandles.lookup().defineHiddenClass(assembly.bytes(), true).lookupClass();
  }

  static void guess() throws IllegalAccessException {
    String previous = define(OBJECT).getName();
    String digits = Long.toHexString(Long.parseLong(previous.substring(previous.indexOf("0x") + 2), 16) + 1);
    define("Guesser+0x".concat("0".repeat(16 - digits.length())).concat(digits));
  }

  public static void main(String[] args) {
    kind("the next name", GuessedHiddenName::guess);
  }
}
