// The text of a thread dump. It is made while the world is stopped, and runs no Java code.
#include "jdk/system_signals.h"
#include "runtime/backtrace.h"
#include "runtime/engine.h"
#include "runtime/safepoint.h"
#include "runtime/strings.h"
#include "runtime/vm.h"

namespace carafe {
namespace {

std::string_view describe(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::new_: return "NEW";
    case ThreadStatus::terminated: return "TERMINATED";
    case ThreadStatus::runnable: return "RUNNABLE";
    case ThreadStatus::sleeping: return "TIMED_WAITING (sleeping)";
    case ThreadStatus::waiting: return "WAITING (on object monitor)";
    case ThreadStatus::timed_waiting: return "TIMED_WAITING (on object monitor)";
    case ThreadStatus::parked: return "WAITING (parking)";
    case ThreadStatus::timed_parked: return "TIMED_WAITING (parking)";
    case ThreadStatus::blocked: return "BLOCKED (on object monitor)";
  }
  return "UNKNOWN";
}

std::string lock_line(std::string_view relation, Ref<Object> object) {
  if (!object) return "";
  return format("\t- {} <{:#018x}> (a {})\n", relation, reinterpret_cast<uintptr_t>(object.address()),
                object->type().external_name());
}

std::string describe(Thread& thread) {
  Handle<ThreadObject> object = thread.object();
  auto status = ThreadStatus{object->status()};
  std::string text = format("\"{}\" #{} {}prio={} nid={:#x}\n   java.lang.Thread.State: {}\n",
                            object->name() ? to_modified_utf8(object->name()) : "", object->id(),
                            object->daemon() ? "daemon " : "", object->priority(), thread.native_id, describe(status));
  std::string awaited = lock_line(status == ThreadStatus::blocked ? "waiting to lock" : "waiting on", thread.blocker) +
                        lock_line("parking to wait for ", object->park_blocker());
  uint32_t lock = thread.locks.top;
  engine->walk_frames(thread, [&](const JavaFrame& frame) {
    text += format("\tat {}\n{}", frame_text({frame.method, frame.bci}), std::exchange(awaited, ""));
    for (; lock > frame.first_lock; lock--) {
      text += lock_line("locked", Ref<Object>::from_bits(thread.locks.entries[lock] & ~LockStack::reentered));
    }
    return true;
  });
  return text;
}

}  // namespace

std::string dump_threads(Thread& thread) {
  std::string text = format("Full thread dump {} ({} {}):\n\n", vm_name, *vm.property("java.vm.version"),
                            *vm.property("java.vm.info"));
  StoppedWorld world{thread};
  for (Thread* other : world.threads()) {
    if (other->object()) text += describe(*other) + '\n';
  }
  return text;
}

}  // namespace carafe
