#include "tooling/thread_report.h"

#include <pthread.h>

#include "base/flags.h"
#include "base/output.h"
#include "runtime/backtrace.h"
#include "runtime/continuations.h"
#include "runtime/safepoint.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "tooling/lock_graph.h"
#include "tooling/management.h"
#include "tooling/text.h"

namespace carafe {
namespace {

struct StatusWords {
  std::string_view activity;
  std::string_view state;
};

StatusWords words_for(ThreadStatus status) {
  switch (status) {
    case ThreadStatus::new_: return {"allocated", "NEW"};
    case ThreadStatus::terminated: return {"runnable", "TERMINATED"};
    case ThreadStatus::runnable: return {"runnable", "RUNNABLE"};
    case ThreadStatus::sleeping: return {"waiting on condition", "TIMED_WAITING (sleeping)"};
    case ThreadStatus::waiting: return {"in Object.wait()", "WAITING (on object monitor)"};
    case ThreadStatus::timed_waiting: return {"in Object.wait()", "TIMED_WAITING (on object monitor)"};
    case ThreadStatus::parked: return {"waiting on condition", "WAITING (parking)"};
    case ThreadStatus::timed_parked: return {"waiting on condition", "TIMED_WAITING (parking)"};
    case ThreadStatus::blocked: return {"waiting for monitor entry", "BLOCKED (on object monitor)"};
  }
  return {"unknown state", "UNKNOWN"};
}

std::string object_text(Ref<Object> object) {
  const Class* mirrored = object->type().kind == ClassKind::mirror ? object.as<ClassMirror>()->mirrored : nullptr;
  return format("<{:#018x}> (a {}{})", address_of(object), object->type().external_name(),
                mirrored ? " for " + mirrored->external_name() : "");
}

std::string name_of(const Thread& thread) { return on_one_line(thread_name(thread)); }

// What every thread has, whether or not Java knows of it.
std::string system_facts(const Thread& thread) {
  const int64_t cpu_nanos = thread.posix_thread != 0 ? management::read_cpu_clock(thread, true) : 0;
  return format("os_prio=0 cpu={:.2f}ms elapsed={:.2f}s tid={:#018x} nid={}", static_cast<double>(cpu_nanos) / 1e6,
                static_cast<double>(os::monotonic_nanos() - thread.start_nanos) / 1e9,
                reinterpret_cast<uintptr_t>(&thread),
                jdk_has(Change::virtual_threads) ? format("{}", thread.native_id) : format("{:#x}", thread.native_id));
}

class Report {
 public:
  explicit Report(std::span<Thread* const> threads) : threads_(threads), graph_(threads) {}

  std::string write(Thread& current, bool with_synchronizers) {
    text_ = format("{}\nFull thread dump {} ({} {}):\n\n", local_time("%F %T"), vm_name, vm_property("java.vm.version"),
                   vm_property("java.vm.info"));
    if (with_synchronizers) synchronizers_ = owned_synchronizers(current, /*with_dead=*/true);
    for (Thread* thread : threads_) {
      if (!thread->object()) continue;
      add_heading(*thread);
      add_stack(*thread);
      text_ += '\n';
      if (with_synchronizers) add_synchronizers(*thread);
    }
    for (const Thread* thread : threads_) {
      if (!thread->object() && thread->posix_thread != 0) add_vm_thread(*thread);
    }
    add_handle_counts();
    add_deadlocks();
    return std::move(text_);
  }

 private:
  void add_heading(const Thread& thread) {
    Handle<ThreadObject> object = thread.object();
    const StatusWords words = words_for(status_of(thread));
    text_ += format("\"{}\" #{} {}{}prio={} {} {}  [{:#018x}]\n", name_of(thread), object->id(),
                    jdk_has(Change::virtual_threads) ? format("[{}] ", thread.native_id) : "",
                    object->daemon() ? "daemon " : "", object->priority(), system_facts(thread), words.activity,
                    align_down(reinterpret_cast<uintptr_t>(thread.exit_frame), os::page_size));
    text_ += thread.runs_virtual_thread() ? format("   Carrying virtual thread #{}\n", thread.current_object()->id())
                                          : format("   java.lang.Thread.State: {}\n", words.state);
  }

  void add_vm_thread(const Thread& thread) {
    char name[16] = {};
    pthread_getname_np(thread.posix_thread, name, sizeof name);
    text_ += format("\"{}\" {} runnable  \n\n", name, system_facts(thread));
  }

  // Threads of one pool have the same frames, so each line is made once.
  const std::string& line_for(const JavaFrame& frame) {
    constexpr int bci_bits = 16;
    std::string& line = frame_lines_[(reinterpret_cast<uint64_t>(frame.method) << bci_bits) | frame.bci];
    if (!line.empty()) return line;
    const Class& holder = *frame.method->holder;
    std::string text = frame_text({frame.method, frame.bci});
    if (const std::string module = module_text(holder); !module.empty()) {
      text.insert(holder.external_name().size() + frame.method->name().size() + 2, module + '/');
    }
    return line = format("\tat {}\n", text);
  }

  std::string awaited_line(const Thread& thread, const Method& newest) const {
    Ref<Object> object = graph_.awaited_by(thread).object;
    if (!object) return "";
    std::string_view relation = thread.blocker ? "waiting on" : "parking to wait for ";
    if (status_of(thread) == ThreadStatus::blocked) {
      relation = newest.holder->super || !newest.is_native() ? "waiting to lock" : "waiting to re-lock in wait()";
    }
    return format("\t- {} {}\n", relation, object_text(object));
  }

  // The frames of a mounted virtual thread are the newer ones, and are shown after its carrier's.
  void add_stack(Thread& thread) {
    size_t virtual_depth = 0;
    if (thread.runs_virtual_thread())
      walk_current_frames(thread, [&](const JavaFrame&) { return ++virtual_depth != 0; });
    const size_t limit = flags.max_stack_trace_depth > 0 ? flags.max_stack_trace_depth : SIZE_MAX;
    std::string mounted;
    size_t depth = 0;
    uint32_t lock = thread.locks.top;
    engine->walk_frames(thread, [&](const JavaFrame& frame) {
      std::string& text = depth < virtual_depth ? mounted : text_;
      text += line_for(frame);
      if (!flags.monitors_in_stack_trace) return ++depth < limit;
      if (depth == 0) text += awaited_line(thread, *frame.method);
      for (; lock > frame.first_lock; lock--) {
        text += format("\t- locked {}\n",
                       object_text(Ref<Object>::from_bits(thread.locks.entries[lock] & ~LockStack::reentered)));
      }
      return ++depth < limit;
    });
    if (virtual_depth > 0) text_ += format("   Mounted virtual thread #{}\n{}", thread.current_object()->id(), mounted);
  }

  void add_synchronizers(const Thread& thread) {
    const std::vector<Ref<Object>>& owned = synchronizers_[thread.object().get().bits()];
    text_ += "   Locked ownable synchronizers:\n";
    for (Ref<Object> synchronizer : owned) text_ += format("\t- {}\n", object_text(synchronizer));
    text_ += owned.empty() ? "\t- None\n\n" : "\n";
  }

  void add_handle_counts() {
    size_t count = 0;
    RootsTo counter([&](Ref<Object>) { count++; });
    visit_global_handles(counter);
    const size_t strong = std::exchange(count, 0);
    visit_weak_handles(counter);
    text_ += format("JNI global refs: {}, weak refs: {}\n\n", strong, count);
  }

  void add_deadlock(const std::vector<Thread*>& cycle) {
    text_ += "\nFound one Java-level deadlock:\n=============================\n";
    for (size_t i = 0; i < cycle.size(); i++) {
      Ref<Object> object = graph_.awaited_by(*cycle[i]).object;
      const std::string type = object->type().external_name();
      const std::string wait =
          cycle[i]->blocker
              ? format("waiting to lock monitor {0:#018x} (object {0:#018x}, a {1})", address_of(object), type)
              : format("waiting for ownable synchronizer {:#018x}, (a {})", address_of(object), type);
      text_ += format("\"{}\":\n  {},\n  which is held by \"{}\"\n\n", name_of(*cycle[i]), wait,
                      name_of(*cycle[(i + 1) % cycle.size()]));
    }
    text_ += format("Java stack information for the threads listed above:\n{:=<51}\n", "");
    for (Thread* thread : cycle) {
      text_ += format("\"{}\":\n", name_of(*thread));
      add_stack(*thread);
    }
  }

  void add_deadlocks() {
    const std::vector<std::vector<Thread*>> cycles = graph_.deadlocks(/*only_monitors=*/false);
    for (const std::vector<Thread*>& cycle : cycles) add_deadlock(cycle);
    if (!cycles.empty()) text_ += format("\nFound {} deadlock{}.\n\n", cycles.size(), cycles.size() == 1 ? "" : "s");
  }

  std::span<Thread* const> threads_;
  LockGraph graph_;
  HashMap<uintptr_t, std::vector<Ref<Object>>> synchronizers_;
  HashMap<uint64_t, std::string> frame_lines_;
  std::string text_;
};

}  // namespace

std::string report_threads(Thread& thread, bool with_synchronizers) {
  StoppedWorld world{thread};
  return standard_utf8(Report(world.threads()).write(thread, with_synchronizers));
}

}  // namespace carafe
