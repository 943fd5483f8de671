// The exceptions of java.lang that the VM throws or looks for.
#pragma once

#include "runtime/core_classes.h"

namespace carafe {

#define JAVA_LANG_THROWABLE(Name)   \
  struct Name : Throwable {         \
    JAVA_CLASS("java/lang/" #Name); \
  }

JAVA_LANG_THROWABLE(AbstractMethodError);
JAVA_LANG_THROWABLE(ArithmeticException);
JAVA_LANG_THROWABLE(ArrayIndexOutOfBoundsException);
JAVA_LANG_THROWABLE(ArrayStoreException);
JAVA_LANG_THROWABLE(BootstrapMethodError);
JAVA_LANG_THROWABLE(ClassCastException);
JAVA_LANG_THROWABLE(ClassCircularityError);
JAVA_LANG_THROWABLE(ClassFormatError);
JAVA_LANG_THROWABLE(ClassNotFoundException);
JAVA_LANG_THROWABLE(CloneNotSupportedException);
JAVA_LANG_THROWABLE(Error);
JAVA_LANG_THROWABLE(Exception);
JAVA_LANG_THROWABLE(ExceptionInInitializerError);
JAVA_LANG_THROWABLE(IllegalAccessError);
JAVA_LANG_THROWABLE(IllegalAccessException);
JAVA_LANG_THROWABLE(IllegalArgumentException);
JAVA_LANG_THROWABLE(IllegalMonitorStateException);
JAVA_LANG_THROWABLE(IllegalStateException);
JAVA_LANG_THROWABLE(IllegalThreadStateException);
JAVA_LANG_THROWABLE(IncompatibleClassChangeError);
JAVA_LANG_THROWABLE(IndexOutOfBoundsException);
JAVA_LANG_THROWABLE(InstantiationError);
JAVA_LANG_THROWABLE(InstantiationException);
JAVA_LANG_THROWABLE(InternalError);
JAVA_LANG_THROWABLE(InterruptedException);
JAVA_LANG_THROWABLE(LinkageError);
JAVA_LANG_THROWABLE(NegativeArraySizeException);
JAVA_LANG_THROWABLE(NoClassDefFoundError);
JAVA_LANG_THROWABLE(NoSuchFieldError);
JAVA_LANG_THROWABLE(NoSuchMethodError);
JAVA_LANG_THROWABLE(NullPointerException);
JAVA_LANG_THROWABLE(OutOfMemoryError);
JAVA_LANG_THROWABLE(RuntimeException);
JAVA_LANG_THROWABLE(SecurityException);
JAVA_LANG_THROWABLE(StackOverflowError);
JAVA_LANG_THROWABLE(StringIndexOutOfBoundsException);
JAVA_LANG_THROWABLE(ThreadDeath);
JAVA_LANG_THROWABLE(UnsatisfiedLinkError);
JAVA_LANG_THROWABLE(UnsupportedClassVersionError);
JAVA_LANG_THROWABLE(UnsupportedOperationException);
JAVA_LANG_THROWABLE(VerifyError);
JAVA_LANG_THROWABLE(VirtualMachineError);

#undef JAVA_LANG_THROWABLE

}  // namespace carafe
