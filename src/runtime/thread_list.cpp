// The list changes under both world_mutex() and `list_mutex`, so either suffices to read it.
#include <pthread.h>
#include <unistd.h>

#include <cerrno>

#include "runtime/calls.h"
#include "runtime/events.h"
#include "runtime/garbage_collection.h"
#include "runtime/monitors.h"
#include "runtime/native_handles.h"
#include "runtime/safepoint.h"
#include "runtime/statistics.h"
#include "runtime/thread_host.h"
#include "runtime/threads.h"
#include "runtime/witness.h"

namespace carafe {
namespace {

struct ThreadMethods : ThreadObject {
  JAVA_METHOD(dispatch_uncaught_exception, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V");
  JAVA_METHOD(exit, "exit", "()V");
};

std::mutex list_mutex;
std::vector<Thread*> threads;
// A Thread's memory is only ever reused for another, so a late unpark is merely spurious.
std::vector<void*> spare_threads;
ThreadList::Counts thread_counts{};
std::atomic<uint32_t> non_daemon_count = 0;
const JNINativeInterface_* jni_table = nullptr;

void report_uncaught_exception(Thread& thread) {
  Rooted<Throwable> exception{thread, thread.take_exception()};
  if (call_virtual(thread, ThreadMethods::dispatch_uncaught_exception, thread.object(), exception).ok()) return;
  print_error("\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
              thread.take_exception()->type().external_name(), thread_name(thread));
}

void end_thread_object(Thread& thread) {
  if (thread.pending_exception) report_uncaught_exception(thread);
  if (!call(thread, ThreadMethods::exit, thread.object()).ok()) thread.take_exception();
  if (observer) observer->thread_ending(thread);
  {
    std::scoped_lock lock(list_mutex);
    thread_counts.live--;
    thread_counts.daemons -= thread.is_daemon ? 1 : 0;
  }
  note_new_statistics();
  release_jni_monitors(thread);
  MonitorLock joiners(thread, thread.object());
  thread.object()->set_status(static_cast<int32_t>(ThreadStatus::terminated));
  thread.object()->set_thread(nullptr);
  CHECK(notify_monitor(thread, thread.object(), true).ok());
}

}  // namespace

Thread& ThreadList::add(bool is_daemon) {
  Thread* creator = Thread::current();
  std::unique_lock world = creator ? lock_safely(*creator, world_mutex()) : std::unique_lock(world_mutex());
  std::scoped_lock lock(list_mutex);
  if (spare_threads.empty()) spare_threads.push_back(operator new(sizeof(Thread)));
  auto* thread = new (spare_threads.back()) Thread;
  spare_threads.pop_back();
  thread->jni_functions = jni_table;
  thread->is_daemon = is_daemon;
  thread->start_nanos = os::monotonic_nanos();
  thread->is_marking = heap::is_marking;
  create_lock_stack(*thread);
  create_local_handles(*thread);
  if (!is_daemon) non_daemon_count++;
  threads.push_back(thread);
  return *thread;
}

void ThreadList::enter(Thread& thread) {
  thread.stack = os::current_stack();
  thread.stack_limit = thread.stack.low + std::min(stack_reserve, (thread.stack.high - thread.stack.low) * 3 / 4);
  guard_native_stack(thread.stack);
  thread.posix_thread = pthread_self();
  thread.native_id = gettid();
  thread.error_number = &errno;
  Thread::set_current(&thread);
  // The first poll puts the limit in place.
  thread.poll_limit = Thread::poll_requested;
  thread.become_running();
  if (witness) witness->thread_entered(thread);
}

Thread& ThreadList::attach(bool is_daemon) {
  Thread& thread = add(is_daemon);
  enter(thread);
  return thread;
}

void ThreadList::bind(Thread& thread, Ref<ThreadObject> object) {
  std::scoped_lock lock(list_mutex);
  thread.thread_object = thread.carrier_object = object;
  object->set_thread(&thread);
  thread_counts.started++;
  thread_counts.daemons += thread.is_daemon ? 1 : 0;
  thread_counts.peak = std::max(thread_counts.peak, ++thread_counts.live);
  note_new_statistics();
}

void ThreadList::unbind(Thread& thread) {
  std::scoped_lock lock(list_mutex);
  thread.object()->set_thread(nullptr);
  thread.thread_object = thread.carrier_object = nullptr;
  thread_counts.started--;
  thread_counts.daemons -= thread.is_daemon ? 1 : 0;
  thread_counts.live--;
}

void ThreadList::detach(Thread& thread) {
  if (thread.object()) end_thread_object(thread);
  release_jni_monitors(thread);
  retire_allocation_buffer(thread);
  thread.become_safe();
  Thread::set_current(nullptr);
  unguard_native_stack();
  remove(thread);
}

void ThreadList::remove(Thread& thread) {
  std::scoped_lock world(world_mutex());
  std::scoped_lock lock(list_mutex);
  std::erase(threads, &thread);
  if (!thread.is_daemon && --non_daemon_count <= 1) os::futex_wake_all(non_daemon_count);
  destroy_local_handles(thread);
  destroy_lock_stack(thread);
  thread.~Thread();
  spare_threads.push_back(&thread);
}

std::span<Thread* const> ThreadList::all() { return threads; }

void ThreadList::for_each(FunctionRef<void(Thread&)> visit) {
  std::scoped_lock lock(list_mutex);
  for (Thread* thread : threads) visit(*thread);
}

bool ThreadList::with_thread(Ref<ThreadObject> object, FunctionRef<void(Thread&)> use) {
  std::scoped_lock lock(list_mutex);
  Thread* thread = object->thread();
  if (thread) use(*thread);
  return thread != nullptr;
}

void ThreadList::wait_for_others(Thread& thread) {
  SafeRegion safe(thread);
  uint32_t own = thread.is_daemon ? 0 : 1;
  for (uint32_t count = non_daemon_count; count > own; count = non_daemon_count)
    os::futex_wait(non_daemon_count, count);
}

ThreadList::Counts ThreadList::counts() {
  std::scoped_lock lock(list_mutex);
  return thread_counts;
}

void ThreadList::reset_peak() {
  std::scoped_lock lock(list_mutex);
  thread_counts.peak = thread_counts.live;
}

void ThreadList::set_jni_functions(const JNINativeInterface_* functions) {
  jni_table = functions;
  for_each([&](Thread& thread) { thread.jni_functions = functions; });
}

}  // namespace carafe
