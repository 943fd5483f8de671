package support;

import java.util.function.Consumer;
import jdk.internal.org.objectweb.asm.ClassWriter;
import jdk.internal.org.objectweb.asm.MethodVisitor;
import jdk.internal.org.objectweb.asm.Opcodes;

/** Builds class files that javac would not write. A test must export the JDK's ASM package to itself. */
public final class Assembly implements Opcodes {
  public static final String OBJECT = "java/lang/Object";
  public static final int PUBLIC_STATIC = ACC_PUBLIC | ACC_STATIC;
  public static final int PUBLIC_INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;
  private static final int ROOM = 8;

  public final ClassWriter writer = new ClassWriter(0);
  public final String name;
  private final String parent;

  public Assembly(int version, int access, String name, String parent, String... interfaces) {
    this.name = name;
    this.parent = parent;
    writer.visit(version, access, name, null, parent, interfaces);
  }

  /** A public class of the current version, with a constructor. */
  public static Assembly type(String name, String parent, String... interfaces) {
    return new Assembly(V17, ACC_PUBLIC | ACC_SUPER, name, parent, interfaces).constructor();
  }

  public static Assembly anInterface(String name, String... interfaces) {
    return new Assembly(V17, PUBLIC_INTERFACE, name, OBJECT, interfaces);
  }

  /** Adds to PermittedSubclasses, through a method whose name differs between the releases of the JDK. */
  public void permit(String subclass) {
    for (var method : ClassWriter.class.getDeclaredMethods()) {
      try {
        if (method.getName().startsWith("visitPermittedSubclass"))
          method.invoke(writer, subclass);
      } catch (ReflectiveOperationException e) {
        throw new AssertionError(e);
      }
    }
  }

  public static void ops(MethodVisitor code, int... opcodes) {
    for (int opcode : opcodes) code.visitInsn(opcode);
  }

  public static void construct(MethodVisitor code, String type) {
    code.visitTypeInsn(NEW, type);
    code.visitInsn(DUP);
    code.visitMethodInsn(INVOKESPECIAL, type, "<init>", "()V", false);
  }

  public Assembly constructor() {
    return method(ACC_PUBLIC, "<init>", "()V", code -> {
      code.visitVarInsn(ALOAD, 0);
      code.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
      code.visitInsn(RETURN);
    });
  }

  public Assembly field(int access, String name, String descriptor) {
    writer.visitField(access, name, descriptor, null, null);
    return this;
  }

  public Assembly declare(int access, String name, String descriptor) {
    writer.visitMethod(access, name, descriptor, null, null);
    return this;
  }

  public Assembly method(int access, String name, String descriptor, Consumer<MethodVisitor> body) {
    return method(access, name, descriptor, ROOM, ROOM, body);
  }

  public Assembly method(
      int access, String name, String descriptor, int stack, int locals, Consumer<MethodVisitor> body) {
    MethodVisitor code = writer.visitMethod(access, name, descriptor, null, null);
    code.visitCode();
    body.accept(code);
    code.visitMaxs(stack, locals);
    return this;
  }

  /** Adds the method `Object m()`, which returns the name of this class. */
  public Assembly answering(int access) {
    return method(access, "m", "()Ljava/lang/Object;", code -> {
      code.visitLdcInsn(name);
      code.visitInsn(ARETURN);
    });
  }

  /** Adds the method `static Object run()`, which returns what the body leaves on the stack. */
  public Assembly running(Consumer<MethodVisitor> body) {
    return method(PUBLIC_STATIC, "run", "()Ljava/lang/Object;", body.andThen(code -> code.visitInsn(ARETURN)));
  }

  public byte[] bytes() {
    return writer.toByteArray();
  }

  public static Loader load(Assembly... classes) {
    Loader loader = new Loader("assembled", Assembly.class.getClassLoader());
    for (Assembly assembly : classes) loader.add(assembly.name.replace('/', '.'), assembly.bytes());
    return loader;
  }
}
