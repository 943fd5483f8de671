#include "runtime/thread.h"

#include "runtime/native_handles.h"
#include "runtime/wake_watch.h"

namespace carafe {
namespace {

// The initial-exec model needs no allocation at first use, which a signal handler could not afford.
[[gnu::tls_model("initial-exec")]] thread_local Thread* current_thread = nullptr;

void visit_lock_entry(uint64_t& entry, RootVisitor& visitor) {
  auto object = Ref<Object>::from_bits(entry & ~LockStack::reentered);
  visitor(object);
  entry = object.bits() | (entry & LockStack::reentered);
}

}  // namespace

Thread* Thread::current() { return current_thread; }

void Thread::set_current(Thread* thread) { current_thread = thread; }

void Thread::sleep(uint32_t ticket, int64_t deadline) {
  SafeRegion safe(*this);
  if (watch_for_change(wake_count_, ticket, deadline)) return;
  sleeper_count_++;
  os::futex_wait(wake_count_, ticket, deadline);
  sleeper_count_--;
}

void Thread::wake() {
  wake_count_++;
  if (sleeper_count_ != 0) os::futex_wake_all(wake_count_);
}

void Thread::visit_roots(RootVisitor& visitor) {
  visitor(pending_exception);
  visitor(thread_object);
  visitor(carrier_object);
  visitor(scoped_value_cache);
  for (ContinuationEntry* entry = continuation; entry; entry = entry->older) visitor(entry->object);
  visitor(blocker);
  visitor(sent_exception);
  for (RootedSlot* slot = newest_root; slot; slot = slot->previous) visitor(slot->value);
  for (uint32_t i = 1; i <= locks.top; i++) visit_lock_entry(locks.entries[i], visitor);
  for (uint64_t& entry : jni_locks) visit_lock_entry(entry, visitor);
  visit_local_handles(*this, visitor);
}

}  // namespace carafe
