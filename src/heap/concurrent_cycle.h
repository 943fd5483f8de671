// Collects the old generation beside the program.
//
//   idle --start--> marking --> marked --remark--> sweeping --> evacuating --> idle
//                      ^-----------/                      \---------------------/
//
// The heap's own thread works on a cycle between pauses, never during one, and pauses may work on it too. So only the
// barrier runs at the same time as this code.
#pragma once

#include "heap/candidates.h"
#include "heap/marker.h"

namespace carafe::heap {

class ConcurrentCycle {
 public:
  enum class Phase : uint8_t { idle, marking, marked, sweeping, evacuating };

  // What the last marking found and cost.
  struct Findings {
    size_t live_size = 0;
    size_t promoted_size = 0;  // While it ran.
    int64_t cpu_nanos = 0;
  };

  ConcurrentCycle(Spaces& spaces, const Composition& composition) : spaces_(spaces), composition_(composition) {}
  ConcurrentCycle(const ConcurrentCycle&) = delete;
  ~ConcurrentCycle();

  // Any thread may ask.
  Phase phase() const { return phase_; }
  bool is_marking() const { return phase_ == Phase::marking || phase_ == Phase::marked; }
  bool has_concurrent_work() const { return phase_ == Phase::marking || phase_ == Phase::sweeping; }

  // Goes on with the phase until it ends or is interrupted.
  void work(size_t workers, const Interruption& interruption);

  // The rest is for pauses. A cycle starts when no young object has references.
  void start(int64_t soft_deadline);
  // Before young objects move, the threads hand in what their barriers have reported.
  void take_snapshot_buffers();
  void count_promoted(size_t size) { findings_.promoted_size += size; }
  // Tries to end the marking. If the barrier has left too much to do, the marking goes on beside the program.
  bool remark(size_t workers, int64_t deadline);
  const Findings& findings() const { return findings_; }
  // To be chosen just after the remark, and taken while the phase is `evacuating`.
  Candidates& candidates() { return candidates_; }
  void end_if_evacuated();
  void abandon();

 private:
  // A region that was old before the remark. If it had no live objects, it may be anything by now.
  struct Unswept {
    uint32_t region;
    bool has_objects;
  };

  void set_barrier(bool is_on);
  void clear_weak_roots();
  void sweep_regions(size_t workers, const Interruption& interruption);
  void sweep_region(Unswept unswept);

  Spaces& spaces_;
  const Composition& composition_;
  std::atomic<Phase> phase_ = Phase::idle;
  std::optional<Marking> marking_;
  Findings findings_;
  Candidates candidates_{spaces_};
  std::vector<Unswept> unswept_;
  Shares unswept_shares_;
};

// For a thread that is running and about to end.
void hand_in_snapshot_buffer(ThreadContext& thread);

}  // namespace carafe::heap
