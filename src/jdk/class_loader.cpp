// Finding and defining classes, for Class.forName, ClassLoader and MethodHandles.Lookup.
#include "jni/functions.h"
#include "runtime/access.h"
#include "runtime/class_loading.h"
#include "runtime/initialization.h"
#include "runtime/old_verifier.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

// The options of a class that a Lookup defines, as in MethodHandleNatives.Constants.
enum LookupOption : int32_t { as_nestmate = 1, as_hidden = 2, as_strongly_linked = 4, with_vm_annotations = 8 };

template <typename Failure>
Result<std::string_view> checked_name(Thread& thread, const char* text) {
  if (!text) return thread.raise<Failure>("No class name given");
  TRY(check_class_name_length(thread, Failure::java_class, text));
  return std::string_view(text);
}

Ref<Object> domain_of(const Class* type) { return type ? type->mirror->protection_domain() : nullptr; }

Result<Class*> find_primitive(Thread& thread, const char* name) {
  for (const BasicTypeFacts& facts : basic_type_facts) {
    BasicType type = basic_type_of(facts.letter);
    if (facts.name == name && type != BasicType::reference) return &primitive_class(type);
  }
  return thread.raise<ClassNotFoundException>("{}", name);
}

Result<Class*> find_in_bootstrap_loader(Thread& thread, const char* name) {
  return name ? try_load_class(thread, Loader::bootstrap(), name) : nullptr;
}

Result<Class*> for_name(Thread& thread, const char* text, bool initializes, Handle<LoaderObject> loader,
                        Class* caller) {
  std::string_view name = TRY(checked_name<ClassNotFoundException>(thread, text));
  Rooted<Object> domain{thread, loader ? domain_of(caller) : nullptr};
  Class* type = TRY(try_load_class(thread, Loader::of(loader.get()), name, domain));
  if (!type) return thread.raise<ClassNotFoundException>("{}", name);
  if (initializes && type->has_class_file()) TRY(initialize_class(thread, *type));
  return type;
}

Result<Class*> find_for_class(Thread& thread, const char* text, bool initializes, Class* accessor) {
  std::string_view name = TRY(checked_name<ClassNotFoundException>(thread, text));
  Class* type = TRY(load_class_for(thread, accessor ? *accessor : JavaLangObject::java_class.get(), name));
  note_load_for_verifier(accessor, *type);
  if (initializes && type->has_class_file()) TRY(initialize_class(thread, *type));
  return type;
}

Class* find_loaded(Thread&, Ref<LoaderObject> loader, Ref<String> name) {
  return find_loaded_class(Loader::of(loader), slashed(to_modified_utf8(name)));
}

Result<ClassDefinition> definition_of(Thread& thread, const char* name, Bytes bytes, Handle<Object> domain) {
  return ClassDefinition{.bytes = bytes,
                         .name = name ? TRY(checked_name<NoClassDefFoundError>(thread, name)) : "",
                         .protection_domain = domain};
}

Result<Class*> define(Thread& thread, const char* name, Handle<LoaderObject> loader, Bytes bytes, Handle<Object> domain,
                      const char* source) {
  ClassDefinition definition = TRY(definition_of(thread, name, bytes, domain));
  definition.source = source ? source : "__JVM_DefineClass__";
  return define_class(thread, Loader::of(loader.get()), definition);
}

Result<Class*> define_by_lookup(Thread& thread, Class* lookup, const char* name, Bytes bytes, Handle<Object> domain,
                                bool initializes, int32_t options, Handle<Object> class_data) {
  if (!lookup) return thread.raise<IllegalArgumentException>("Lookup class is null");
  ClassDefinition definition = TRY(definition_of(thread, name, bytes, domain));
  definition.is_hidden = (options & as_hidden) != 0;
  if (!definition.is_hidden) {
    if (class_data) return thread.raise<IllegalArgumentException>("classData is only applicable for hidden classes");
    if (options != as_strongly_linked) return thread.raise<IllegalArgumentException>("invalid flag {:#x}", options);
  }
  definition.has_own_lifetime = definition.is_hidden && (options & as_strongly_linked) == 0;
  definition.class_data = class_data;
  definition.is_privileged = (options & with_vm_annotations) != 0;
  if ((options & as_nestmate) != 0) definition.nest_host = TRY(nest_host_of(thread, *lookup));
  std::string source = definition.nest_host ? definition.nest_host->external_name() : "__JVM_LookupDefineClass__";
  definition.source = source;

  Class* type = TRY(define_class(thread, *lookup->loader, definition));
  Rooted<ClassMirror> kept_loaded{thread, type->mirror};
  TRY(initializes ? initialize_class(thread, *type) : link_class(thread, *type));
  return type;
}

Bytes as_bytes(const jbyte* start, jsize length) {
  return {reinterpret_cast<const uint8_t*>(start), static_cast<size_t>(length)};
}

}  // namespace

CARAFE_EXPORT jclass JVM_FindPrimitiveClass(JNIEnv* env, const char* name) { return enter<find_primitive>(env, name); }
CARAFE_EXPORT jclass JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  return enter<find_in_bootstrap_loader>(env, name);
}
CARAFE_EXPORT jclass JVM_FindClassFromCaller(JNIEnv* env, const char* name, jboolean initializes, jobject loader,
                                             jclass caller) {
  return enter<for_name>(env, name, initializes, loader, caller);
}
CARAFE_EXPORT jclass JVM_FindClassFromClass(JNIEnv* env, const char* name, jboolean initializes, jclass accessor) {
  return enter<find_for_class>(env, name, initializes, accessor);
}
CARAFE_EXPORT jclass JVM_FindLoadedClass(JNIEnv* env, jobject loader, jstring name) {
  return enter<find_loaded>(env, loader, name);
}
CARAFE_EXPORT jclass JVM_DefineClassWithSource(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes,
                                               jsize length, jobject domain, const char* source) {
  return enter<define>(env, name, loader, as_bytes(bytes, length), domain, source);
}
CARAFE_EXPORT jclass JVM_LookupDefineClass(JNIEnv* env, jclass lookup, const char* name, const jbyte* bytes,
                                           jsize length, jobject domain, jboolean initializes, int options,
                                           jobject class_data) {
  return enter<define_by_lookup>(env, lookup, name, as_bytes(bytes, length), domain, initializes, options, class_data);
}

}  // namespace carafe
