#include "runtime/garbage_collection.h"

#include "base/flags.h"
#include "runtime/engine.h"
#include "runtime/events.h"
#include "runtime/garbage_collection_heap.h"
#include "runtime/lifetime.h"
#include "runtime/mapped_class_files.h"
#include "runtime/memory_budget.h"
#include "runtime/monitors.h"
#include "runtime/native_handles.h"
#include "runtime/safepoint.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "runtime/witness.h"
#include "runtime/young_class_roots.h"

namespace carafe {

heap::Heap* java_heap = nullptr;

namespace {

// Counts the collections that left references pending. The reference handler sleeps on it.
std::atomic<uint32_t> pending_signal;
std::atomic<uint64_t> ended_threads_bytes;

class RuntimeHost final : public heap::Host {
 public:
  void stop_world(ThreadContext* thread, FunctionRef<bool()> is_needed, FunctionRef<void()> work) override {
    if (!thread) {
      Thread& guest = ThreadList::attach(/*is_daemon=*/true);
      stop_world(&guest, is_needed, work);
      return ThreadList::detach(guest);
    }
    StoppedWorld world{static_cast<Thread&>(*thread), is_needed};
    if (!world) return;
    threads_ = world.threads();
    if (observer) observer->collection_starting();
    if (witness) witness->pause_starting();
    work();
    if (witness) witness->pause_ended();
    if (observer) observer->collection_ended();
  }

  ThreadContext* current_thread() override { return Thread::current(); }
  int64_t spare_memory() override { return carafe::spare_memory(); }

  void trim_memory() override {
    trim_native_memory();
    release_all_mapped_class_files();
  }

  void for_each_thread(FunctionRef<void(ThreadContext&)> visit) override {
    for (Thread* thread : threads_) visit(*thread);
  }

  void visit_roots(RootVisitor& visitor) override {
    visit_roots_outside_classes(visitor);
    Lifetimes::visit_all_roots(visitor);
  }

  void visit_young_roots(RootVisitor& visitor) override {
    visit_roots_outside_classes(visitor);
    young_class_roots::visit(visitor);
  }

  void all_objects_became_old() override { young_class_roots::clear(); }

  void visit_marking_roots(RootVisitor& visitor) override {
    Lifetimes::start_marking(threads_, visitor);
    visit_roots_outside_classes(visitor);
  }

  void visit_classes_kept_by(Ref<Object> object, RootVisitor& visitor) override {
    Lifetimes::mark_kept_by(object, visitor);
  }

  void visit_running_classes(RootVisitor& visitor) override { Lifetimes::mark_running(threads_, visitor); }

  void unload_unmarked_classes() override { Lifetimes::unload_unmarked(); }

  void visit_weak_roots(RootVisitor& visitor, heap::Scope scope) override {
    visit_weak_handles(visitor);
    visit_interned_strings(visitor, scope);
  }

  size_t metadata_size() override { return Lifetimes::metadata_bytes(); }

  heap::ReferenceLayout reference_layout() override {
    if (!has_reference_classes()) return {};
    return {.referent = ReferenceObject::referent_field.offset(),
            .next = ReferenceObject::next_field.offset(),
            .discovered = ReferenceObject::discovered_field.offset(),
            .timestamp = SoftReferenceObject::timestamp_field.offset()};
  }

  void collection_ended(int64_t clock_millis) override {
    rehash_monitor_queues();
    if (!has_reference_classes()) return;
    if (Ref<ClassMirror> statics = SoftReferenceObject::java_class.get().mirror) {
      SoftReferenceObject::clock_field.write(statics.operator->(), clock_millis);
    }
    if (has_pending_references()) {
      pending_signal++;
      os::futex_wake_all(pending_signal);
    }
  }

 private:
  void visit_roots_outside_classes(RootVisitor& visitor) {
    for (Thread* thread : threads_) {
      thread->visit_roots(visitor);
      engine->visit_frame_roots(*thread, visitor);
    }
    engine->visit_code_roots(visitor);
    visit_global_handles(visitor);
  }

  // Under stress, the heap is collected while the core classes are still being loaded.
  static bool has_reference_classes() { return SoftReferenceObject::java_class.if_loaded() != nullptr; }

  std::span<Thread* const> threads_;
};

RuntimeHost host;

}  // namespace

std::optional<std::string> create_heap() {
  auto [settings, fault, warnings] = heap::settle_flags(flags, vm.given_flags, set_up_memory_budget());
  if (fault) return fault;
  for (const std::string& warning : warnings) warn(warning);
  if (flags.use_compressed_oops) {
    vm.set_property("java.vm.compressedOopsMode", "Non-zero based");
  } else {
    reference_size = sizeof(WideReference);
  }
  if (!reserve_address_space(settings.max_size, flags.heap_start_offset)) {
    return format("Could not reserve enough space for {}KB object heap: lower MaxHeapSize (-Xmx)",
                  settings.max_size / kib);
  }
  java_heap = new heap::Heap(host, settings);
  return std::nullopt;
}

bool adopt_heap_image(size_t size) { return java_heap->adopt_image(size); }

void collect_garbage(Thread& thread) {
  if (flags.disable_explicit_gc) return;
  if (!flags.explicit_gc_is_concurrent || !java_heap->composition().is_concurrent()) {
    return collect_fully(thread, heap::Cause::request);
  }
  // A marking in progress may have begun too early.
  for (bool has_started = false; !has_started;) {
    has_started = java_heap->start_marking(thread, heap::Cause::request);
    SafeRegion waiting{thread};
    java_heap->wait_for_marking();
  }
}

void collect_fully(Thread& thread, heap::Cause cause) { java_heap->collect(thread, heap::Scope::full, cause); }

void collect_for_metadata(Thread& thread, bool is_last_resort) {
  using enum heap::Cause;
  if (is_last_resort || !java_heap->is_concurrent()) {
    return collect_fully(thread, is_last_resort ? last_resort : metadata);
  }
  java_heap->start_marking(thread, metadata);
  // Classes that are defined meanwhile survive the marking, and beside a small heap they are most of the memory.
  if (java_heap->is_large()) return;
  SafeRegion waiting{thread};
  java_heap->wait_for_marking();
}

void retire_allocation_buffer(Thread& thread) {
  heap::Heap::retire_thread(thread);
  ended_threads_bytes += std::exchange(thread.allocated_bytes, 0);
}

uint64_t bytes_allocated_by(const Thread& thread) {
  return thread.allocated_bytes - (thread.allocation.end - thread.allocation.top);
}

uint64_t bytes_allocated_by_ended_threads() { return ended_threads_bytes; }

void for_each_object(Thread& thread, FunctionRef<void(Ref<Object>)> visit, bool with_dead) {
  java_heap->for_each_object(thread, visit, with_dead);
}

void pin_object(Ref<Object> object) { java_heap->pin(object); }

void unpin_object(Ref<Object> object) { java_heap->unpin(object); }

heap::CollectorKind collector_kind() { return java_heap->composition().kind; }

heap::PoolUsages heap_usage() { return java_heap->usage(); }

heap::PoolUsages peak_heap_usage() { return java_heap->peak_usage(); }

heap::CollectionHistory collection_history(heap::Scope scope) { return java_heap->history(scope); }

void reset_peak_heap_usage(heap::Pool pool) { java_heap->reset_peak_usage(pool); }

void set_heap_listener(heap::Listener* listener) { java_heap->set_listener(listener); }

void log_final_heap_usage() { java_heap->log_final_usage(); }

// The class library takes the list under a lock of its own, and collections change it only while that thread is safe.
bool has_pending_references() { return static_cast<bool>(java_heap->pending_references()); }

Ref<ReferenceObject> take_pending_references() {
  return std::exchange(java_heap->pending_references(), nullptr).as<ReferenceObject>();
}

void wait_for_pending_references(Thread& thread) {
  while (!has_pending_references()) {
    uint32_t seen = pending_signal;
    SafeRegion asleep{thread};
    os::futex_wait(pending_signal, seen);
  }
}

}  // namespace carafe
