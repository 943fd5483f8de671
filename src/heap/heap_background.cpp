// The heap's own thread. It runs concurrent cycles, gets memory ready and gives it back, and collects an idle program.
//
// It starts when there is first some such work, and sleeps without a timer while the heap is small.
#include "heap/gc_log.h"
#include "heap/heap.h"

namespace carafe::heap {
namespace {

using Phase = ConcurrentCycle::Phase;

// A heap that has no more than this beyond its initial size is not worth watching.
constexpr size_t negligible = regions_for(32 * mib);
// Allocation waits while memory is given back, so that happens this much at a time.
constexpr size_t trim_step = regions_for(4 * mib);
constexpr size_t touch_step = regions_for(2 * mib);
// A server that is never idle must also give back what compilations and collections took from malloc.
constexpr int64_t native_trim_interval = 10 * nanos_per_second;

}  // namespace

Heap::~Heap() {
  if (!background_) return;
  is_ending_ = true;
  pause_requests_++;
  background_signal_++;
  os::futex_wake_all(background_signal_);
  pthread_join(*background_, nullptr);
}

bool Heap::has_memory_to_spare() const {
  return spaces_.regions.resident_count() > regions_for(settings_.initial_size) + negligible;
}

// Needs the lock. If there can be no thread, pauses do the cycle's work once it is behind.
void Heap::wake_background() {
  Phase phase = collector_.cycle().phase();
  bool has_work = (phase != Phase::idle && phase != Phase::evacuating) || resident_goal_ != 0;
  if (!has_work && (is_watching_ || !has_memory_to_spare())) return;
  background_signal_++;
  if (background_) return os::futex_wake_all(background_signal_);
  auto body = [](void* heap) -> void* {
    static_cast<Heap*>(heap)->run_background();
    return nullptr;
  };
  background_ = os::start_thread("GC Background", body, this);
}

void Heap::run_background() {
  int64_t trimmed_at = os::monotonic_nanos();
  for (uint32_t signal = background_signal_; !is_ending_; signal = background_signal_) {
    if (touch_ahead() || work_on_cycle() || trim(true)) continue;
    bool was_watching = false;
    bool is_watching = false;
    {
      std::scoped_lock lock(mutex_);
      is_watching = has_memory_to_spare();
      was_watching = std::exchange(is_watching_, is_watching);
    }
    if (is_watching && !was_watching) idle_watch_.restart(sample_activity());
    if (!is_watching || os::monotonic_nanos() < idle_watch_.next_time()) {
      os::futex_wait(background_signal_, signal, is_watching ? idle_watch_.next_time() : os::forever);
    } else if (idle_watch_.observe(sample_activity())) {
      collect_idle_heap();
    } else if (os::monotonic_nanos() - trimmed_at >= native_trim_interval) {
      spaces_.host.trim_memory();
      trimmed_at = os::monotonic_nanos();
    }
  }
}

// Returns false if the cycle needs nothing of this thread.
bool Heap::work_on_cycle() {
  ConcurrentCycle& cycle = collector_.cycle();
  uint32_t signal = background_signal_;
  if (cycle.phase() == Phase::marked) {
    in_pause_if(nullptr, [&] { return cycle.phase() == Phase::marked; }, [&] { advance_cycle(); });
    return true;
  }
  if (!cycle.has_concurrent_work() || is_ending_) return false;
  if (pause_requests_ != 0) {
    // A pause that ends the cycle wakes nobody.
    os::futex_wait(background_signal_, signal, os::monotonic_nanos() + IdleWatch::interval);
    return true;
  }
  std::scoped_lock turn(turn_);
  Phase phase = cycle.phase();
  cycle.work(settings_.composition.concurrent_workers, {.requests = &pause_requests_});
  if (cycle.phase() != phase) gc_log::concurrent_phase_ended();
  return true;
}

// The first touch of a page can take longer than filling it, so a growing heap has that done outside its pauses. It
// changes no byte, and the regions may be in use by then. Returns false if there was nothing to do.
bool Heap::touch_ahead() {
  std::span<char> memory;
  std::array<std::span<char>, 2> tables;
  {
    std::scoped_lock lock(mutex_);
    if (spaces_.regions.resident_count() < resident_goal_) memory = spaces_.regions.grow_by(touch_step);
    if (memory.empty()) {
      resident_goal_ = 0;
      return false;
    }
    Word from = word_at(memory.data());
    Word to = from + words_in(memory.size());
    tables = {spaces_.old.starts().memory_of(from, to), spaces_.old.marks().memory_of(from, to)};
  }
  touch(memory);
  for (std::span<char> table : tables) touch(table);
  return true;
}

// Returns whether there is more to give back.
bool Heap::trim(bool expects_growth) {
  std::scoped_lock lock(mutex_);
  Regions& regions = spaces_.regions;
  size_t wanted = collector_.wanted_regions(expects_growth);
  if (expects_growth) wanted += wanted / 4;
  size_t resident = regions.resident_count();
  if (resident > wanted) regions.shrink_to(resident - std::min(resident - wanted, trim_step));
  report_usage();
  return regions.resident_count() < resident;
}

IdleWatch::Sample Heap::sample_activity() {
  std::scoped_lock lock(mutex_);
  // The two clocks are read just before and after a third reading, so the time between them cancels out.
  int64_t before = os::thread_cpu_nanos();
  int64_t process = os::process_cpu_nanos();
  int64_t own = (before + os::thread_cpu_nanos()) / 2;
  return {.time = os::monotonic_nanos(), .cpu = process - own, .allocated_regions = all_claimed_regions_};
}

// The program may wake at any time, so a heap that has concurrent cycles is compacted only once it is known to be
// small.
void Heap::collect_idle_heap() {
  int64_t start = os::process_cpu_nanos();
  size_t before = resident_size();
  ConcurrentCycle& cycle = collector_.cycle();
  in_pause(nullptr, [&] {
    if (collector_.is_concurrent() && !cycle.is_marking()) run_young(Cause::idle, true);
  });
  while (work_on_cycle()) {
  }
  auto compact_if_small = [&] {
    collector_.after_idling();
    if (!collector_.is_concurrent() || !collector_.sizing().is_large(0)) run_full(Cause::idle);
  };
  in_pause(nullptr, compact_if_small);
  while (cycle.phase() == Phase::evacuating && !is_ending_) in_pause(nullptr, [&] { run_young(Cause::idle, false); });
  while (trim(false)) {
  }
  spaces_.host.trim_memory();
  idle_watch_.after_collection(os::process_cpu_nanos() - start, resident_size() < before / 4 * 3);
  idle_watch_.restart(sample_activity());
}

}  // namespace carafe::heap
