#include "runtime/dynamic_linking.h"

#include "runtime/access.h"
#include "runtime/allocation.h"
#include "runtime/boxing.h"
#include "runtime/bytecode_errors.h"
#include "runtime/class_loading.h"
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

Result<Class*> load_accessible_type(Thread& thread, Class& accessor, std::string_view descriptor) {
  Class* type = TRY(load_type_for(thread, accessor, descriptor));
  TRY(check_class_access(thread, accessor, *type));
  return type;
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

template <typename... Extra>
Result<Ref<Object>> run_bootstrap(Thread& thread, Class& accessor, uint16_t index, JavaMethod& upcall,
                                  const Extra&... extra) {
  Result<Ref<Object>> result = try_bootstrap(thread, accessor, index, upcall, extra...);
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

}  // namespace

Result<Ref<MethodType>> make_method_type(Thread& thread, Class& accessor, std::string_view descriptor) {
  std::vector<Class*> types;
  for (std::string_view parameter : Parameters(descriptor))
    types.push_back(TRY(load_accessible_type(thread, accessor, parameter)));
  Class* result = TRY(load_accessible_type(thread, accessor, result_of(descriptor)));
  auto count = static_cast<int32_t>(types.size());
  Rooted<ObjectArray> parameters{thread, TRY(allocate_object_array(thread, ClassMirror::java_class.get(), count))};
  for (int32_t i = 0; i < count; i++) heap::store_element(parameters.get(), i, types[i]->mirror);
  return call<Ref<MethodType>>(thread, MethodHandleNatives::find_method_type, mirror_of(*result), parameters);
}

Result<Ref<Object>> link_method_handle_constant(Thread& thread, Class& accessor, uint16_t index) {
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
  MemberReference reference{.referenced = *holder, .member = member, .accessor = &accessor};
  ReferenceKind kind = file.method_handle_kind(index);
  if (tag == ConstantTag::field) {
    reference.checks_access = false;
    TRY(look_up_field(thread, reference));
  } else {
    TRY(look_up_call(thread, reference,
                     kind == ReferenceKind::new_invoke_special ? ReferenceKind::invoke_special : kind));
  }
  Rooted<String> name{thread, TRY(intern(thread, member.name))};
  Rooted<Object> type{thread, TRY(make_type(thread, accessor, member.descriptor))};
  return call<Ref<Object>>(thread, MethodHandleNatives::link_method_handle, mirror_of(accessor),
                           static_cast<int32_t>(kind), mirror_of(*holder), name, type);
}

Result<Ref<Object>> link_dynamic_constant(Thread& thread, Class& accessor, uint16_t index) {
  return run_bootstrap(thread, accessor, index, MethodHandleNatives::link_dynamic_constant);
}

Result<LinkedCall> link_call_site(Thread& thread, Class& accessor, uint16_t index) {
  if (thread.is_quiet) return Thrown{};
  Rooted<ObjectArray> appendix{thread, TRY(make_objects(thread, 1))};
  Ref<Object> invoker = TRY(run_bootstrap(thread, accessor, index, MethodHandleNatives::link_call_site, appendix));
  return call_of_invoker(accessor, invoker, appendix.get());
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
