#include "tooling/lock_graph.h"

#include <algorithm>

#include "runtime/garbage_collection.h"

namespace carafe {
namespace {

struct Synchronizer : Object {
  JAVA_CLASS("java/util/concurrent/locks/AbstractOwnableSynchronizer");
  JAVA_FIELD(Ref<ThreadObject>, owner, "exclusiveOwnerThread");
};

}  // namespace

LockGraph::LockGraph(std::span<Thread* const> threads) : threads_(threads) {
  for (Thread* thread : threads) {
    // A waiting thread keeps its entries, but has given up the monitor.
    auto add = [&](uint64_t entry) {
      const uint64_t monitor = entry & ~LockStack::reentered;
      if (monitor != thread->blocker.bits()) monitor_owners_[monitor] = thread;
    };
    std::ranges::for_each(std::span(thread->locks.entries + 1, thread->locks.top), add);
    std::ranges::for_each(thread->jni_locks, add);
  }
}

LockGraph::Awaited LockGraph::awaited_by(const Thread& thread) const {
  if (thread.blocker) {
    auto owner = monitor_owners_.find(thread.blocker.bits());
    return {.object = thread.blocker,
            .owner = owner != monitor_owners_.end() ? owner->second->object().get() : nullptr};
  }
  if (status_of(thread) != ThreadStatus::parked && status_of(thread) != ThreadStatus::timed_parked) return {};
  Ref<Object> blocker = thread.object()->park_blocker();
  return {.object = blocker,
          .owner = Synchronizer::java_class.has_instance(blocker) ? blocker.as<Synchronizer>()->owner() : nullptr};
}

// The thread that must release something before this one can go on, if any.
Thread* LockGraph::holder_for(const Thread& thread, bool only_monitors) const {
  if (!is_alive(thread)) return nullptr;
  if (thread.blocker ? status_of(thread) != ThreadStatus::blocked : only_monitors) return nullptr;
  Ref<ThreadObject> owner = awaited_by(thread).owner;
  return owner ? owner->thread() : nullptr;
}

// A thread waits for at most one other, so each walk along those edges either ends or runs into a cycle.
std::vector<std::vector<Thread*>> LockGraph::deadlocks(bool only_monitors) const {
  std::vector<std::vector<Thread*>> cycles;
  HashSet<Thread*> seen;
  for (Thread* next : threads_) {
    std::vector<Thread*> path;
    for (; next && seen.insert(next).second; next = holder_for(*next, only_monitors)) path.push_back(next);
    if (auto first = std::ranges::find(path, next); first != path.end()) cycles.emplace_back(first, path.end());
  }
  return cycles;
}

HashMap<uintptr_t, std::vector<Ref<Object>>> owned_synchronizers(Thread& thread, bool with_dead) {
  HashMap<uintptr_t, std::vector<Ref<Object>>> owned;
  const Class* type = Synchronizer::java_class.if_loaded();
  auto add = [&](Ref<Object> object) {
    if (!object->is_instance_of(*type)) return;
    if (Ref<ThreadObject> owner = object.as<Synchronizer>()->owner()) owned[owner.bits()].push_back(object);
  };
  if (type) for_each_object(thread, add, with_dead);
  return owned;
}

}  // namespace carafe
