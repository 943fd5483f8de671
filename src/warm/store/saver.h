// Writing a run's records. They go into a draft as they come, so that little is left to do at exit. A thread finishes
// the draft now and then, and merges old packs once the run has lasted long enough to afford it.
#pragma once

#include <array>
#include <mutex>

#include "warm/store/keys.h"
#include "warm/store/merge.h"

namespace carafe::store {

class Saver {
 public:
  // Without a label, it leaves the report of the last run as it is.
  Saver(CacheFolder cache, ProgramId program, std::string label, Digest maker, uint64_t size_limit);

  bool is_working() const { return !has_given_up_.load(std::memory_order_relaxed); }
  void put(Kind kind, Digest key, Bytes bytes);
  void note_use(Kind kind, Digest key);
  void note_landmark(Digest landmark);
  // Hooks run in the reverse of this order.
  void add_hook(void (*hook)(bool is_last));
  void finish();

 private:
  void start_thread();
  bool prepare_folder();
  uint64_t take_growth();
  void work();
  void save(bool is_last);
  bool leaves_only_report();
  bool finish_pack();
  void merge(int64_t affordable_nanos);
  int64_t age() const;

  const CacheFolder cache_;
  const ProgramId id_;
  const ProgramFolder folder_;
  const std::string label_;
  const Digest maker_;
  const uint64_t size_limit_;
  const int64_t start_nanos_;

  std::atomic<bool> has_given_up_ = false;
  std::atomic<bool> is_finishing_ = false;
  std::atomic<uint32_t> alarm_ = 0;
  std::timed_mutex saving_;  // Held for a whole save or merge.

  std::mutex mutex_;  // Guards the rest.
  std::optional<PackWriter> draft_;
  uint64_t saved_bytes_ = 0;                       // In this run's packs, less what merging has won back.
  uint64_t counted_bytes_ = 0;                     // Of the draft, towards the cache's size.
  std::array<uint32_t, 2048> latest_checksums_{};  // Of the last record put with each hash.
  std::vector<uint32_t> uses_;
  std::vector<Digest> landmarks_;
  std::vector<void (*)(bool)> hooks_;
  uint32_t unsaved_count_ = 0;
  bool is_slight_ = true;    // Next to nothing has been put.
  bool has_folder_ = false;  // It was made for this draft.
  bool has_thread_ = false;
};

}  // namespace carafe::store
