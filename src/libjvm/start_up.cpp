// The order matters twice over: each part of the VM stands on those made before it, and the class library's first
// initialisers run before it can report an error or load a class on its own.
#include "libjvm/start_up.h"

#include "base/flags.h"
#include "execution/engines.h"
#include "execution/faults.h"
#include "jdk/stand_ins.h"
#include "jni/functions.h"
#include "runtime/allocation.h"
#include "runtime/backtrace.h"
#include "runtime/class_loading.h"
#include "runtime/events.h"
#include "runtime/garbage_collection.h"
#include "runtime/initialization.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "tooling/monitoring.h"
#include "tooling/perf_map.h"
#include "tooling/recording/recorder.h"
#include "warm/image/image.h"
#include "warm/warm_cache.h"

namespace carafe {
namespace {

struct System : Object {
  JAVA_CLASS("java/lang/System");
  JAVA_METHOD(set_up_library, "initPhase1", "()V");
  JAVA_METHOD(set_up_modules, "initPhase2", "(ZZ)I");
  JAVA_METHOD(set_up_system_loader, "initPhase3", "()V");
  JAVA_METHOD(report_failure, "logInitException", "(ZZLjava/lang/String;Ljava/lang/Throwable;)V");
};

struct ThreadGroup : Object {
  JAVA_CLASS("java/lang/ThreadGroup");
  JAVA_METHOD(make_root, "<init>", "()V");
  JAVA_METHOD(make_child, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
};

struct UnsafeConstants : Object {
  JAVA_CLASS("jdk/internal/misc/UnsafeConstants");
  JAVA_FIELD(int32_t, address_size, "ADDRESS_SIZE0");
  JAVA_FIELD(int32_t, page_size, "PAGE_SIZE");
  JAVA_FIELD(bool, unaligned_access, "UNALIGNED_ACCESS");
};

constinit JavaMethod get_system_loader{LoaderObject::java_class, "getSystemClassLoader", "()Ljava/lang/ClassLoader;"};

void reach(Thread& thread, VmPhase phase) {
  vm.phase = phase;
  if (observer) observer->phase_reached(thread);
}

Result<void> initialize_all(Thread& thread, std::initializer_list<std::string_view> names) {
  for (std::string_view name : names) TRY(JavaClass(name).initialize(thread));
  return {};
}

template <typename T>
Handle<T> keep(Ref<T> object) {
  return Handle<T>::of_root(Lifetime::permanent().add_root(object));
}

// The class sets them all to zero, which is right for its two others: little-endian, and no cache-line write-back.
Result<void> set_unsafe_constants(Thread& thread) {
  Ref<UnsafeConstants> statics = TRY(UnsafeConstants::java_class.initialize(thread))->mirror.as<UnsafeConstants>();
  statics->set_address_size(sizeof(void*));
  statics->set_page_size(os::page_size);
  statics->set_unaligned_access(true);
  return {};
}

Result<void> create_main_thread(Thread& thread) {
  vm.system_thread_group = keep(TRY(construct(thread, ThreadGroup::make_root)));
  Rooted name{thread, TRY(make_string(thread, "main"))};
  vm.main_thread_group = keep(TRY(construct(thread, ThreadGroup::make_child, vm.system_thread_group, name)));
  return create_thread_object(thread, vm.main_thread_group, "main");
}

Result<void> start_library(Thread& thread) {
  if (!image::restore()) TRY(load_core_classes(thread));
  reach(thread, VmPhase::starting);
  TRY(initialize_all(thread, {"java/lang/String", "java/lang/System", "java/lang/Class"}));
  TRY(set_unsafe_constants(thread));
  TRY(prepare_exceptions(thread));
  TRY(create_main_thread(thread));
  // Reflection registers its shared secrets, and Finalizer starts the threads that process references.
  TRY(initialize_all(thread, {"java/lang/Module", "java/lang/reflect/Method", "java/lang/ref/Finalizer"}));
  TRY(call(thread, System::set_up_library));
  reach(thread, VmPhase::library_ready);
  // These need one another, so two threads that each began with a different one would deadlock.
  return initialize_all(
      thread, {"java/lang/invoke/MethodHandle", "java/lang/invoke/MemberName", "java/lang/invoke/MethodHandleNatives"});
}

// Ends the process if the options are wrong.
Result<void> start_modules(Thread& thread) {
  constexpr bool to_standard_error = true, with_stack_trace = false;
  // It has printed the reason itself.
  if (TRY(call<int32_t>(thread, System::set_up_modules, to_standard_error, with_stack_trace)) != 0) std::_Exit(1);
  if (image::apply_module_options(thread).ok()) return {};
  Rooted<Throwable> exception{thread, thread.take_exception()};
  Rooted message{thread, TRY(make_string(thread, "Error occurred during initialization of boot layer"))};
  TRY(call(thread, System::report_failure, to_standard_error, with_stack_trace, message, exception));
  std::_Exit(1);
}

Result<void> start_java(Thread& thread) {
  TRY(start_library(thread));
  TRY(start_monitoring(thread));
  TRY(start_modules(thread));
  reach(thread, VmPhase::modules_ready);
  TRY(call(thread, System::set_up_system_loader));
  vm.system_loader = keep(TRY(call<Ref<LoaderObject>>(thread, get_system_loader)));
  vm.live_epoch_millis = os::epoch_millis();
  // An agent's premain may run for long, so the compilers are up before it.
  TRY(engine->start(thread));
  reach(thread, VmPhase::live);
  return {};
}

}  // namespace

Thread& start_vm() {
  if (flags.make_jdk_image) image::start_making();
  if (std::optional<std::string> error = create_heap()) fail_start_up(*error);
  install_fault_handlers();
  start_warm_cache();
  offer_stored_forms();
  engine = flags.use_bytecode_interpreter ? &create_portable_engine() : &create_template_engine();
  ThreadList::set_jni_functions(&jni_table());
  Thread& thread = ThreadList::attach(/*is_daemon=*/false);
  arrange_perf_map_at_exit();
  recording::record_from_launch(thread);
  if (!start_java(thread).ok()) {
    print_error("Error occurred during initialization of VM\n");
    print_throwable(thread.take_exception());
    std::_Exit(1);
  }
  open_to_tools(thread);
  return thread;
}

}  // namespace carafe
