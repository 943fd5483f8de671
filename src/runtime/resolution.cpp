// A constant's outcome is null, a Failure with its lowest bit set, or by the constant's kind:
//   class: the Class      field: the Field      method or call site: a LinkedCall      any other: a root
// Threads may resolve a constant at the same time; the first outcome to be stored is everyone's.
#include "runtime/resolution.h"

#include "classfile/instruction.h"
#include "runtime/access.h"
#include "runtime/boxing.h"
#include "runtime/call_sites/known_sites.h"
#include "runtime/call_sites/stand_ins.h"
#include "runtime/class_loading.h"
#include "runtime/class_versions.h"
#include "runtime/dynamic_linking.h"
#include "runtime/member_lookup.h"
#include "runtime/method_handles.h"
#include "runtime/resolved_constants.h"
#include "runtime/strings.h"

namespace carafe {
namespace {

// A LinkageError, to be thrown anew at each later attempt. An exception itself would hold on to its frames' classes.
struct Failure {
  Class* type;
  std::optional<std::string_view> message;
  const Failure* cause;
};
constexpr uintptr_t failure_tag = 1;

Failure* summarize(Lifetime& lifetime, Ref<Throwable> error, Class& type) {
  lifetime.keep(type);
  auto* failure = lifetime.make<Failure>(&type, std::nullopt, nullptr);
  if (error->detail_message()) failure->message = lifetime.copy_text(to_modified_utf8(error->detail_message()));
  return failure;
}

void* record_failure(Class& accessor, Ref<Throwable> error) {
  Failure* failure = summarize(*accessor.lifetime, error, error->type());
  if (Ref<Throwable> cause = error->cause(); cause && cause != error) {
    // Only the JDK's exceptions are known to be made by their constructors alone.
    Class* type = &cause->type();
    while (!type->loader->is_bootstrap()) type = type->super;
    failure->cause = summarize(*accessor.lifetime, cause, *type);
  }
  return reinterpret_cast<char*>(failure) + failure_tag;
}

Thrown raise_again(Thread& thread, void* outcome, std::optional<std::string_view> default_message = std::nullopt) {
  auto& failure = *reinterpret_cast<Failure*>(static_cast<char*>(outcome) - failure_tag);
  Rooted<Throwable> cause{thread, nullptr};
  if (failure.cause) {
    (void)thread.raise(*failure.cause->type, std::optional<std::string>(failure.cause->message));
    const Ref<Throwable> made = thread.take_exception();
    if (made && &made->type() == failure.cause->type) cause = made;
  }
  return thread.raise(*failure.type, std::optional<std::string>(failure.message ? failure.message : default_message),
                      cause);
}

bool is_failure(const void* outcome) { return (reinterpret_cast<uintptr_t>(outcome) & failure_tag) != 0; }

template <typename T, typename Resolve>
[[gnu::noinline]] Result<T*> resolve_slowly(Thread& thread, Class& accessor, void*& word, Resolve resolve) {
  void* winner = load_acquire(word);
  if (!winner) {
    Result<T*> result = resolve();
    if (!result.ok() && !thread.has_pending<LinkageError>()) return result;
    void* outcome = result.ok() ? const_cast<std::remove_const_t<T>*>(result.value())
                                : record_failure(accessor, thread.pending_exception.as<Throwable>());
    if (std::atomic_ref(word).compare_exchange_strong(winner, outcome)) return result;
    thread.take_exception();
  }
  if (is_failure(winner)) return raise_again(thread, winner);
  return static_cast<T*>(winner);
}

template <typename T, typename Resolve>
Result<T*> resolve_once(Thread& thread, Class& accessor, void*& word, Resolve resolve) {
  if (void* known = load_acquire(word); known && !is_failure(known)) return static_cast<T*>(known);
  return resolve_slowly<T>(thread, accessor, word, resolve);
}

void*& call_outcome(Method& method, Instruction invoke) {
  uint32_t site = invoke.code() == Bytecode::invokedynamic ? method.info->code_offset + invoke.bci() : 0;
  return outcome_of(*method.holder, invoke.constant_index(), invoke.code(), site);
}

ReferenceKind kind_of(Bytecode code) {
  switch (code) {
    case Bytecode::invokevirtual: return ReferenceKind::invoke_virtual;
    case Bytecode::invokespecial: return ReferenceKind::invoke_special;
    case Bytecode::invokestatic: return ReferenceKind::invoke_static;
    default: return ReferenceKind::invoke_interface;
  }
}

Result<LinkedCall> link_call(Thread& thread, Class& accessor, uint16_t index, Bytecode code) {
  const ClassFile& file = accessor.file;
  // The class may be redefined while another is loaded, so its pool is read first.
  NameAndType member = file.member(index);
  bool names_interface = file.tag(index) == ConstantTag::interface_method;
  Class* referenced = TRY(resolve_class(thread, accessor, file.member_class_index(index)));
  MemberReference reference{.referenced = *referenced,
                            .member = member,
                            .accessor = &newest_version(accessor),
                            .names_interface = names_interface};
  LinkedCall call = TRY(look_up_call(thread, reference, kind_of(code)));
  if (!is_signature_polymorphic(*call.method)) return call_sites::with_stand_in(thread, call);
  return link_polymorphic_call(thread, accessor, *call.method, reference.member.descriptor);
}

Result<void> check_field_use(Thread& thread, Method& method, const ClassFile& file, uint16_t index, const Field& field,
                             Bytecode code) {
  Class& accessor = newest_version(*method.holder);
  bool is_static = code == Bytecode::getstatic || code == Bytecode::putstatic;
  auto subject = [&](std::string_view modifier) {
    return format("{} {}field {}.{}", is_static ? "static" : "non-static", modifier,
                  dotted(file.class_name(file.member_class_index(index))), field.name());
  };
  if (field.is_static() != is_static) return thread.raise<IncompatibleClassChangeError>("Expected {}", subject(""));
  if (!field.is_final() || code == Bytecode::getstatic || code == Bytecode::getfield) return {};
  if (field.holder != &accessor) {
    return thread.raise<IllegalAccessError>(
        "Update to {} attempted from a different class ({}) than the field's declaring class", subject("final "),
        accessor.external_name());
  }
  constexpr int first_strict_version = 53;
  std::string_view initializer = is_static ? "<clinit>" : "<init>";
  if (accessor.file.major_version >= first_strict_version && method.name() != initializer) {
    return thread.raise<IllegalAccessError>(
        "Update to {} attempted from a different method ({}) than the initializer method {} ", subject("final "),
        method.name(), initializer);
  }
  return {};
}

Result<Ref<Object>> make_object_constant(Thread& thread, Class& accessor, uint16_t index) {
  // All but strings are made by Java code.
  if (thread.is_quiet && accessor.file.tag(index) != ConstantTag::string) return Thrown{};
  switch (accessor.file.tag(index)) {
    case ConstantTag::string: return TRY(intern(thread, accessor.file.string_text(index)));
    case ConstantTag::method_type:
      return TRY(make_method_type(thread, accessor, accessor.file.method_type_descriptor(index)));
    case ConstantTag::method_handle: return link_method_handle_constant(thread, accessor, index);
    case ConstantTag::dynamic: return link_dynamic_constant(thread, accessor, index);
    default: UNREACHABLE();
  }
}

template <typename Resolve>
auto quietly(Thread& thread, Resolve resolve) {
  bool was_quiet = std::exchange(thread.is_quiet, true);
  auto result = resolve().value_or(nullptr);
  thread.is_quiet = was_quiet;
  return result;
}

}  // namespace

Result<Class*> resolve_class(Thread& thread, Class& accessor, uint16_t index) {
  return resolve_once<Class>(thread, accessor, outcome_of(accessor, index), [&]() -> Result<Class*> {
    Class* type = TRY(load_class_for(thread, accessor, accessor.file.class_name(index)));
    TRY(check_class_access(thread, accessor, *type));
    return type;
  });
}

Result<Field*> resolve_field(Thread& thread, Method& method, uint16_t index, Bytecode code) {
  Class& accessor = *method.holder;
  ClassVersion version(accessor);
  Field* field = TRY(resolve_once<Field>(thread, accessor, outcome_of(accessor, index), [&]() -> Result<Field*> {
    NameAndType member = accessor.file.member(index);
    Class* referenced = TRY(resolve_class(thread, accessor, accessor.file.member_class_index(index)));
    return look_up_field(thread, {.referenced = *referenced, .member = member, .accessor = &newest_version(accessor)});
  }));
  TRY(check_field_use(thread, method, version->file, index, *field, code));
  return field;
}

Result<const LinkedCall*> resolve_call(Thread& thread, Method& method, uint32_t bci) {
  Class& accessor = *method.holder;
  Instruction instruction(method.code().instructions(), bci);
  Bytecode code = instruction.code();
  uint16_t index = instruction.constant_index();
  return resolve_once<const LinkedCall>(
      thread, accessor, call_outcome(method, instruction), [&]() -> Result<const LinkedCall*> {
        return accessor.lifetime->make<LinkedCall>(TRY(code == Bytecode::invokedynamic
                                                           ? link_call_site(thread, method, bci, index)
                                                           : link_call(thread, accessor, index, code)));
      });
}

Result<const Ref<Object>*> resolve_object_constant(Thread& thread, Class& accessor, uint16_t index) {
  if (accessor.file.tag(index) == ConstantTag::class_)
    return mirror_of(*TRY(resolve_class(thread, accessor, index))).slot();
  void*& outcome = outcome_of(accessor, index);
  if (void* known = load_acquire(outcome); is_failure(known) && accessor.file.tag(index) == ConstantTag::dynamic) {
    return raise_again(thread, known, accessor.file.member(index).name);
  }
  return resolve_once<const Ref<Object>>(thread, accessor, outcome, [&]() -> Result<const Ref<Object>*> {
    return &accessor.lifetime->add_root(TRY(make_object_constant(thread, accessor, index)));
  });
}

Result<Value> resolve_constant(Thread& thread, Class& accessor, uint16_t index) {
  const ClassFile& file = accessor.file;
  switch (file.tag(index)) {
    case ConstantTag::integer:
    case ConstantTag::float_: return file.bits32(index);
    case ConstantTag::long_:
    case ConstantTag::double_: return file.bits64(index);
    default: {
      Ref<Object> object = *TRY(resolve_object_constant(thread, accessor, index));
      return constant_type(file, index) == BasicType::reference ? object : unbox(object);
    }
  }
}

Result<void> resolve_partly(Thread& thread, Class& accessor, uint16_t index, FunctionRef<Result<void>()> step) {
  void*& word = outcome_of(accessor, index);
  if (void* known = load_acquire(word); is_failure(known)) return raise_again(thread, known);
  if (step().ok()) return {};
  if (thread.has_pending<LinkageError>()) {
    void* none = nullptr;
    void* failure = record_failure(accessor, thread.pending_exception.as<Throwable>());
    std::atomic_ref(word).compare_exchange_strong(none, failure);
  }
  return Thrown{};
}

void preset_class(Class& accessor, uint16_t index, Class& type) {
  store_release(outcome_of(accessor, index), static_cast<void*>(&type));
}

Class* resolve_class_quietly(Thread& thread, Class& accessor, uint16_t index) {
  return quietly(thread, [&] { return resolve_class(thread, accessor, index); });
}

Field* resolve_field_quietly(Thread& thread, Method& method, uint16_t index, Bytecode code) {
  return quietly(thread, [&] { return resolve_field(thread, method, index, code); });
}

const LinkedCall* resolve_call_quietly(Thread& thread, Method& method, uint32_t bci) {
  return quietly(thread, [&] { return resolve_call(thread, method, bci); });
}

const LinkedCall* resolve_call_ahead(Thread& thread, Method& method, uint32_t bci) {
  if (const LinkedCall* known = resolve_call_quietly(thread, method, bci)) return known;
  Class& accessor = *method.holder;
  Instruction instruction(method.code().instructions(), bci);
  if (instruction.code() != Bytecode::invokedynamic) return nullptr;
  uint16_t index = instruction.constant_index();
  auto link = [&]() -> Result<const LinkedCall*> {
    std::optional<LinkedCall> call = TRY(call_sites::link_known_site(thread, method, bci, index));
    if (!call) return Thrown{};
    return accessor.lifetime->make<LinkedCall>(*call);
  };
  void*& outcome = call_outcome(method, instruction);
  return quietly(thread, [&] { return resolve_once<const LinkedCall>(thread, accessor, outcome, link); });
}

const Ref<Object>* resolve_object_constant_quietly(Thread& thread, Class& accessor, uint16_t index) {
  return quietly(thread, [&] { return resolve_object_constant(thread, accessor, index); });
}

}  // namespace carafe
