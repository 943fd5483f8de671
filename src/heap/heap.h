// The heap as the runtime sees it: allocation, collections, pins, identity hashes and statistics.
//
// Threads allocate from buffers of their own, and take the heap's lock only to get the next one. A collection holds
// that lock too, which cannot deadlock, as nobody reaches a safepoint while holding it.
#pragma once

#include <mutex>

#include "heap/collector.h"

namespace carafe::heap {

class Heap {
 public:
  // The address space has been reserved, and is untouched.
  Heap(Host& host, const Settings& settings);

  // Returns zeroed memory, or null if collecting does not make room. The caller writes the header before it next polls.
  char* allocate(ThreadContext& thread, size_t size) {
    AllocationBuffer& buffer = thread.allocation;
    if (size > static_cast<size_t>(buffer.end - buffer.top)) [[unlikely]]
      return allocate_slowly(thread, size);
    return std::exchange(buffer.top, buffer.top + size);
  }
  static void retire_buffer(ThreadContext& thread);

  // On the program's request.
  void collect(ThreadContext& thread, Scope scope);

  // Stops the world, and shows every reachable object. Nothing moves, and `visit` must not allocate.
  void for_each_object(ThreadContext& thread, FunctionRef<void(Ref<Object>)> visit);

  void pin(Ref<Object> object);
  void unpin(Ref<Object> object);
  Hash identity_hash(Ref<Object> object);
  bool is_young(Ref<Object> object) const { return spaces_.regions.is_young(object.bits()); }
  Ref<Object>& pending_references() { return spaces_.references.pending(); }

  PoolUsages usage();
  PoolUsages peak_usage();
  void reset_peak_usage(Pool pool);
  CollectionHistory history(Scope scope);

 private:
  enum class Cause : uint8_t { allocation, request, stress, last_resort };

  // Memory that a thread has claimed. It is zeroed once the lock is released, as far as it has been used before.
  struct Grant {
    explicit operator bool() const { return start != nullptr; }

    char* start = nullptr;
    size_t size = 0;
    size_t dirty_size = 0;
  };

  char* allocate_slowly(ThreadContext& thread, size_t size);
  void stress(ThreadContext& thread);
  uint64_t collection_count() const { return histories_[0].count + histories_[1].count; }
  void in_pause(ThreadContext& thread, FunctionRef<void()> work);

  // These need the lock.
  Grant claim(ThreadContext& thread, size_t size);
  Grant claim_in_eden(ThreadContext& thread, size_t size);
  Grant claim_humongous(size_t size);
  size_t find_young_regions(size_t count);
  size_t buffer_size_for(const ThreadContext& thread) const;
  Grant collect_and_claim(ThreadContext& thread, size_t size);
  void run_collection(Scope scope, Cause cause);
  void retire_all_buffers();
  int64_t soft_deadline(Cause cause) const;
  void record(Scope scope, Cause cause, int64_t start, const PoolUsages& before);
  PoolUsages measure();

  const Settings settings_;
  Spaces spaces_;
  std::unique_ptr<Collector> collector_;
  std::mutex mutex_;

  size_t claimed_regions_ = 0;  // Since the last collection.
  bool is_eden_zero_ = false;   // The rest of its newest region.
  size_t allocating_threads_ = 1;
  // Regions that are held back until an allocation has failed, so that the program has room to handle the error.
  size_t reserve_;
  std::atomic<uint64_t> stress_count_ = 0;

  const int64_t start_nanos_ = os::monotonic_nanos();
  int64_t clock_millis_ = 0;  // When the last collection ended.
  std::array<CollectionHistory, 2> histories_;
  PoolUsages peak_;
};

}  // namespace carafe::heap
