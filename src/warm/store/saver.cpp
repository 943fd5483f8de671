#include "warm/store/saver.h"

#include <pthread.h>
#include <unistd.h>

#include <numeric>

#include "base/os.h"
#include "warm/store/relatives.h"
#include "warm/store/report.h"

namespace carafe::store {
namespace {

// A program that is over before this does not pay for a thread.
constexpr int64_t age_for_thread = 20 * nanos_per_milli;
// The thread wakes whenever the run's age has doubled, and at least once a minute.
constexpr int64_t age_for_first_save = nanos_per_second / 2;
constexpr int64_t longest_sleep = 60 * nanos_per_second;

constexpr int64_t merge_nanos_per_byte = 2;
constexpr size_t too_many_packs = 12;
constexpr uint32_t unused_record_lifetime = 30 * 24 * 60 * 60;
constexpr uint32_t most_slight_records = 4;
constexpr size_t counting_step = mib;
constexpr size_t max_uses = 1 << 16;

constinit Counter saved{"Files", "records saved"};
constinit Counter too_short{"Files", "short run of a new program: nothing is saved until it runs again"};
constinit Counter too_large{"Files", "records not saved: the program would take over half of -XX:WarmCacheSize"};
constinit Counter failed{"Files", "saves failed: the disk is full or read-only, or the folder was removed"};

}  // namespace

Saver::Saver(CacheFolder cache, ProgramId program, std::string label, Digest maker, uint64_t size_limit)
    : cache_(std::move(cache)),
      id_(program),
      folder_(cache_.program(program)),
      label_(std::move(label)),
      maker_(maker),
      size_limit_(size_limit),
      start_nanos_(os::monotonic_nanos()) {}

int64_t Saver::age() const { return os::monotonic_nanos() - start_nanos_; }

void Saver::put(Kind kind, Digest key, Bytes bytes) {
  Record record = Record::of(kind, key, bytes);
  std::unique_lock lock(mutex_);
  if (!is_working()) return;
  // A class that is deployed again and again gives the same records each time.
  auto checksum = static_cast<uint32_t>(record.checksum);
  if (std::exchange(latest_checksums_[record.hash() % latest_checksums_.size()], checksum) == checksum) return;
  if (bytes.size() > Record::max_size ||
      saved_bytes_ + (draft_ ? draft_->size() : 0) + bytes.size() > size_limit_ / 2) {
    too_large.add();
    return;
  }
  if (!draft_) draft_.emplace(folder_.new_draft_path(), maker_);
  is_slight_ = is_slight_ && unsaved_count_ < most_slight_records && kind != Kind::code && bytes.size() < os::page_size;
  if (!is_slight_ && !prepare_folder()) return;
  draft_->add(record, bytes);
  unsaved_count_++;
  if (kind == Kind::code || age() >= age_for_thread) start_thread();
  // A draft that is never finished takes room too.
  if (draft_->size() < counted_bytes_ + counting_step) return;
  uint64_t growth = take_growth();
  lock.unlock();
  cache_.note_growth(growth, size_limit_);
}

bool Saver::prepare_folder() {
  if (std::exchange(has_folder_, true)) return is_working();
  has_given_up_ = !cache_.prepare(folder_);
  if (is_working()) folder_.remove_abandoned_drafts();
  return is_working();
}

uint64_t Saver::take_growth() {
  uint64_t earlier = std::exchange(counted_bytes_, draft_->size());
  return counted_bytes_ - earlier;
}

void Saver::note_use(Kind kind, Digest key) {
  std::scoped_lock lock(mutex_);
  if (uses_.size() < max_uses) uses_.push_back(Record::tag_of(Record::hash_of(kind, key)));
  if (!has_thread_ && age() >= age_for_thread) start_thread();
}

void Saver::note_landmark(Digest landmark) {
  std::scoped_lock lock(mutex_);
  landmarks_.push_back(landmark);
}

void Saver::add_hook(void (*hook)(bool)) {
  std::scoped_lock lock(mutex_);
  hooks_.insert(hooks_.begin(), hook);
}

void Saver::start_thread() {
  if (is_finishing_ || std::exchange(has_thread_, true)) return;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  auto run = [](void* saver) -> void* {
    pthread_setname_np(pthread_self(), "Warm cache");
    static_cast<Saver*>(saver)->work();
    return nullptr;
  };
  pthread_t thread{};
  pthread_create(&thread, &attributes, run, this);
  pthread_attr_destroy(&attributes);
}

void Saver::work() {
  for (int64_t due = 2 * age_for_thread;; due = age() + std::min(age(), longest_sleep)) {
    while (!is_finishing_ && age() < due) os::futex_wait(alarm_, 0, start_nanos_ + due);
    std::scoped_lock lock(saving_);
    if (is_finishing_) return;
    if (age() >= age_for_first_save) save(/*is_last=*/false);
    // This thread can mostly have a core that the program leaves idle.
    merge(age() / 10);
  }
}

void Saver::finish() {
  is_finishing_ = true;
  alarm_ = 1;
  os::futex_wake_all(alarm_);
  // A hook may be waiting for a thread that is now stopped for good.
  if (std::unique_lock lock(saving_, std::chrono::seconds(1)); lock) {
    save(/*is_last=*/true);
  } else {
    finish_pack();
  }
  has_given_up_ = true;
}

void Saver::save(bool is_last) {
  if (!is_working()) return;
  std::unique_lock lock(mutex_);
  std::vector<void (*)(bool)> hooks = hooks_;
  lock.unlock();
  for (auto* hook : hooks) hook(is_last);
  if (is_last && leaves_only_report()) return;
  bool has_grown = finish_pack();
  if (has_grown && is_last) merge(age() / 100);
  if (label_.empty()) return;
  if (!write_report(folder_.report_path(), label_) && cache_.prepare(folder_) &&
      write_report(folder_.report_path(), label_)) {
    cache_.note_growth(0, size_limit_);
  }
}

// Making a folder and its files would add a tenth to such a run, so that waits until the program is run again.
bool Saver::leaves_only_report() {
  std::scoped_lock lock(mutex_);
  if (!is_slight_ || age() >= age_for_thread || access(folder_.path().c_str(), F_OK) == 0) return false;
  std::optional<Report> previous = read_report(cache_.short_run_path());
  if (previous && previous->program == label_) return false;
  too_short.add();
  if (cache_.prepare()) write_report(cache_.short_run_path(), label_);
  return true;
}

bool Saver::finish_pack() {
  std::unique_lock lock(mutex_);
  if (!draft_ || !prepare_folder()) return false;
  bool is_saved = draft_->finish(uses_, seconds_now(), folder_.new_pack_path());
  uint64_t growth = take_growth();
  if (is_saved) saved_bytes_ += draft_->size();
  draft_.reset();
  counted_bytes_ = 0;
  has_folder_ = false;
  uint32_t count = std::exchange(unsaved_count_, 0);
  uses_.clear();
  std::vector<Digest> landmarks = std::exchange(landmarks_, {});
  lock.unlock();
  if (!is_saved) {
    failed.add();
    return false;
  }
  while (count-- > 0) saved.add();
  add_landmarks(cache_, landmarks, id_);
  cache_.note_growth(growth, size_limit_);
  return true;
}

void Saver::merge(int64_t affordable_nanos) {
  std::vector<uint64_t> sizes;
  for (const std::string& pack : folder_.packs()) {
    struct stat status{};
    if (stat(pack.c_str(), &status) == 0) sizes.push_back(status.st_size);
  }
  {
    std::scoped_lock lock(mutex_);
    saved_bytes_ = std::min(saved_bytes_, std::accumulate(sizes.begin(), sizes.end(), uint64_t{0}));
  }
  // A program that never runs for long must pay once in a while.
  uint64_t affordable = sizes.size() > too_many_packs ? UINT64_MAX : affordable_nanos / merge_nanos_per_byte;
  size_t count = count_worth_merging(sizes, affordable);
  if (count == 0) return;
  merge_latest_packs(folder_, count,
                     {.size = size_limit_ / 2,
                      .idle_seconds = unused_record_lifetime,
                      .is_cancelled = is_finishing_ ? nullptr : &is_finishing_});
}

}  // namespace carafe::store
