#include "runtime/initialization.h"

#include "base/hash_map.h"
#include "base/log.h"
#include "runtime/allocation.h"
#include "runtime/field_access.h"
#include "runtime/loader.h"
#include "runtime/resolution.h"
#include "runtime/strings.h"
#include "runtime/threads.h"

namespace carafe {
namespace {

struct InitializerError : ExceptionInInitializerError {
  JAVA_METHOD(init_with_cause, "<init>", "(Ljava/lang/Throwable;)V");
  JAVA_METHOD(init_with_message, "<init>", "(Ljava/lang/String;)V");
};

struct TracedThrowable : Throwable {
  JAVA_METHOD(get_stack_trace, "getStackTrace", "()[Ljava/lang/StackTraceElement;");
};

// Guards the step into and out of `initializing`, and the failures.
std::mutex state_mutex;
std::atomic<uint32_t> finished_count = 0;
uint32_t waiter_count = 0;
// What a later NoClassDefFoundError gives as its cause.
HashMap<const Class*, const Ref<Object>*> failures;

// Waits for any other initializing thread. Returns the state that it found, and claims the class if that is `linked`.
ClassState claim(Thread& thread, Class& type) {
  std::unique_lock lock(state_mutex);
  while (type.state == ClassState::initializing) {
    uint32_t seen = finished_count;
    waiter_count++;
    lock.unlock();
    {
      SafeRegion safe(thread);
      os::futex_wait(finished_count, seen);
    }
    lock.lock();
    waiter_count--;
  }
  ClassState found = type.state;
  if (found == ClassState::linked) {
    type.initializing_thread = &thread;
    store_release(type.state, ClassState::initializing);
  }
  return found;
}

void finish(Class& type, ClassState state) {
  std::scoped_lock lock(state_mutex);
  type.initializing_thread = nullptr;
  store_release(type.state, state);
  finished_count++;
  if (waiter_count > 0) os::futex_wake_all(finished_count);
}

Result<void> assign_constant_values(Thread& thread, Class& type) {
  for (const Field& field : type.fields) {
    if (uint16_t index = field.info->constant_value_index) {
      Value value = TRY(resolve_constant(thread, type, index));
      store_field(type.mirror, field, value);
    }
  }
  return {};
}

bool has_pending_superinterface(const Thread& thread, const Class& type) {
  std::span secondaries(type.secondaries, type.secondary_count);
  return std::any_of(secondaries.begin(), secondaries.end(), [&](const SecondarySuper& secondary) {
    const Class& super = class_at(secondary.class_index);
    return super.declares_default_methods && !super.is_initialized() && super.initializing_thread != &thread;
  });
}

// Those with default methods, each after its own superinterfaces.
Result<void> initialize_superinterfaces(Thread& thread, const Class& type) {
  // There may be exponentially many paths to an interface.
  if (!has_pending_superinterface(thread, type)) return {};
  TRY(thread.check_stack());
  for (Class* interface : type.interfaces) {
    TRY(initialize_superinterfaces(thread, *interface));
    if (interface->declares_default_methods) TRY(initialize_class(thread, *interface));
  }
  return {};
}

Result<void> prepare_initializer(Thread& thread, Class& type) {
  TRY(assign_constant_values(thread, type));
  if (type.is_interface() || !type.super) return {};
  if (!type.super->is_initialized()) TRY(thread.check_stack());
  TRY(initialize_class(thread, *type.super));
  return initialize_superinterfaces(thread, type);
}

// EnumMap, EnumSet and valueOf would ask for them by reflection, which since release 21 takes some hundred classes to
// start. Only the JDK's own enums are sure to give this very list.
void offer_enum_constants(Class& type) {
  if ((type.access & acc_enum) == 0 || !type.loader->is_bootstrap()) return;
  constinit static JavaField constants{ClassMirror::java_class, "enumConstants"};
  for (const Field& field : type.fields) {
    if (field.is_static() && field.name() == "$VALUES")
      heap::store_reference(type.mirror, constants.offset(), type.mirror->reference_at(field.offset));
  }
}

// Describing a failure initialises classes of the library, which would be broken for good if the stack ran out in them.
bool has_ample_stack(const Thread& thread) {
  return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) >= thread.stack_limit + (64 * kib);
}

// A backtrace keeps the classes of its frames loaded, which the elements that are made from it do not.
void release_frames(Thread& thread, Handle<Throwable> throwable) {
  if (!call(thread, TracedThrowable::get_stack_trace, throwable).ok()) thread.take_exception();
  throwable->set_backtrace(nullptr);
  throwable->set_depth(0);
}

// The summary keeps the text and the trace, but not the exception, which could hold on to anything.
Result<void> remember_failure(Thread& thread, Class& type, Handle<Throwable> exception) {
  const Class* summary_class = InitializerError::java_class.if_loaded();
  if (!has_ample_stack(thread) && !(summary_class && summary_class->is_initialized())) return {};
  Ref<String> detail = exception->detail_message();
  std::string text = format("Exception {}{} [in thread \"{}\"]", exception->type().external_name(),
                            detail ? ": " + to_modified_utf8(detail) : "", thread_name(thread));
  Rooted<String> message{thread, TRY(make_string(thread, text))};
  Rooted summary{thread, TRY(construct<Throwable>(thread, InitializerError::init_with_message, message))};
  summary->set_backtrace(exception->backtrace());
  summary->set_depth(exception->depth());
  if (has_ample_stack(thread) && !VirtualMachineError::java_class.has_instance(exception.get()))
    release_frames(thread, summary);
  const Ref<Object>& root = type.lifetime->add_root(summary.get());
  std::scoped_lock lock(state_mutex);
  failures[&type] = &root;
  type.lifetime->when_unloaded([&type] { failures.erase(&type); });
  return {};
}

Thrown fail(Thread& thread, Class& type, bool is_from_initializer) {
  Rooted<Throwable> exception{thread, thread.take_exception()};
  if (!remember_failure(thread, type, exception).ok()) thread.take_exception();
  finish(type, ClassState::erroneous);
  if (!is_from_initializer || Error::java_class.has_instance(exception.get())) return thread.raise(exception.get());
  return thread.raise(TRY(construct(thread, InitializerError::init_with_cause, exception)));
}

Thrown raise_earlier_failure(Thread& thread, const Class& type) {
  Handle<Throwable> cause;
  {
    std::scoped_lock lock(state_mutex);
    if (auto found = failures.find(&type); found != failures.end()) cause = Handle<Throwable>::of_root(*found->second);
  }
  return thread.raise(NoClassDefFoundError::java_class, "Could not initialize class " + type.external_name(), cause);
}

}  // namespace

Result<void> run_initialization(Thread& thread, Class& type) {
  if (thread.is_quiet) return Thrown{};
  TRY(link_class(thread, type));
  if (type.initializing_thread == &thread) return {};
  ClassState found = claim(thread, type);
  if (found == ClassState::initialized) return {};
  if (found == ClassState::erroneous) return raise_earlier_failure(thread, type);

  if (!prepare_initializer(thread, type).ok()) return fail(thread, type, false);
  Method* initializer = type.find_declared_method("<clinit>", "()V");
  log(LogTopic::class_init, "Initializing '{}'{}", type.name, initializer ? "" : "(no method)");
  if (initializer && initializer->is_static() && !call(thread, *initializer).ok()) return fail(thread, type, true);
  offer_enum_constants(type);
  finish(type, ClassState::initialized);
  return {};
}

void mark_initialized(Class& type) { finish(type, ClassState::initialized); }

Result<void> check_instantiable(Thread& thread, Class& type, bool for_reflection) {
  if (type.is_abstract() || type.is_interface()) {
    return thread.raise(for_reflection ? InstantiationException::java_class : InstantiationError::java_class,
                        type.external_name());
  }
  if (type.kind == ClassKind::mirror) {
    return thread.raise(for_reflection ? IllegalAccessException::java_class : IllegalAccessError::java_class,
                        type.external_name());
  }
  return {};
}

}  // namespace carafe
