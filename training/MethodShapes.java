import java.io.*;
import java.lang.reflect.Modifier;
import java.util.*;

/**
 * Writes a class with a static and an instance method of each common signature. They are native, and so need no code.
 */
final class MethodShapes {
  private static final String TEXT = "Ljava/lang/String;";
  private static final int UTF8 = 1, CLASS = 7;

  private static List<String> descriptors() {
    List<String> lists = new ArrayList<>(List.of("Z", "D", TEXT + "Z", "Ljava/lang/Object;"));
    List<String> longest = List.of("");
    for (int count = 0; count <= 3; count++) {
      lists.addAll(longest);
      longest = longest.stream().flatMap(list -> List.of(list + TEXT, list + "I", list + "J").stream()).toList();
    }
    for (int count = 4; count <= 8; count++) lists.add(TEXT.repeat(count));
    List<String> descriptors = new ArrayList<>();
    for (String result : List.of("V", TEXT, "Z", "I", "J")) {
      for (String list : lists) descriptors.add("(" + list + ")" + result);
    }
    return descriptors;
  }

  static byte[] classFile() throws IOException {
    List<String> descriptors = descriptors();
    List<String> texts = new ArrayList<>(List.of("Shapes", "java/lang/Object", "ofInstance", "ofClass"));
    texts.addAll(descriptors);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream file = new DataOutputStream(bytes);
    writeShorts(file, 0xcafe, 0xbabe, 0, 61, texts.size() + 3);
    for (String text : texts) {
      file.write(UTF8);
      file.writeUTF(text);
    }
    for (int name = 1; name <= 2; name++) {
      file.write(CLASS);
      file.writeShort(name);
    }
    // It has no interfaces and no fields.
    writeShorts(file, Modifier.PUBLIC, texts.size() + 1, texts.size() + 2, 0, 0, 2 * descriptors.size());
    for (int descriptor = 5; descriptor <= texts.size(); descriptor++) {
      writeShorts(file, Modifier.PUBLIC | Modifier.NATIVE, 3, descriptor, 0);
      writeShorts(file, Modifier.PUBLIC | Modifier.NATIVE | Modifier.STATIC, 4, descriptor, 0);
    }
    writeShorts(file, 0);
    return bytes.toByteArray();
  }

  private static void writeShorts(DataOutputStream file, int... values) throws IOException {
    for (int value : values) file.writeShort(value);
  }
}
