// Downcalls and upcalls of each shape that the system's calling convention tells apart.
// release: 21
// preview: 21
// flags: --enable-native-access=ALL-UNNAMED
// modes: template compiled mixed stress
// stress: 5003
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;

public class Calls {
  static final boolean IS_PREVIEW = Runtime.version().feature() == 21;
  static final Linker LINKER = Linker.nativeLinker();
  static final Arena ARENA = Arena.ofConfined();
  static final StructLayout MIXED = MemoryLayout.structLayout(JAVA_INT, MemoryLayout.paddingLayout(4), JAVA_DOUBLE);
  static final StructLayout LARGE = MemoryLayout.structLayout(MemoryLayout.sequenceLayout(4, JAVA_LONG));
  static final FunctionDescriptor MANY = FunctionDescriptor.of(JAVA_DOUBLE, JAVA_BYTE, JAVA_SHORT, JAVA_INT, JAVA_LONG,
      JAVA_FLOAT, JAVA_DOUBLE, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE, JAVA_DOUBLE,
      JAVA_DOUBLE, JAVA_DOUBLE, JAVA_FLOAT, JAVA_INT);

  static MethodHandle down(String name, FunctionDescriptor type, Linker.Option... options) {
    MemorySegment address = SymbolLookup.loaderLookup().or(LINKER.defaultLookup()).find(name).orElseThrow();
    return LINKER.downcallHandle(address, type, options);
  }

  static MemorySegment up(String name, FunctionDescriptor type) throws ReflectiveOperationException {
    return LINKER.upcallStub(MethodHandles.lookup().findStatic(Calls.class, name, type.toMethodType()), type, ARENA);
  }

  static MemorySegment copy(MemorySegment source) {
    return ARENA.allocate(source.byteSize(), 8).copyFrom(source);
  }

  // The preview has another name for it, and passes nothing that is in the heap.
  static Linker.Option critical() throws ReflectiveOperationException {
    Class<Linker.Option> type = Linker.Option.class;
    return type.cast(IS_PREVIEW ? type.getMethod("isTrivial").invoke(null)
                                : type.getMethod("critical", boolean.class).invoke(null, true));
  }

  static int compare(MemorySegment left, MemorySegment right) {
    System.gc();
    return Integer.compare(left.get(JAVA_INT, 0), right.get(JAVA_INT, 0));
  }

  static MemorySegment doubled(MemorySegment given) {
    MemorySegment result = ARENA.allocate(MIXED);
    result.set(JAVA_INT, 0, 2 * given.get(JAVA_INT, 0));
    result.set(JAVA_DOUBLE, 8, 2 * given.get(JAVA_DOUBLE, 8));
    return result;
  }

  static MemorySegment next(MemorySegment address) {
    return MemorySegment.ofAddress(address.address() + (Thread.currentThread().isDaemon() ? 1 : 2));
  }

  static void downcalls() throws Throwable {
    System.out.println(down("many", MANY)
            .invokeWithArguments(
                (byte) -1, (short) -2, -3, 4L, 5f, 6d, 7L, 8L, 9L, 10d, 11d, 12d, 13d, 14d, 15d, 16f, -17));

    MemorySegment mixed = ARENA.allocate(MIXED);
    mixed.set(JAVA_INT, 0, -7);
    mixed.set(JAVA_DOUBLE, 8, 9.5);
    mixed = (MemorySegment) down("swap", FunctionDescriptor.of(MIXED, MIXED)).invoke(ARENA, mixed);
    System.out.println(mixed.get(JAVA_INT, 0) + " " + mixed.get(JAVA_DOUBLE, 8));

    MemorySegment large = copy(MemorySegment.ofArray(new long[] {1, 2, 3, 4}));
    large = (MemorySegment) down("reverse", FunctionDescriptor.of(LARGE, LARGE)).invoke(ARENA, large);
    System.out.println(Arrays.toString(large.toArray(JAVA_LONG)));

    MemorySegment text = ARENA.allocate(64);
    down("snprintf", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_DOUBLE),
        Linker.Option.firstVariadicArg(3))
        .invoke(text, 64L, copy(MemorySegment.ofArray("%d and %.2f\0".getBytes())), -5, 2.25);
    System.out.println(new String(text.toArray(JAVA_BYTE)).trim());

    Linker.Option errno = Linker.Option.captureCallState("errno");
    MemorySegment state = ARENA.allocate(Linker.Option.captureStateLayout());
    int status = (int) down("fail_with", FunctionDescriptor.of(JAVA_INT, JAVA_INT), errno).invoke(state, 42);
    System.out.println(status + " " + state.get(JAVA_INT, 0));

    MethodHandle length = down("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS), critical());
    System.out.println(length.invoke(text));
    if (IS_PREVIEW)
      return;
    System.out.println(length.invoke(MemorySegment.ofArray("in the heap\0".getBytes()).asSlice(3)));
    int[] stateInHeap = new int[2];
    down("fail_with", FunctionDescriptor.of(JAVA_INT, JAVA_INT), errno, critical())
        .invoke(MemorySegment.ofArray(stateInHeap).asSlice(4), 43);
    System.out.println(Arrays.toString(stateInHeap));
  }

  static void upcalls() throws Throwable {
    AddressLayout element = ADDRESS.withTargetLayout(JAVA_INT);
    MemorySegment numbers = copy(MemorySegment.ofArray(new int[] {5, -1, 3}));
    down("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS))
        .invoke(numbers, 3L, 4L, up("compare", FunctionDescriptor.of(JAVA_INT, element, element)));
    System.out.println(Arrays.toString(numbers.toArray(JAVA_INT)));

    FunctionDescriptor caller = FunctionDescriptor.of(JAVA_DOUBLE, ADDRESS);
    System.out.println(down("call_many", caller).invoke(LINKER.upcallStub(down("many", MANY), MANY, ARENA)));
    System.out.println(down("call_swap", caller).invoke(up("doubled", FunctionDescriptor.of(MIXED, MIXED))));
    MemorySegment result =
        (MemorySegment) down("on_new_thread", FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS))
            .invoke(up("next", FunctionDescriptor.of(ADDRESS, ADDRESS)), MemorySegment.ofAddress(100));
    System.out.println(result.address());
  }

  public static void main(String[] arguments) throws Throwable {
    System.loadLibrary("Calls");
    downcalls();
    upcalls();
    ARENA.close();
  }
}
