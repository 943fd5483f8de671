// JNI's functions for classes and for naming their members.
#include "jni/functions.h"
#include "runtime/calls.h"
#include "runtime/class_loading.h"
#include "runtime/initialization.h"
#include "runtime/modules.h"
#include "runtime/native_linking.h"
#include "runtime/reflection.h"
#include "runtime/resolution.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

struct NativeLibraries : Object {
  JAVA_CLASS("jdk/internal/loader/NativeLibraries");
  JAVA_METHOD(loading_class, "getFromClass", "()Ljava/lang/Class;");
};

// Null on a thread with no Java frame.
Class* class_of_running_native(Thread& thread) {
  Class* holder = nullptr;
  engine->walk_frames(thread, [&](const JavaFrame& frame) {
    holder = frame.method->holder;
    return false;
  });
  return holder;
}

// The same, but in JNI_OnLoad the class that asked for the library.
Result<Class*> calling_class(Thread& thread) {
  Class* caller = class_of_running_native(thread);
  if (!caller || caller != NativeLibraries::java_class.if_loaded()) return caller;
  Ref<ClassMirror> mirror = TRY(call<Ref<ClassMirror>>(thread, NativeLibraries::loading_class));
  return mirror ? mirror->mirrored : nullptr;
}

Result<Class*> find_class(Thread& thread, const char* text) {
  if (!text) return thread.raise<NoClassDefFoundError>("No class name given");
  std::string_view name = text;
  TRY(check_class_name_length(thread, NoClassDefFoundError::java_class, name));
  // Libraries pass descriptors for names, which HotSpot takes.
  if (name.starts_with('L') && name.ends_with(';')) name = class_name_of(name);
  Class* caller = TRY(calling_class(thread));
  Class* type = TRY(caller ? load_class_for(thread, *caller, name)
                           : load_class(thread, Loader::of(vm.system_loader.get()), name));
  TRY(initialize_class(thread, *type));
  return type;
}

Result<Class*> define(Thread& thread, const char* name, Handle<LoaderObject> loader, const jbyte* bytes, jsize length) {
  ClassDefinition definition{
      .bytes = {reinterpret_cast<const uint8_t*>(bytes), static_cast<size_t>(std::max(length, 0))},
      .name = name ? name : ""};
  TRY(check_class_name_length(thread, NoClassDefFoundError::java_class, definition.name));
  return define_class(thread, Loader::of(loader.get()), definition);
}

Class* superclass_of(Thread&, Class& type) { return type.is_interface() ? nullptr : type.super; }

bool is_assignable(Thread&, Class& from, Class& to) { return from.is_subtype_of(to); }

Result<Ref<ModuleObject>> class_module(Thread& thread, Ref<ClassMirror> mirror) {
  if (!mirror) return thread.raise<NullPointerException>("class is null");
  if (!ClassMirror::java_class.has_instance(mirror)) return thread.raise<IllegalArgumentException>("Invalid class");
  return mirror->module();
}

template <bool is_static>
Result<jmethodID> method_id(Thread& thread, Class& type, const char* given_name, const char* descriptor) {
  std::string_view name = given_name ? given_name : "<init>";
  if (type.is_primitive()) return thread.raise<NoSuchMethodError>("{}", name);
  TRY(initialize_class(thread, type));
  Method* method =
      name.starts_with('<') ? type.find_declared_method(name, descriptor) : lookup_method(type, name, descriptor);
  if (!method || method->is_static() != is_static) {
    return thread.raise<NoSuchMethodError>("{}{}.{}{}", is_static ? "static " : "", type.descriptor(), name,
                                           descriptor);
  }
  return reinterpret_cast<jmethodID>(method);
}

template <bool is_static>
Result<jfieldID> field_id(Thread& thread, Class& type, const char* name, const char* descriptor) {
  TRY(initialize_class(thread, type));
  // An instance field is found behind a static one of the same name.
  for (Class* holder = &type; holder; holder = is_static ? nullptr : holder->super) {
    Field* field = holder->find_field(name, descriptor);
    if (field && field->is_static() == is_static) return reinterpret_cast<jfieldID>(field);
  }
  if (is_static) return thread.raise<NoSuchFieldError>("{}", name);
  return thread.raise<NoSuchFieldError>("{}.{} {}", type.external_name(), name, descriptor);
}

template <typename Id, auto member_of>
Result<Id> id_of_reflected(Thread& thread, Ref<Object> reflected) {
  auto& member = member_of(reflected);
  TRY(initialize_class(thread, *member.holder));
  return reinterpret_cast<Id>(&member);
}

Result<Ref<Object>> to_reflected_method(Thread& thread, Unused, Method& method, bool) {
  return reflect_method(thread, method);
}

Result<Ref<Object>> to_reflected_field(Thread& thread, Unused, Field& field, bool) {
  return reflect_field(thread, field);
}

jint register_methods(Thread& thread, Class& type, const JNINativeMethod* methods, jint count) {
  Class* caller = class_of_running_native(thread);
  bool is_foreign = type.loader->is_privileged() && type.package->module->is_named() &&
                    (!caller || (caller->loader != type.loader && caller != NativeLibraries::java_class.if_loaded()));
  for (const JNINativeMethod& method : std::span(methods, std::max(count, 0))) {
    if (!bind_native_method(thread, type, method.name, method.signature, method.fnPtr).ok()) return JNI_ERR;
    if (is_foreign) {
      warn(format("Re-registering of platform native method: {}.{}{} from code in a different classloader",
                  type.external_name(), method.name, method.signature));
    }
  }
  return JNI_OK;
}

jint unregister_methods(Thread&, Class& type) {
  for (Method& method : type.methods) store_release(method.native_code, nullptr);
  return JNI_OK;
}

}  // namespace

Result<void> check_class_name_length(Thread& thread, JavaClass& failure, std::string_view name) {
  constexpr size_t max_length = UINT16_MAX;
  if (name.size() <= max_length) return {};
  return thread.raise(failure, format("Class name exceeds maximum length of {}: {}", max_length, name));
}

void add_class_functions(JniTable& table) {
  table.FindClass = entered<find_class>;
  table.DefineClass = entered<define>;
  table.GetSuperclass = entered<superclass_of>;
  table.IsAssignableFrom = entered<is_assignable>;
  table.GetModule = entered<class_module>;
  table.GetMethodID = entered<method_id<false>>;
  table.GetStaticMethodID = entered<method_id<true>>;
  table.GetFieldID = entered<field_id<false>>;
  table.GetStaticFieldID = entered<field_id<true>>;
  table.FromReflectedMethod = entered<id_of_reflected<jmethodID, reflected_method>>;
  table.FromReflectedField = entered<id_of_reflected<jfieldID, reflected_field>>;
  table.ToReflectedMethod = entered<to_reflected_method>;
  table.ToReflectedField = entered<to_reflected_field>;
  table.RegisterNatives = entered<register_methods>;
  table.UnregisterNatives = entered<unregister_methods>;
}

}  // namespace carafe
