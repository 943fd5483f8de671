// One recording, from its first sample to its data.
#pragma once

#include "tooling/recording/profile.h"
#include "tooling/recording/timeline.h"

namespace carafe::recording {

// The functions that take a thread are for the recorder's own. The others follow the rules of runtime/witness.h.
class Recording {
 public:
  // The world is stopped.
  Recording();

  // Takes in what has happened, and sleeps until `phase` is no longer `expected` or the next round is due.
  void run_round(Thread& thread, std::atomic<uint32_t>& phase, uint32_t expected);
  // Stops sampling, and gives the data as a JSON object.
  std::string finish(Thread& thread);

  void add_new_thread(const Thread& thread);
  void add_class(const Class& type);
  void add_pauses();
  void add_code(InstalledCode& code, int tier, bool is_stored, compiler::Explanation* explanation);
  void add_deoptimization(const InstalledCode& code, const JavaFrame& innermost, std::string_view reason);
  void forget_condemned_code();

  // Of the last compilation on this thread.
  static inline thread_local int64_t compile_nanos = 0;

 private:
  int32_t millis_at(int64_t nanos) const;
  int32_t millis() const { return millis_at(os::monotonic_nanos()); }
  void add_thread(const Thread& thread);
  void take_samples();
  void explain_hot_code(Thread& thread);

  const int64_t start_nanos_ = os::monotonic_nanos();
  const int64_t start_epoch_nanos_ = os::epoch_nanos();
  const int64_t start_cpu_nanos_ = os::process_cpu_nanos();
  int64_t next_search_ = 0;  // For threads.
  int64_t last_pause_ends_[2] = {start_nanos_, start_nanos_};
  Sampler sampler_;

  // Guards the rest. It is held only by running threads, and no other lock is taken under it but the sampler's.
  std::mutex mutex_;
  Names names_;
  CodeList code_{names_};
  Profile profile_{names_, code_};
  Timeline timeline_{names_};
};

}  // namespace carafe::recording
