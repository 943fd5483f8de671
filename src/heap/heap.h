// The heap as the runtime sees it: allocation, collections, pins, identity hashes and statistics.
//
// Threads allocate from buffers of their own, and take the heap's lock only to get the next one. A pause holds that
// lock too, which cannot deadlock, as nobody reaches a safepoint while holding it. Before that it takes the turn, which
// the heap's own thread holds while it works on a concurrent cycle, and gives up when a pause is requested.
#pragma once

#include <mutex>

#include "heap/collector.h"
#include "heap/idle_watch.h"

namespace carafe::heap {

class Heap {
 public:
  // The address space has been reserved, and is untouched.
  Heap(Host& host, const Settings& settings);
  Heap(const Heap&) = delete;
  ~Heap();

  // Before any allocation: the first `size` bytes of the heap are a private mapping of a file, with objects end to end.
  // They are old, and nothing reads them before the first pause. Returns false if the heap is too small.
  [[nodiscard]] bool adopt_image(size_t size);

  // Returns zeroed memory, or null if collecting does not make room. The caller writes the header before it next polls.
  char* allocate(ThreadContext& thread, size_t size) {
    AllocationBuffer& buffer = thread.allocation;
    if (size > static_cast<size_t>(buffer.end - buffer.top)) [[unlikely]]
      return allocate_slowly(thread, size);
    return std::exchange(buffer.top, buffer.top + size);
  }
  // The thread is running, and touches the heap no more.
  static void retire_thread(ThreadContext& thread);

  // A full collection for the last resort clears all soft references.
  void collect(ThreadContext& thread, Scope scope, Cause cause = Cause::request);
  // Whether the old generation is collected beside the program, at the heap's present size.
  bool is_concurrent();
  // Whether a marking takes longer than a pause should.
  bool is_large();
  // Starts a concurrent marking, and returns false if one is in progress already.
  bool start_marking(ThreadContext& thread, Cause cause);
  // Returns when the marking in progress, if any, has ended. The thread is safe.
  void wait_for_marking();
  // Gives all free regions back to the kernel.
  void shrink();
  // Whether the memory of the process bounds the heap, and not its own maximum.
  bool is_held_back();

  // Stops the world, and shows every reachable object in the order of their places, or `with_dead` every object that
  // has not been collected. Nothing moves, and `visit` must not allocate.
  void for_each_object(ThreadContext& thread, FunctionRef<void(Ref<Object>)> visit, bool with_dead = false);

  void pin(Ref<Object> object);
  void unpin(Ref<Object> object);
  Hash identity_hash(Ref<Object> object);
  bool is_young(Ref<Object> object) const { return spaces_.regions.is_young(object.bits()); }
  Ref<Object>& pending_references() { return spaces_.references.pending; }

  const Composition& composition() const { return settings_.composition; }
  size_t resident_size();
  PoolUsages usage();
  PoolUsages peak_usage();
  void reset_peak_usage(Pool pool);
  CollectionHistory history(Scope scope);
  void log_final_usage();
  // There is at most one. It hears of the present usage at once.
  void set_listener(Listener* listener);

 private:
  // Memory that a thread has claimed. It is zeroed once the lock is released, as far as it has been used before.
  struct Grant {
    explicit operator bool() const { return start != nullptr; }

    char* start = nullptr;
    size_t size = 0;
    size_t dirty_size = 0;
  };

  // One pause, for the history and the log.
  struct Event {
    Scope scope;
    Cause cause;
    int64_t start;
    PoolUsages before;
    const char* name = "";
    size_t workers = 1;
    bool is_counted = true;
  };

  // heap.cpp: allocation. All but the first need the lock.
  char* allocate_slowly(ThreadContext& thread, size_t size);
  static void retire_buffer(ThreadContext& thread);
  void retire_all_buffers();
  Grant claim(ThreadContext& thread, size_t size);
  Grant claim_in_eden(ThreadContext& thread, size_t size);
  Grant claim_humongous(size_t size);
  Grant claim_old(size_t size);
  size_t find_young_regions(size_t count);
  size_t buffer_size_for(const ThreadContext& thread) const;
  Grant collect_and_claim(ThreadContext& thread, size_t size);
  void update_allowance();

  // heap_pauses.cpp. From the fourth on, they are for the work of a pause.
  void stress(ThreadContext& thread);
  void in_pause(ThreadContext* thread, FunctionRef<void()> work);
  void in_pause_if(ThreadContext* thread, FunctionRef<bool()> is_needed, FunctionRef<void()> work);
  void add_new_old_objects();
  void run_collection(Scope scope, Cause cause);
  void run_young(Cause cause, bool starts_cycle);
  void run_full(Cause cause);
  void advance_cycle();
  Event begin(Scope scope, Cause cause);
  void end(const Event& event);
  void verify(const char* moment);
  int64_t soft_deadline(Cause cause) const;

  // heap_background.cpp: the heap's own thread.
  void wake_background();
  void run_background();
  bool work_on_cycle();
  bool touch_ahead();
  bool trim(bool expects_growth);
  bool has_memory_to_spare() const;
  IdleWatch::Sample sample_activity();
  void collect_idle_heap();

  // heap_walks.cpp. In a pause.
  void show_to_listener(Listener::Moment moment, Cause cause);

  // heap_statistics.cpp. They need the lock.
  void record(const Event& event);
  const char* name_of(Cause cause, Scope scope) const;
  void report_usage();
  PoolUsages measure();

  const Settings settings_;
  Spaces spaces_;
  Collector collector_;
  std::mutex mutex_;

  size_t claimed_regions_ = 0;  // Since the last collection.
  uint64_t all_claimed_regions_ = 0;
  bool is_eden_zero_ = false;  // The rest of its newest region.
  size_t allocating_threads_ = 1;
  // Regions that are held back until an allocation has failed, so that the program has room to handle the error.
  size_t reserve_;
  size_t least_allowance_ = 0;  // Keeps that room when the process is at its limit.
  std::atomic<uint64_t> stress_count_ = 0;

  // Old objects that the old space has yet to hear of: it changes only in a pause.
  Word image_end_ = 0;
  std::vector<Word> pretenured_;
  size_t pretenured_size_ = 0;  // Since the last collection.

  std::mutex turn_;
  std::atomic<uint32_t> pause_requests_ = 0;
  std::atomic<uint32_t> markings_ended_ = 0;
  std::optional<pthread_t> background_;
  std::atomic<uint32_t> background_signal_ = 0;
  std::atomic<bool> is_ending_ = false;
  size_t resident_goal_ = 0;  // What the next young collection will need, until it has been touched.
  bool is_watching_ = false;
  IdleWatch idle_watch_;

  const int64_t start_nanos_ = os::monotonic_nanos();
  int64_t clock_millis_ = 0;  // When the last collection ended.
  uint64_t pause_count_ = 0;
  std::array<CollectionHistory, 2> histories_;
  PoolUsages peak_;
  Listener* listener_ = nullptr;
};

}  // namespace carafe::heap
