// Samples each thread of the process by its own processor time. A timer of the kernel sends the thread a signal, and
// the handler captures its stack into a slot, at whatever instruction it was: no safepoint is involved.
//
// There is at most one sampler at a time. Any thread may call its functions, in any state.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <string>

#include "base/function_ref.h"
#include "base/hash_map.h"
#include "execution/stack_capture.h"

namespace carafe::recording {

// The kernel looks at these timers once a tick, which is this long on most systems.
inline constexpr int64_t sample_nanos = 4'000'000;

// What a thread is doing, where its frames need not show that.
enum class Activity : uint8_t { program, compiling, collecting };
[[gnu::tls_model("initial-exec")]] inline thread_local Activity own_activity = Activity::program;

struct RawSample {
  int64_t nanos;
  int thread_id;
  uint32_t weight;  // In intervals.
  Activity activity;
  CapturedStack stack;
};

class Sampler {
 public:
  // Gives why there can be no sampler, if so.
  static std::optional<std::string> prepare();

  Sampler();
  Sampler(const Sampler&) = delete;
  ~Sampler() { stop(); }

  // Follows the thread from now on, if that is new. An empty name leaves the one that it has.
  void add_thread(int id, std::string name);
  // Adds the threads that the VM does not know, and drops those that have ended.
  void find_threads();
  std::string name_of(int thread_id);
  // From now on it takes fewer samples, each of more weight.
  void slow_down();
  void stop();

  // For one caller at a time. Shows each sample once.
  static void take_samples(FunctionRef<void(const RawSample&)> visit);
  // For lack of a free slot.
  static uint64_t lost_samples();
  // Only a search deletes the timers of threads that have ended, and a user may have only so many.
  bool has_many_new_timers() const { return new_timers_ > 512; }

 private:
  struct Followed {
    std::optional<timer_t> timer;
    std::string name;
    bool has_ended = false;
  };

  Followed& follow(int id);

  std::mutex mutex_;
  HashMap<int, Followed> threads_;
  std::atomic<size_t> new_timers_ = 0;
  bool is_stopped_ = false;
};

}  // namespace carafe::recording
