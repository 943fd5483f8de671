#include "execution/jit/llvm_tier.h"

#include "base/flags.h"
#include "compiler/llvm/llvm_process.h"
#include "execution/jit/compilation.h"
#include "execution/jit/tiering.h"
#include "runtime/safepoint.h"
#include "runtime/threads.h"

namespace carafe::jit {
namespace {

constexpr int64_t sample_millis = 10;
// While no thread runs, the pauses grow to this.
constexpr int64_t longest_pause_millis = 640;
// An entry's loops must take at least one part in so many of the time.
constexpr int64_t parts_of_time = 20;
constexpr uint32_t most_doublings = 10;

std::atomic<bool> has_started = false;

// Gives whether any thread was running.
bool request_polls(Thread& self) {
  bool has_found = false;
  ThreadList::for_each([&](Thread& thread) {
    if (&thread == &self || thread.state != ThreadState::running) return;
    thread.poll_limit = Thread::poll_requested;
    has_found = true;
  });
  return has_found;
}

bool may_gain(const Entry& entry) {
  if (entry.status != Entry::Status::idle || entry.tier != compiler::Tier::optimizing ||
      entry.next_tier != entry.tier) {
    return false;
  }
  return entry.heat.declined_id != entry.compile_id && (!entry.code->has_llvm_code() || entry.heat.is_unrefined);
}

// Every second attempt doubles what it takes.
bool grows_hot(Entry::Heat& heat) {
  const int64_t needed = (std::clamp<int64_t>(flags.llvm_threshold, 0, INT32_MAX) * nanos_per_milli)
                         << std::min(heat.attempts / 2, most_doublings);
  const int64_t now = os::monotonic_nanos();
  if ((now - heat.since) / parts_of_time > needed) {
    heat.since = now;
    heat.nanos = 0;
  }
  heat.nanos += sample_millis * nanos_per_milli;
  return heat.nanos >= needed;
}

// Gives the entry that the sample makes hot, if any, with the status `compiling`. No code is freed meanwhile, as the
// thread is running.
Entry* count_sample() {
  const void* pc = last_polled_pc.exchange(nullptr);
  const std::scoped_lock lock(records_mutex());
  const InstalledCode* code = pc ? InstalledCode::at(pc) : nullptr;
  if (!code) return nullptr;
  Entry& entry = entry_of(*code);
  if (entry.code != code || !may_gain(entry) || !grows_hot(entry.heat)) return nullptr;
  entry.is_refining = code->has_llvm_code();
  entry.heat = {.attempts = entry.heat.attempts + 1, .declined_id = entry.compile_id, .wants_llvm = true};
  entry.stored.record = {};
  entry.status = Entry::Status::compiling;
  return &entry;
}

// A loop that is running would never leave the earlier code.
void leave_earlier_code(Thread& thread, const Entry* entry) {
  const StoppedWorld world(thread);
  discard_code(
      [&](const InstalledCode& code) {
        return code.owner() == entry && entry->code && entry->code != &code && entry->code->has_llvm_code();
      },
      "tier 5 has better");
}

void take_samples(Thread& thread) {
  for (int64_t pause = sample_millis; !compiler::is_llvm_given_up();) {
    pause = request_polls(thread) ? sample_millis : std::min(2 * pause, longest_pause_millis);
    sleep_until(thread, deadline_after_millis(pause), [] { return false; });
    Entry* entry = count_sample();
    if (!entry) continue;
    const bool is_loop = entry->is_loop();
    compile_now(thread, *entry);
    if (is_loop) leave_earlier_code(thread, entry);
  }
}

}  // namespace

void start_sampling(Thread& thread) {
  if (!flags.use_llvm || !flags.background_compilation || has_started.load() || has_started.exchange(true)) return;
  // The program can do without tier 5.
  if (!start_vm_thread(thread, "LLVM CompilerThread", nullptr, take_samples).ok()) thread.take_exception();
}

}  // namespace carafe::jit
