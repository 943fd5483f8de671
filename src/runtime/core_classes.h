// The classes that the whole VM knows. All are loaded before the first bytecode runs. A field whose name starts with
// '$' is injected: the VM adds it to the layout, and Java cannot see it, unless the release declares it after all.
#pragma once

#include "object/handles.h"
#include "runtime/java_class.h"
#include "runtime/release.h"

namespace carafe {

struct Module;

struct JavaLangObject : Object {
  JAVA_CLASS("java/lang/Object");
};

struct String : Object {
  static constexpr int8_t latin1 = 0;
  static constexpr int8_t utf16 = 1;

  JAVA_CLASS("java/lang/String");
  JAVA_FIELD(Ref<ByteArray>, value, "value");
  JAVA_FIELD(int8_t, coder, "coder");

  int32_t length() { return value()->length() >> coder(); }
};

struct ModuleObject : Object {
  JAVA_CLASS("java/lang/Module");
  JAVA_FIELD(Ref<String>, name, "name");
  JAVA_FIELD(Ref<Object>, loader, "loader");
  JAVA_FIELD(Module*, module, "$module");
};

struct LoaderObject : Object {
  JAVA_CLASS("java/lang/ClassLoader");
  JAVA_FIELD(Ref<LoaderObject>, parent, "parent");
  JAVA_FIELD(Ref<String>, name, "name");
  JAVA_FIELD(Ref<String>, name_and_id, "nameAndId");
  JAVA_FIELD(Ref<ModuleObject>, unnamed_module, "unnamedModule");
  JAVA_FIELD(Ref<Object>, parallel_lock_map, "parallelLockMap");
  JAVA_FIELD(Loader*, loader, "$loader");
  JAVA_METHOD(load_class, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
  JAVA_METHOD(add_class, "addClass", "(Ljava/lang/Class;)V");
  JAVA_METHOD(check_package_access, "checkPackageAccess", "(Ljava/lang/Class;Ljava/security/ProtectionDomain;)V");
};

struct ClassMirror : MirrorHeader {
  JAVA_CLASS("java/lang/Class");
  JAVA_FIELD(Ref<String>, name, "name");
  JAVA_FIELD(Ref<ModuleObject>, module, "module");
  JAVA_FIELD(Ref<LoaderObject>, class_loader, "classLoader");
  JAVA_FIELD(Ref<Object>, class_data, "classData");
  JAVA_FIELD(Ref<ClassMirror>, component_type, "componentType");
  JAVA_FIELD(Ref<Object>, protection_domain, "$protectionDomain");
  JAVA_FIELD(Ref<ObjectArray>, signers, "$signers");
  // Only with Change::mirror_facts.
  JAVA_FIELD(uint16_t, modifiers, "modifiers");
  JAVA_FIELD(bool, is_primitive, "primitive");
};

inline Handle<ClassMirror> mirror_of(const Class& type) { return Handle<ClassMirror>::of_root(type.mirror); }

struct Throwable : Object {
  JAVA_CLASS("java/lang/Throwable");
  JAVA_FIELD(Ref<String>, detail_message, "detailMessage");
  JAVA_FIELD(Ref<Throwable>, cause, "cause");
  JAVA_FIELD(Ref<Object>, backtrace, "backtrace");
  JAVA_FIELD(int32_t, depth, "depth");
  JAVA_FIELD(Ref<ObjectArray>, stack_trace, "stackTrace");
};

// What only a platform thread has. Releases without virtual threads keep it in the Thread itself.
#define PLATFORM_THREAD_FIELDS(X)     \
  X(Ref<Object>, group, "group")      \
  X(int32_t, priority, "priority")    \
  X(bool, daemon, "daemon")           \
  X(int64_t, stack_size, "stackSize") \
  X(int32_t, status, "threadStatus")

struct ThreadFieldHolder : Object {
  JAVA_CLASS("java/lang/Thread$FieldHolder");
#define X(Type, member, name) JAVA_FIELD(Type, member, name);
  PLATFORM_THREAD_FIELDS(X)
#undef X
};

struct ThreadObject : Object {
  JAVA_CLASS("java/lang/Thread");
  JAVA_FIELD(Ref<String>, name, "name");
  JAVA_FIELD(bool, interrupted, "interrupted");
  JAVA_FIELD(int64_t, id, "tid");
  JAVA_FIELD(Ref<Object>, park_blocker, "parkBlocker");
  JAVA_FIELD(Ref<Object>, inherited_access_context, "inheritedAccessControlContext");
  JAVA_FIELD(Thread*, thread, "eetop");  // Null unless it is a platform thread and alive.
  JAVA_FIELD(Ref<Object>, scoped_value_bindings, "scopedValueBindings");
  JAVA_FIELD(bool, stillborn, "stillborn");
  JAVA_FIELD(Ref<ThreadFieldHolder>, holder, "holder");  // Null in a virtual thread, and until it is constructed.

  // NOLINTBEGIN(bugprone-macro-parentheses)
#define X(Type, member, name)                                              \
  JAVA_FIELD(Type, own_##member, name);                                    \
  Type member() {                                                          \
    if (!jdk_has(Change::virtual_threads)) return own_##member();          \
    return holder() ? holder()->member() : Type{};                         \
  }                                                                        \
  void set_##member(Type value) {                                          \
    if (!jdk_has(Change::virtual_threads)) return set_own_##member(value); \
    if (holder()) holder()->set_##member(value);                           \
  }
  PLATFORM_THREAD_FIELDS(X)
#undef X
  // NOLINTEND(bugprone-macro-parentheses)
};

#undef PLATFORM_THREAD_FIELDS

struct ReferenceObject : Object {
  JAVA_CLASS("java/lang/ref/Reference");
  JAVA_FIELD(Ref<Object>, referent, "referent");
  JAVA_FIELD(Ref<ReferenceObject>, next, "next");
  JAVA_FIELD(Ref<ReferenceObject>, discovered, "discovered");
};

struct SoftReferenceObject : ReferenceObject {
  JAVA_CLASS("java/lang/ref/SoftReference");
  JAVA_FIELD(int64_t, timestamp, "timestamp");
  JAVA_FIELD(int64_t, clock, "clock");
};

struct MemberName : Object {
  JAVA_CLASS("java/lang/invoke/MemberName");
  JAVA_FIELD(Ref<ClassMirror>, holder, "clazz");
  JAVA_FIELD(Ref<String>, name, "name");
  JAVA_FIELD(Ref<Object>, member_type, "type");
  JAVA_FIELD(int32_t, flags, "flags");
  JAVA_FIELD(Method*, target_method, "$target");  // Of a resolved method or constructor.
  JAVA_FIELD(Field*, target_field, "$target");    // Of a resolved field.
};

struct LambdaForm : Object {
  JAVA_CLASS("java/lang/invoke/LambdaForm");
  JAVA_FIELD(Ref<MemberName>, entry, "vmentry");
};

struct MethodType : Object {
  JAVA_CLASS("java/lang/invoke/MethodType");
  JAVA_FIELD(Ref<ClassMirror>, result, "rtype");
  JAVA_FIELD(Ref<ObjectArray>, parameters, "ptypes");
};

struct MethodHandle : Object {
  JAVA_CLASS("java/lang/invoke/MethodHandle");
  JAVA_FIELD(Ref<MethodType>, method_type, "type");
  JAVA_FIELD(Ref<LambdaForm>, form, "form");
};

struct CallSite : Object {
  JAVA_CLASS("java/lang/invoke/CallSite");
  JAVA_FIELD(Ref<MethodHandle>, target, "target");
};

}  // namespace carafe
