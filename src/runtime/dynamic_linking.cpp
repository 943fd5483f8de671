#include "runtime/dynamic_linking.h"

#include "runtime/access.h"
#include "runtime/allocation.h"
#include "runtime/boxing.h"
#include "runtime/bytecode_errors.h"
#include "runtime/call_sites/known_sites.h"
#include "runtime/class_loading.h"
#include "runtime/class_versions.h"
#include "runtime/member_lookup.h"
#include "runtime/method_handles.h"
#include "runtime/release.h"
#include "runtime/resolution.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

struct MethodHandleNatives : Object {
  JAVA_CLASS("java/lang/invoke/MethodHandleNatives");
  JAVA_METHOD(find_method_type, "findMethodHandleType",
              "(Ljava/lang/Class;[Ljava/lang/Class;)Ljava/lang/invoke/MethodType;");
  JAVA_METHOD(
      link_method_handle, "linkMethodHandleConstant",
      "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;)Ljava/lang/invoke/MethodHandle;");
  JAVA_METHOD(link_method, "linkMethod",
              "(Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;Ljava/lang/Object;[Ljava/lang/Object;)"
              "Ljava/lang/invoke/MemberName;");
  JAVA_METHOD(link_call_site, "linkCallSite",
              "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
              "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;");
  JAVA_METHOD(link_dynamic_constant, "linkDynamicConstant",
              "(Ljava/lang/Object;ILjava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)"
              "Ljava/lang/Object;");
  JAVA_METHOD(link_call_site_without_index, "linkCallSite",
              "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;"
              "[Ljava/lang/Object;)Ljava/lang/invoke/MemberName;");
  JAVA_METHOD(link_dynamic_constant_without_index, "linkDynamicConstant",
              "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;)"
              "Ljava/lang/Object;");
};

struct BootstrapError : BootstrapMethodError {
  JAVA_METHOD(init_with_cause, "<init>", "(Ljava/lang/Throwable;)V");
};

// A type that means the same in every class and is accessible to all, or null.
Result<Class*> load_universal_type(Thread& thread, std::string_view descriptor) {
  if (descriptor.size() == 1) return &primitive_class(basic_type_of(descriptor[0]));
  std::string_view element = descriptor.substr(descriptor.find_first_not_of('['));
  std::string_view package = package_of(class_name_of(element));
  if (element.size() != 1 && package != "java/lang" && package != "java/lang/invoke") return nullptr;
  Class* type = TRY(try_load_class(thread, Loader::bootstrap(), class_name_of(descriptor)));
  return type && type->innermost_element().is_public() ? type : nullptr;
}

// A MethodType for a method's descriptor, a Class for a field's.
Result<Ref<Object>> make_type(Thread& thread, Class& accessor, std::string_view descriptor) {
  if (descriptor.starts_with('(')) return TRY(make_method_type(thread, accessor, descriptor));
  return TRY(load_accessible_type(thread, accessor, descriptor))->mirror;
}

Result<Ref<ObjectArray>> make_objects(Thread& thread, size_t count) {
  return allocate_object_array(thread, JavaLangObject::java_class.get(), static_cast<int32_t>(count));
}

Result<Ref<Object>> resolve_boxed_constant(Thread& thread, Class& accessor, uint16_t index) {
  BasicType type = constant_type(accessor.file, index);
  if (type == BasicType::reference || accessor.file.tag(index) == ConstantTag::dynamic) {
    return *TRY(resolve_object_constant(thread, accessor, index));
  }
  return box(thread, type, TRY(resolve_constant(thread, accessor, index)));
}

// Null for none, as the class library expects.
Result<Ref<ObjectArray>> resolve_static_arguments(Thread& thread, Class& accessor, IndexList indexes) {
  if (indexes.size() == 0) return nullptr;
  Rooted<ObjectArray> arguments{thread, TRY(make_objects(thread, indexes.size()))};
  for (size_t i = 0; i < indexes.size(); i++) {
    Ref<Object> argument = TRY(resolve_boxed_constant(thread, accessor, indexes[i]));
    heap::store_element(arguments.get(), static_cast<int32_t>(i), argument);
  }
  return arguments.get();
}

template <typename... Extra>
Result<Ref<Object>> try_bootstrap(Thread& thread, Class& accessor, uint16_t index, JavaMethod& upcall,
                                  const Extra&... extra) {
  // A dynamic constant may be its own argument.
  TRY(thread.check_stack());
  BootstrapMethod bootstrap = accessor.file.bootstrap_method(index);
  NameAndType member = accessor.file.member(index);
  auto handle = Handle<Object>::of_root(*TRY(resolve_object_constant(thread, accessor, bootstrap.method_handle_index)));
  Rooted<String> name{thread, TRY(make_string(thread, member.name))};
  Rooted<Object> type{thread, TRY(make_type(thread, accessor, member.descriptor))};
  Rooted<Object> arguments{thread, TRY(resolve_static_arguments(thread, accessor, bootstrap.arguments))};
  if (jdk_has(Change::bootstraps_without_index)) {
    JavaMethod& newer = &upcall == &MethodHandleNatives::link_call_site
                            ? MethodHandleNatives::link_call_site_without_index
                            : MethodHandleNatives::link_dynamic_constant_without_index;
    return call<Ref<Object>>(thread, newer, mirror_of(accessor), handle, name, type, arguments, extra...);
  }
  return call<Ref<Object>>(thread, upcall, mirror_of(accessor), int32_t{index}, handle, name, type, arguments,
                           extra...);
}

// What a bootstrap throws is wrapped, unless it is an Error.
template <typename T>
Result<T> as_bootstrap_outcome(Thread& thread, Result<T> result) {
  if (result.ok() || thread.has_pending<Error>()) return result;
  Rooted<Throwable> cause{thread, thread.take_exception()};
  return thread.raise(TRY(construct(thread, BootstrapError::init_with_cause, cause)));
}

LinkedCall call_of_invoker(Class& accessor, Ref<Object> invoker, Ref<ObjectArray> appendix_box) {
  Ref<Object> appendix = appendix_box->get(0);
  Method* method = invoker.as<MemberName>()->target_method();
  accessor.lifetime->keep(*method->holder);
  return {.method = method,
          .appendix = appendix ? &accessor.lifetime->add_root(appendix) : nullptr,
          .dispatch = Dispatch::static_};
}

Result<LinkedCall> try_call_site(Thread& thread, Method& caller, uint32_t bci, uint16_t index) {
  if (std::optional<LinkedCall> call = TRY(call_sites::link_known_site(thread, caller, bci, index))) return *call;
  Class& accessor = *caller.holder;
  Rooted<ObjectArray> appendix{thread, TRY(make_objects(thread, 1))};
  Ref<Object> invoker = TRY(try_bootstrap(thread, accessor, index, MethodHandleNatives::link_call_site, appendix));
  return call_of_invoker(accessor, invoker, appendix.get());
}

}  // namespace

Result<Class*> load_accessible_type(Thread& thread, Class& accessor, std::string_view descriptor) {
  Class* type = TRY(load_type_for(thread, accessor, descriptor));
  TRY(check_class_access(thread, accessor, *type));
  return type;
}

Result<Signature> load_signature(Thread& thread, Class& accessor, std::string_view descriptor) {
  Signature signature{.descriptor = descriptor};
  // As on HotSpot, the accessor's loader is asked only from the first type on that is not universal.
  bool asks_loader = false;
  auto load = [&](std::string_view type) -> Result<Class*> {
    if (Class* universal = asks_loader ? nullptr : TRY(load_universal_type(thread, type))) return universal;
    asks_loader = true;
    return load_accessible_type(thread, accessor, type);
  };
  for (std::string_view parameter : Parameters(descriptor)) signature.parameters.push_back(TRY(load(parameter)));
  signature.result = TRY(load(result_of(descriptor)));
  return signature;
}

Result<Ref<MethodType>> make_method_type(Thread& thread, Class& accessor, std::string_view descriptor) {
  Signature signature = TRY(load_signature(thread, accessor, descriptor));
  auto count = static_cast<int32_t>(signature.parameters.size());
  Rooted<ObjectArray> parameters{thread, TRY(allocate_object_array(thread, ClassMirror::java_class.get(), count))};
  for (int32_t i = 0; i < count; i++) heap::store_element(parameters.get(), i, signature.parameters[i]->mirror);
  return call<Ref<MethodType>>(thread, MethodHandleNatives::find_method_type, mirror_of(*signature.result), parameters);
}

Result<HandleTarget> look_up_handle_target(Thread& thread, Class& accessor, uint16_t index) {
  const ClassFile& file = accessor.file;
  uint16_t member_index = file.method_handle_member_index(index);
  NameAndType member = file.member(member_index);
  Class* holder = TRY(resolve_class(thread, accessor, file.member_class_index(member_index)));
  ConstantTag tag = file.tag(member_index);
  if (tag != ConstantTag::field && (tag == ConstantTag::interface_method) != holder->is_interface()) {
    std::string_view found = holder->is_interface() ? "Method" : "InterfaceMethod";
    std::string_view wanted = holder->is_interface() ? "InterfaceMethod" : "Method";
    return thread.raise<IncompatibleClassChangeError>(
        "Inconsistent constant pool data in classfile for class {}. Method '{}' at index {} is CONSTANT_{}Ref and "
        "should be CONSTANT_{}Ref",
        holder->name, source_signature(member.name, member.descriptor), index, found, wanted);
  }
  // Resolving here throws the errors that the same reference would give an instruction.
  MemberReference reference{.referenced = *holder, .member = member, .accessor = &newest_version(accessor)};
  HandleTarget target{.kind = file.method_handle_kind(index), .referenced = holder};
  if (tag == ConstantTag::field) {
    reference.checks_access = false;
    target.field = TRY(look_up_field(thread, reference));
  } else {
    bool constructs = target.kind == ReferenceKind::new_invoke_special;
    target.method =
        TRY(look_up_call(thread, reference, constructs ? ReferenceKind::invoke_special : target.kind)).method;
  }
  return target;
}

Result<Ref<Object>> link_method_handle_constant(Thread& thread, Class& accessor, uint16_t index) {
  HandleTarget target = TRY(look_up_handle_target(thread, accessor, index));
  NameAndType member = accessor.file.member(accessor.file.method_handle_member_index(index));
  Rooted<String> name{thread, TRY(intern(thread, member.name))};
  Rooted<Object> type{thread, TRY(make_type(thread, accessor, member.descriptor))};
  return call<Ref<Object>>(thread, MethodHandleNatives::link_method_handle, mirror_of(accessor),
                           static_cast<int32_t>(target.kind), mirror_of(*target.referenced), name, type);
}

Result<Ref<Object>> link_dynamic_constant(Thread& thread, Class& accessor, uint16_t index) {
  return as_bootstrap_outcome(thread,
                              try_bootstrap(thread, accessor, index, MethodHandleNatives::link_dynamic_constant));
}

Result<LinkedCall> link_call_site(Thread& thread, Method& caller, uint32_t bci, uint16_t index) {
  if (thread.is_quiet) return Thrown{};
  return as_bootstrap_outcome(thread, try_call_site(thread, caller, bci, index));
}

Result<LinkedCall> link_polymorphic_call(Thread& thread, Class& accessor, Method& declared,
                                         std::string_view descriptor) {
  if (Method* linker = TRY(find_linker(thread, declared, descriptor))) {
    return LinkedCall{.method = linker, .dispatch = dispatch_of(*linker)};
  }
  if (thread.is_quiet) return Thrown{};
  Rooted<String> name{thread, TRY(intern(thread, declared.name()))};
  Rooted<MethodType> type{thread, TRY(make_method_type(thread, accessor, descriptor))};
  Rooted<ObjectArray> appendix{thread, TRY(make_objects(thread, 1))};
  auto invoker = TRY(call<Ref<Object>>(thread, MethodHandleNatives::link_method, mirror_of(accessor),
                                       static_cast<int32_t>(ReferenceKind::invoke_virtual), mirror_of(*declared.holder),
                                       name, type, appendix));
  return call_of_invoker(accessor, invoker, appendix.get());
}

}  // namespace carafe
