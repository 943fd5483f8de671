// java.lang.invoke.MethodHandleNatives: resolving member names, and retargeting call sites.
#include "jni/entry.h"
#include "runtime/boxing.h"
#include "runtime/class_loading.h"
#include "runtime/initialization.h"
#include "runtime/member_lookup.h"
#include "runtime/method_handles.h"
#include "runtime/reflection.h"
#include "runtime/safepoint.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

// Lookup.UNCONDITIONAL: the public lookup, whose class has nothing to do with the member.
constexpr int32_t unconditional_mode = 0x20;

bool is_field(Ref<MemberName> member) { return (member->flags() & member_is_field) != 0; }

bool dispatches(ReferenceKind kind) {
  return kind == ReferenceKind::invoke_virtual || kind == ReferenceKind::invoke_interface;
}

// A member's type is a MethodType, a Class or a descriptor.
std::string descriptor_of(Ref<Object> type) {
  if (String::java_class.has_instance(type)) return to_modified_utf8(type.as<String>());
  if (ClassMirror::java_class.has_instance(type)) return type.as<ClassMirror>()->mirrored->descriptor();
  std::string descriptor = "(";
  Ref<ObjectArray> parameters = type.as<MethodType>()->parameters();
  for (int32_t i = 0; i < parameters->length(); i++) descriptor += descriptor_of(parameters->get(i));
  return descriptor + ")" + descriptor_of(type.as<MethodType>()->result());
}

Result<void> init(Thread& thread, Unused, Handle<MemberName> member, Handle<Object> reflected) {
  if (!member || !reflected) return thread.raise<InternalError>("{} is null", member ? "target" : "mname");
  if (FieldObject::java_class.has_instance(reflected.get())) {
    Field& field = reflected_field(reflected.get());
    fill_member_name(member.get(), field, false);
    member->set_name(reflected.as<FieldObject>()->name());
    member->set_member_type(reflected.as<FieldObject>()->field_type());
  } else if (Method& method = reflected_method(reflected.get()); !is_signature_polymorphic(method)) {
    TRY(link_class(thread, *method.holder));
    fill_member_name(member.get(), method, *method.holder, true);
  }
  return {};
}

Result<void> expand(Thread& thread, Unused, Handle<MemberName> member) {
  if (!member || !member->target_method()) return thread.raise<InternalError>("nothing to expand");
  auto fill = [&](const auto& target) -> Result<void> {
    if (!member->name()) {
      Ref<String> name = TRY(intern(thread, target.name()));
      member->set_name(name);
    }
    if (!member->member_type()) {
      Ref<String> descriptor = TRY(make_string(thread, target.descriptor()));
      member->set_member_type(descriptor);
    }
    return {};
  };
  return is_field(member.get()) ? fill(*member->target_field()) : fill(*member->target_method());
}

Result<void> resolve_method(Thread& thread, Handle<MemberName> member, const MemberReference& reference) {
  ReferenceKind kind = reference_kind_of(member.get());
  bool is_constructor = (member->flags() & member_is_constructor) != 0;
  if (reference.member.name == "<clinit>" || (is_constructor && reference.member.name != "<init>")) {
    return thread.raise<NoSuchMethodError>("method resolution failed");
  }
  Method* method = TRY(look_up_call(thread, reference, is_constructor ? ReferenceKind::invoke_special : kind)).method;
  if (is_signature_polymorphic(*method)) {
    method = TRY(find_linker(thread, *method, reference.member.descriptor));
    if (!method) return thread.raise<NoSuchMethodError>("method resolution failed");
  }
  fill_member_name(member.get(), *method, reference.referenced, dispatches(kind));
  return {};
}

Result<void> try_resolve(Thread& thread, Handle<MemberName> member, Class& holder, Class* caller, int32_t mode) {
  std::string name = to_modified_utf8(member->name());
  std::string descriptor = descriptor_of(member->member_type());
  // The class library checks access to fields itself.
  MemberReference reference{.referenced = holder.is_array() ? *holder.super : holder,
                            .member = {.name = name, .descriptor = descriptor},
                            .accessor = caller,
                            .checks_access = !is_field(member.get()),
                            .imposes_constraints = (mode & unconditional_mode) == 0};
  if (!is_field(member.get())) return resolve_method(thread, member, reference);
  Field* field = TRY(look_up_field(thread, reference));
  ReferenceKind kind = reference_kind_of(member.get());
  fill_member_name(member.get(), *field, kind == ReferenceKind::put_field || kind == ReferenceKind::put_static);
  return {};
}

Result<Ref<MemberName>> resolve(Thread& thread, Unused, Handle<MemberName> member, Class* caller, int32_t mode,
                                bool is_speculative) {
  if (!member) return thread.raise<InternalError>("mname is null");
  if (member->target_method()) return member.get();
  if (!member->holder() || !member->name() || !member->member_type()) {
    return thread.raise<IllegalArgumentException>("nothing to resolve");
  }
  Class& holder = *member->holder()->mirrored;
  TRY(link_class(thread, holder));
  // A failure that is expected should not cost an exception.
  bool was_quiet = std::exchange(thread.is_quiet, is_speculative && !caller);
  bool is_resolved = try_resolve(thread, member, holder, caller, mode).ok();
  thread.is_quiet = was_quiet;
  if (is_resolved) return member.get();
  if (!is_speculative) return Thrown{};
  thread.take_exception();
  return nullptr;
}

Result<Field*> resolved_field(Thread& thread, Ref<MemberName> member, bool is_static) {
  if (!member || !is_field(member) || !member->target_field()) return thread.raise<InternalError>("mname not resolved");
  if (member->target_field()->is_static() != is_static) {
    return thread.raise<InternalError>("{} field required", is_static ? "static" : "non-static");
  }
  return member->target_field();
}

template <bool is_static>
Result<int64_t> field_offset(Thread& thread, Unused, Ref<MemberName> member) {
  return TRY(resolved_field(thread, member, is_static))->offset;
}

Result<Class*> static_field_base(Thread& thread, Unused, Ref<MemberName> member) {
  return TRY(resolved_field(thread, member, true))->holder;
}

// For the class library's assertions: an offset or dispatch index, and what it belongs to.
Result<Ref<ObjectArray>> describe_member(Thread& thread, Unused, Handle<MemberName> member) {
  int64_t index = Method::not_dispatched;
  if (is_field(member.get())) {
    index = member->target_field()->offset;
  } else if (dispatches(reference_kind_of(member.get()))) {
    index = member->target_method()->dispatch_index;
  }
  return make_array<JavaLangObject>(thread, 2, [&](int32_t position) -> Result<Ref<Object>> {
    if (position == 0) return box(thread, BasicType::long_, index);
    return is_field(member.get()) ? member->holder().as<Object>() : member.get().as<Object>();
  });
}

void set_call_site_target(Thread& thread, Unused, Handle<CallSite> site, Handle<MethodHandle> target) {
  std::unique_lock lock = lock_safely(thread, hierarchy_mutex());
  site->set_target(target.get());
  engine->call_site_changed(thread, site);
}

// The class library compares the VM's constants with its own until it is given no name. Ours are checked by use.
int32_t named_constant(Thread&, Unused, int32_t, Unused) { return 0; }

// Compiled code that depends on a call site keeps it alive, so a dead one has left nothing behind.
void clear_call_site_context(Thread&, Unused, Unused) {}

Result<void> refuse_reflective_call(Thread& thread, const char* name) {
  return thread.raise<UnsupportedOperationException>("MethodHandle.{} cannot be invoked reflectively", name);
}

}  // namespace

// Only reflection and JNI get here; bytecode is linked to an invoker.
CARAFE_EXPORT jobject Java_java_lang_invoke_MethodHandle_invoke(JNIEnv* env, jobject, jobject) {
  enter<refuse_reflective_call>(env, "invoke");
  return nullptr;
}

CARAFE_EXPORT jobject Java_java_lang_invoke_MethodHandle_invokeExact(JNIEnv* env, jobject, jobject) {
  enter<refuse_reflective_call>(env, "invokeExact");
  return nullptr;
}

// getMembers and copyOutBootstrapArguments stay unlinked: nothing calls the first, and the second serves only VMs that
// pass static arguments lazily.
CARAFE_EXPORT void Java_java_lang_invoke_MethodHandleNatives_registerNatives(JNIEnv* env, jclass type) {
  register_natives(
      env, type,
      {native<init>("init", "(Ljava/lang/invoke/MemberName;Ljava/lang/Object;)V"),
       native<expand>("expand", "(Ljava/lang/invoke/MemberName;)V"),
       native<resolve>("resolve", "(Ljava/lang/invoke/MemberName;Ljava/lang/Class;IZ)Ljava/lang/invoke/MemberName;"),
       native<field_offset<false>>("objectFieldOffset", "(Ljava/lang/invoke/MemberName;)J"),
       native<field_offset<true>>("staticFieldOffset", "(Ljava/lang/invoke/MemberName;)J"),
       native<static_field_base>("staticFieldBase", "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;"),
       native<describe_member>("getMemberVMInfo", "(Ljava/lang/invoke/MemberName;)Ljava/lang/Object;"),
       native<set_call_site_target>("setCallSiteTargetNormal",
                                    "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V"),
       native<set_call_site_target>("setCallSiteTargetVolatile",
                                    "(Ljava/lang/invoke/CallSite;Ljava/lang/invoke/MethodHandle;)V"),
       native<named_constant>("getNamedCon", "(I[Ljava/lang/Object;)I")});
  if (jdk_has(Change::bootstraps_without_index)) return;
  register_natives(env, type,
                   {native<clear_call_site_context>("clearCallSiteContext",
                                                    "(Ljava/lang/invoke/MethodHandleNatives$CallSiteContext;)V")});
}

}  // namespace carafe
