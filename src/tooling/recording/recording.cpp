#include "tooling/recording/recording.h"

#include "execution/jit/explaining.h"
#include "runtime/garbage_collection.h"
#include "runtime/threads.h"
#include "runtime/vm.h"
#include "tooling/recording/snapshot.h"

namespace carafe::recording {
namespace {

constexpr int64_t shortest_round = 10 * nanos_per_milli;
constexpr int64_t longest_round = 100 * nanos_per_milli;
// A short program needs every sample that it can get.
constexpr int64_t dense_sampling = 1000 * nanos_per_milli;
// Looking for threads takes long if there are thousands, so it may take only one part in so many of the time.
constexpr int64_t search_share = 500;
// Explaining may add one part in so many to the time of a recording, within these bounds.
constexpr int64_t explaining_share = 100;
constexpr int64_t least_explaining = 25 * nanos_per_milli;
constexpr int64_t most_explaining = 2000 * nanos_per_milli;

uint32_t micros_of(int64_t nanos) { return static_cast<uint32_t>(std::max<int64_t>(nanos / 1000, 1)); }

}  // namespace

Recording::Recording() {
  code_.add_existing();
  for (const Thread* thread : ThreadList::all()) add_thread(*thread);
}

int32_t Recording::millis_at(int64_t nanos) const {
  return static_cast<int32_t>(std::clamp<int64_t>((nanos - start_nanos_) / nanos_per_milli, 0, INT32_MAX / 2));
}

// One that has been added but has not started has no id yet.
void Recording::add_thread(const Thread& thread) {
  if (thread.native_id != 0) sampler_.add_thread(thread.native_id, thread_name(thread));
}

// A native thread may attach again under another name, as the main thread does to end the VM.
void Recording::add_new_thread(const Thread& thread) {
  if (!thread.object()) take_samples();
  add_thread(thread);
}

void Recording::add_class(const Class& type) {
  std::scoped_lock lock(mutex_);
  timeline_.add_class(millis(), type);
}

// A young collection that fails is followed by a full one in the same pause.
void Recording::add_pauses() {
  for (heap::Scope scope : {heap::Scope::young, heap::Scope::full}) {
    const heap::CollectionHistory history = collection_history(scope);
    int64_t& known_end = last_pause_ends_[static_cast<int>(scope)];
    if (history.last_end <= known_end) continue;
    known_end = history.last_end;
    std::scoped_lock lock(mutex_);
    timeline_.add_pause(millis_at(history.last_start), scope, history);
  }
}

void Recording::add_code(InstalledCode& code, int tier, bool is_stored, compiler::Explanation* explanation) {
  std::scoped_lock lock(mutex_);
  CodeEntry& entry = code_.add(code, tier, is_stored, millis());
  if (!explanation) return;
  entry.compile_micros = micros_of(compile_nanos);
  entry.source = CodeEntry::Source::compilation;
  entry.explanation = std::make_unique<compiler::Explanation>(std::move(*explanation));
}

void Recording::add_deoptimization(const InstalledCode& code, const JavaFrame& innermost, std::string_view reason) {
  // That is how code moves up a tier.
  if (reason == compiler::name_of(compiler::Reason::hot)) return;
  std::scoped_lock lock(mutex_);
  timeline_.add_deoptimization(millis(), code.method(), innermost, reason);
}

void Recording::forget_condemned_code() {
  take_samples();
  std::scoped_lock lock(mutex_);
  profile_.forget_addresses();
  code_.forget_condemned();
  names_.forget_methods();
}

void Recording::take_samples() {
  std::scoped_lock lock(mutex_);
  Sampler::take_samples([&](const RawSample& sample) {
    profile_.add(sample, millis_at(sample.nanos), sampler_.name_of(sample.thread_id));
  });
}

// Rounds are short at first, when a short program does all that it does.
void Recording::run_round(Thread& thread, std::atomic<uint32_t>& phase, uint32_t expected) {
  const int64_t now = os::monotonic_nanos();
  const bool searches = now >= next_search_ || sampler_.has_many_new_timers();
  const int64_t begun = os::thread_cpu_nanos();
  if (searches) ThreadList::for_each([&](const Thread& each) { add_thread(each); });
  int64_t searching = os::thread_cpu_nanos() - begun;
  take_samples();
  if (timeline_.wants_sizes(millis_at(now))) timeline_.add_sizes(Timeline::Sizes::measure(millis_at(now)));

  SafeRegion safe(thread);
  if (now - start_nanos_ > dense_sampling) sampler_.slow_down();
  if (searches) {
    searching -= os::thread_cpu_nanos();
    sampler_.find_threads();
    searching += os::thread_cpu_nanos();
    next_search_ = now + (searching * search_share);
  }
  os::futex_wait(phase, expected, now + std::clamp((now - start_nanos_) / 16, shortest_round, longest_round));
}

void Recording::explain_hot_code(Thread& thread) {
  const int64_t deadline =
      os::thread_cpu_nanos() +
      std::clamp((os::monotonic_nanos() - start_nanos_) / explaining_share, least_explaining, most_explaining);
  std::unique_lock lock(mutex_);
  for (uint32_t number : code_.hottest()) {
    CodeEntry& entry = code_[number];
    if (entry.explanation || !entry.owner || entry.tier == 0) continue;
    if (os::thread_cpu_nanos() > deadline) return;
    lock.unlock();
    std::optional<jit::LateExplanation> late =
        jit::explain_again(thread, *entry.owner, compiler::Tier{entry.tier}, entry.bytes);
    lock.lock();
    if (!late) continue;
    entry.compile_micros = micros_of(compile_nanos);
    entry.source = late->is_exact ? CodeEntry::Source::same_code : CodeEntry::Source::other_code;
    entry.explanation = std::make_unique<compiler::Explanation>(std::move(late->explanation));
  }
}

// The timeline is written first, as what follows is no work of the program's.
std::string Recording::finish(Thread& thread) {
  sampler_.stop();
  ThreadList::for_each([&](const Thread& each) { add_thread(each); });
  take_samples();
  timeline_.add_sizes(Timeline::Sizes::measure(millis()));
  std::unique_lock lock(mutex_);
  const std::string timeline =
      format(R"("start":{},"uptime":{},"millis":{},"cpuMillis":{},"sampleMillis":{},"lostSamples":{},{})",
             start_epoch_nanos_ / nanos_per_milli, (start_nanos_ - vm.start_nanos) / nanos_per_milli, millis(),
             (os::process_cpu_nanos() - start_cpu_nanos_) / nanos_per_milli, sample_nanos / nanos_per_milli,
             Sampler::lost_samples(), timeline_.to_json());
  lock.unlock();
  const std::string state = describe_vm(thread);
  explain_hot_code(thread);
  lock.lock();
  const std::string profile = profile_.to_json();
  const std::string code = code_.to_json();
  return format(R"({{{},{},{},{},"names":{}}})", timeline, state, profile, code, names_.to_json());
}

}  // namespace carafe::recording
