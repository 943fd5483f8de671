#include "warm/store/saver.h"

#include <pthread.h>

#include "base/os.h"
#include "warm/store/relatives.h"
#include "warm/store/report.h"

namespace carafe::store {
namespace {

constexpr int64_t millisecond = 1'000'000;
constexpr int64_t second = 1000 * millisecond;
// A program that is over before this does not pay for a thread.
constexpr int64_t age_for_thread = 20 * millisecond;
// The thread wakes whenever the run's age has doubled, and at least once a minute.
constexpr int64_t age_for_first_save = 2 * second;
constexpr int64_t longest_sleep = 60 * second;

constexpr int64_t merge_nanos_per_byte = 2;
constexpr size_t too_many_packs = 12;
constexpr uint32_t unused_record_lifetime = 30 * 24 * 60 * 60;
constexpr size_t max_uses = 1 << 16;

constinit Counter saved{"Files", "records saved"};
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
  std::scoped_lock lock(mutex_);
  if (!is_working()) return;
  if (bytes.size() > Record::max_size || (draft_ ? draft_->size() : 0) + bytes.size() > size_limit_ / 2) {
    too_large.add();
    return;
  }
  if (!draft_) {
    if (!cache_.prepare(folder_)) {
      has_given_up_ = true;
      return;
    }
    draft_.emplace(folder_.new_draft_path(), maker_);
  }
  draft_->add(record, bytes);
  saved.add();
  if (kind == Kind::code || age() >= age_for_thread) start_thread();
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
  bool has_grown = finish_pack();
  if (has_grown && is_last) merge(age() / 100);
  if (!write_report(folder_, label_) && cache_.prepare(folder_) && write_report(folder_, label_)) {
    cache_.note_growth(0, size_limit_);
  }
}

bool Saver::finish_pack() {
  std::unique_lock lock(mutex_);
  if (!draft_) return false;
  bool is_saved = draft_->finish(uses_, folder_.new_pack_path());
  uint64_t size = draft_->size();
  draft_.reset();
  uses_.clear();
  std::vector<Digest> landmarks = std::exchange(landmarks_, {});
  lock.unlock();
  if (!is_saved) {
    failed.add();
    return false;
  }
  add_landmarks(cache_, landmarks, id_);
  cache_.note_growth(size, size_limit_);
  return true;
}

void Saver::merge(int64_t affordable_nanos) {
  std::vector<uint64_t> sizes;
  for (const std::string& pack : folder_.packs()) {
    struct stat status{};
    if (stat(pack.c_str(), &status) == 0) sizes.push_back(status.st_size);
  }
  // A program that never runs for long must pay once in a while.
  uint64_t affordable = sizes.size() > too_many_packs ? UINT64_MAX : affordable_nanos / merge_nanos_per_byte;
  size_t count = count_worth_merging(sizes, affordable);
  if (count == 0) return;
  folder_.remove_abandoned_drafts();
  merge_latest_packs(folder_, count,
                     {.size = size_limit_ / 2,
                      .oldest_use = seconds_now() - unused_record_lifetime,
                      .is_cancelled = is_finishing_ ? nullptr : &is_finishing_});
}

}  // namespace carafe::store
