// Starting threads, and giving them their Thread objects.
#include <pthread.h>
#include <unistd.h>

#include <memory>

#include "base/flags.h"
#include "base/log.h"
#include "heap/identity_hashes.h"
#include "runtime/allocation.h"
#include "runtime/events.h"
#include "runtime/memory_budget.h"
#include "runtime/strings.h"
#include "runtime/thread_host.h"
#include "runtime/threads.h"

namespace carafe {
namespace {

struct ThreadMethods : ThreadObject {
  JAVA_METHOD(init_named, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
  JAVA_METHOD(init_unnamed, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V");
  JAVA_METHOD(run, "run", "()V");
};

struct ThreadGroup : Object {
  JAVA_CLASS("java/lang/ThreadGroup");
  JAVA_METHOD(add, "add", "(Ljava/lang/Thread;)V");
};

constexpr int32_t normal_priority = 5;
constexpr size_t least_java_stack = 64 * kib;

struct Launch {
  Thread& thread;
  std::string name;
  std::function<void(Thread&)> body;
  // The VM's own threads start at any time, so they take nothing from the sequence of the thread that starts them.
  std::optional<uint64_t> hash_seed;
};

void* run_thread(void* argument) {
  std::unique_ptr<Launch> launch(static_cast<Launch*>(argument));
  set_host_thread_name(launch->name);
  if (launch->hash_seed) heap::seed_hashes(*launch->hash_seed);
  log(LogTopic::os_thread, "Thread \"{}\" started (tid: {})", launch->name, gettid());
  ThreadList::enter(launch->thread);
  if (observer && launch->thread.object()) observer->thread_started(launch->thread);
  launch->body(launch->thread);
  log(LogTopic::os_thread, "Thread \"{}\" finished (tid: {})", launch->name, gettid());
  ThreadList::detach(launch->thread);
  return nullptr;
}

// `started` is on the list already; it is taken off again if the system refuses.
Result<void> launch_thread(Thread& thread, Thread& started, size_t java_stack, Launch launch) {
  // The JDK image must come out the same each time, so nothing runs beside the main thread.
  if (flags.make_jdk_image) return {};
  if (java_stack == 0) java_stack = flags.thread_stack_kib > 0 ? flags.thread_stack_kib * kib : mib;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  pthread_attr_setstacksize(&attributes,
                            align_up(std::max(java_stack, least_java_stack) + stack_reserve, os::page_size));
  auto* argument = new Launch(std::move(launch));
  pthread_t id{};
  int error = pthread_create(&id, &attributes, run_thread, argument);
  pthread_attr_destroy(&attributes);
  if (error == 0) return {};

  delete argument;
  if (started.object()) {
    started.object()->set_status(static_cast<int32_t>(ThreadStatus::new_));
    ThreadList::unbind(started);
  }
  {
    SafeRegion safe(thread);
    ThreadList::remove(started);
  }
  return thread.raise<OutOfMemoryError>(
      "unable to create native thread: possibly out of memory or process/resource limits reached");
}

Result<void> construct_thread_object(Thread& thread, Handle<ThreadObject> object, Handle<Object> group,
                                     const std::optional<std::string>& name) {
  if (!name) return call(thread, ThreadMethods::init_unnamed, object, group, nullptr);
  Rooted<String> text{thread, TRY(make_string(thread, *name))};
  return call(thread, ThreadMethods::init_named, object, group, text);
}

Result<void> add_to_group(Thread& thread, Handle<Object> group, Handle<ThreadObject> object) {
  if (jdk_has(Change::virtual_threads)) return {};
  return call(thread, ThreadGroup::add, group, object);
}

bool was_stopped_before_start(Ref<ThreadObject> object) {
  return !jdk_has(Change::virtual_threads) && object->stillborn();
}

}  // namespace

std::string thread_name(const Thread& thread) {
  return thread.object() && thread.object()->name() ? to_modified_utf8(thread.object()->name()) : "";
}

Result<void> create_thread_object(Thread& thread, Handle<Object> group, const std::optional<std::string>& name) {
  // System.initPhase1 adds the first thread to its group.
  bool is_first = ThreadList::counts().started == 0;
  // The constructor copies from the current thread, which is the very object that it constructs.
  Ref<ThreadObject> object = TRY(allocate<ThreadObject>(thread));
  object->set_priority(normal_priority);
  ThreadList::bind(thread, object);
  if (!construct_thread_object(thread, thread.object(), group, name).ok() ||
      (!is_first && !add_to_group(thread, group, thread.object()).ok())) {
    ThreadList::unbind(thread);
    return Thrown{};
  }
  thread.object()->set_daemon(thread.is_daemon);
  thread.object()->set_status(static_cast<int32_t>(ThreadStatus::runnable));
  return {};
}

Result<void> start_java_thread(Thread& thread, Handle<ThreadObject> object, std::function<void(Thread&)> body) {
  // About what a thread touches of its stack at first.
  TRY(make_room(thread, 64 * kib, "a thread's stack"));
  if (object->thread()) return thread.raise<IllegalThreadStateException>();
  Thread& started = ThreadList::add(object->daemon());
  ThreadList::bind(started, object.get());
  object->set_status(static_cast<int32_t>(ThreadStatus::runnable));
  auto run = [](Thread& self) {
    // Detaching reports an exception.
    if (!was_stopped_before_start(self.object().get())) (void)call_virtual(self, ThreadMethods::run, self.object());
  };
  return launch_thread(thread, started, std::max<int64_t>(object->stack_size(), 0),
                       {.thread = started,
                        .name = thread_name(started),
                        .body = body ? std::move(body) : run,
                        .hash_seed = heap::next_hash_seed()});
}

Result<void> start_vm_thread(Thread& thread, const std::string& name, Handle<Object> group,
                             std::function<void(Thread&)> body) {
  Rooted<ThreadObject> object{thread};
  if (group) {
    object = TRY(allocate<ThreadObject>(thread));
    TRY(construct_thread_object(thread, object, group, name));
    object->set_daemon(true);
    TRY(add_to_group(thread, group, object));
    object->set_status(static_cast<int32_t>(ThreadStatus::runnable));
  }
  Thread& started = ThreadList::add(true);
  if (object) ThreadList::bind(started, object.get());
  // The VM's own work, such as compiling, must not depend on -Xss.
  constexpr size_t vm_stack = 4 * mib;
  return launch_thread(thread, started, vm_stack, {.thread = started, .name = name, .body = std::move(body)});
}

}  // namespace carafe
