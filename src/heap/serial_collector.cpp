// The serial collector: an evacuator for the young generation, and a marker and a compactor for everything.
#include <ctime>

#include "heap/collector.h"
#include "heap/compactor.h"
#include "heap/marker.h"
#include "heap/sizing.h"

namespace carafe::heap {
namespace {

int64_t thread_cpu_nanos() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

class SerialCollector final : public Collector {
 public:
  SerialCollector(Spaces& spaces, const Settings& settings)
      : spaces_(spaces), regions_(spaces.regions), settings_(settings), sizing_(settings) {
    set_eden_limit();
  }

  size_t eden_limit() const override { return eden_limit_; }

  Scope next_scope() const override {
    bool has_room = regions_.count(RegionKind::free) > 0;
    return has_room && regions_.count(RegionKind::old) <= sizing_.old_limit() ? Scope::young : Scope::full;
  }

  bool collect_young() override {
    int64_t start = thread_cpu_nanos();
    Evacuation evacuation = evacuate_young(spaces_, sizing_.tenuring());
    sizing_.after_young(evacuation, regions_.count(RegionKind::old), end_pause(start, last_young_end_));
    set_eden_limit();
    return !evacuation.ran_out_of_room;
  }

  void collect_full(const FullCollection& request) override {
    int64_t start = thread_cpu_nanos();
    Bitmap live(first_word_of(regions_.end()));
    spaces_.references.start_discovery(request.soft_deadline);
    mark_heap(spaces_, live);
    spaces_.host.unload_unmarked_classes();
    compact_heap(spaces_, live);

    size_t old = regions_.count(RegionKind::old);
    sizing_.after_full(old, end_pause(start, last_full_end_));
    // A program that ran out of room will soon fill the old generation again.
    size_t needed = (request.is_requested ? old : sizing_.old_limit()) + sizing_.young();
    regions_.shrink_to(std::max(needed, regions_for(settings_.initial_size)));
    set_eden_limit();
  }

 private:
  static PauseTime end_pause(int64_t start, int64_t& last_end) {
    int64_t now = os::monotonic_nanos();
    return {.pause = thread_cpu_nanos() - start, .period = now - std::exchange(last_end, now)};
  }

  // Leaves room for survivors.
  void set_eden_limit() {
    eden_limit_ = std::clamp<size_t>(regions_.count(RegionKind::free) * 3 / 4, 1, sizing_.eden());
  }

  Spaces& spaces_;
  Regions& regions_;
  const Settings& settings_;
  Sizing sizing_;
  size_t eden_limit_ = 0;
  int64_t last_young_end_ = os::monotonic_nanos();
  int64_t last_full_end_ = last_young_end_;
};

}  // namespace

std::unique_ptr<Collector> make_serial_collector(Spaces& spaces, const Settings& settings) {
  return std::make_unique<SerialCollector>(spaces, settings);
}

}  // namespace carafe::heap
