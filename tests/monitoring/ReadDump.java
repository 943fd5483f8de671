import java.io.File;
import java.util.List;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/** Prints what VisualVM's reader finds of Watched in a heap dump. */
public class ReadDump {
  static Instance root(Instance object) {
    while (!object.isGCRoot()) object = object.getNearestGCRootPointer();
    return object;
  }

  static String text(Instance string) {
    StringBuilder text = new StringBuilder();
    for (String each : ((PrimitiveArrayInstance) string.getValueOfField("value")).getValues()) {
      text.append((char) Byte.parseByte(each));
    }
    return text.toString();
  }

  public static void main(String[] args) throws Exception {
    Heap heap = HeapFactory.createHeap(new File(args[0]));
    for (String name : List.of("Kept", "Dead", "InFrame")) {
      System.out.println(name + " " + heap.getJavaClassByName("Watched$" + name).getInstancesCount());
    }
    JavaClass program = heap.getJavaClassByName("Watched");
    Instance list = (Instance) program.getValueOfStaticField("kept");
    Instance kept = ((ObjectArrayInstance) list.getValueOfField("elementData")).getValues().get(777);
    System.out.println(kept.getValueOfField("number") + " " + kept.getValueOfField("half") + " "
        + kept.getValueOfField("wide") + " " + text((Instance) kept.getValueOfField("text")) + " "
        + (int) ((PrimitiveArrayInstance) kept.getValueOfField("letters")).getValues().get(1).charAt(0));
    PrimitiveArrayInstance large = (PrimitiveArrayInstance) program.getValueOfStaticField("large");
    System.out.println(large.getLength() + " " + Long.toHexString(Long.parseLong(large.getValues().get(299_999))));
    System.out.println("reachable " + (root(kept) != null));
    System.out.println(program.getClassLoader().getJavaClass().getName());

    Instance local = heap.getJavaClassByName("Watched$InFrame").getInstances().get(0);
    for (GCRoot root : heap.getGCRoots(local)) {
      if (!(root instanceof JavaFrameGCRoot frame))
        continue;
      ThreadObjectGCRoot thread = frame.getThreadGCRoot();
      System.out.println(text((Instance) thread.getInstance().getValueOfField("name")) + " "
          + thread.getStackTrace()[frame.getFrameNumber()]);
    }
  }
}
