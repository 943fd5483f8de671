#include "execution/jit/sweeper.h"

#include "base/flags.h"
#include "base/hash_map.h"
#include "execution/frame.h"
#include "execution/jit/assumptions.h"
#include "execution/jit/compilation.h"
#include "execution/jit/profile_store.h"
#include "execution/jit/tiers.h"
#include "execution/method_state.h"
#include "execution/parked_sites.h"
#include "runtime/safepoint.h"

namespace carafe::jit {
namespace {

// For how long code may be unused, in an empty cache and in a full one.
constexpr int64_t longest_idleness = 300 * nanos_per_second;
constexpr int64_t shortest_idleness = nanos_per_second / 100;
constexpr int64_t longest_rest = nanos_per_second;
// In the CPU time of the process, so that a program loses no code while it waits.
constexpr int64_t shortest_trial = nanos_per_second / 2;
constexpr size_t least_growth = 256 * kib;

std::atomic<size_t> bytes_after_sweep = 0;
std::atomic<int64_t> watching_since = os::monotonic_nanos();
std::atomic<int64_t> rest_nanos = shortest_idleness;
std::atomic<int64_t> resting_until = 0;
std::atomic<int64_t> trial_began = watching_since.load();
std::atomic<int64_t> trial_ends = shortest_trial;

using CodeSet = HashSet<const InstalledCode*>;

CodeSet code_with_frames(const StoppedWorld& world) {
  CodeSet found;
  auto add = [&](const void* pc) { found.insert(InstalledCode::at(pc)); };
  for (const Thread* thread : world.threads()) {
    for (FrameWalker walker{*thread}; !walker.is_done(); walker.advance()) add(walker.frame().pc);
  }
  for_each_parked_pc(add);
  return found;
}

// No frame runs the code that is chosen.
void free_code(FunctionRef<bool(InstalledCode&)> is_chosen) {
  for (InstalledCode* code : InstalledCode::all()) {
    if (is_chosen(*code)) code->condemn();
  }
  forget_condemned_code();
  forget_parked_sites_of_condemned_code();
  InstalledCode::free_condemned();
}

bool has_watched_long_enough(int64_t since, bool is_full) {
  double room = 1 - (static_cast<double>(code_space::method_bytes()) / static_cast<double>(code_space::capacity()));
  auto tolerated = is_full ? 0 : static_cast<int64_t>(longest_idleness * room * room * room * room);
  return os::monotonic_nanos() - since >= std::max(tolerated, rest_nanos.load());
}

bool is_at_rest(const MethodRecord& record) {
  auto is_idle = [](const Entry& entry) { return !entry.code && entry.status == Entry::Status::idle; };
  return is_idle(record.start) && std::ranges::all_of(record.loops, is_idle);
}

// Whether the code has been used since the last time. If so, the watch goes on.
bool renew_watch(InstalledCode& code, const CodeSet& running) {
  if (!code.take_use() && !running.contains(&code)) return false;
  if (!entry_of(code).is_loop()) watch_for_calls(code.method());
  return true;
}

bool is_trial_over() {
  return flags.tiered_compilation && flags.use_interpreter && os::process_cpu_nanos() >= trial_ends;
}

bool is_on_trial(const Entry& entry) { return entry.tier < compiler::Tier::optimizing && !entry.has_been_idle; }

void start_trial() {
  trial_began = os::monotonic_nanos();
  const int64_t age = os::process_cpu_nanos();
  trial_ends = age + std::max(shortest_trial, age / 4);
}

// The method keeps its tier and its profile, so a mistake costs one quick compilation, and is not made again.
void retire_idle_code(const CodeSet& running) {
  for (InstalledCode* code : InstalledCode::all()) {
    Entry& entry = entry_of(*code);
    if (entry.code != code || !is_on_trial(entry) || renew_watch(*code, running)) continue;
    entry.has_been_idle = true;
    retire_code(entry, "it is idle");
  }
  start_trial();
}

void retire_cold_code(const CodeSet& running, bool is_full) {
  // A trial may have renewed the watch on its code a moment ago.
  const bool spares_trial = !has_watched_long_enough(trial_began, is_full);
  HashSet<const Method*> cold;
  for (InstalledCode* code : InstalledCode::all()) {
    Entry& entry = entry_of(*code);
    if (entry.code != code || (spares_trial && is_on_trial(entry)) || renew_watch(*code, running)) continue;
    retire_code(entry, "it is cold");
    if (!is_at_rest(entry.record)) continue;
    start_afresh(entry.record);
    cold.insert(&code->method());
  }
  forget_profiles([&](const Method& method, bool is_root) { return is_root && cold.contains(&method); });
  watching_since = os::monotonic_nanos();
  if (!spares_trial) start_trial();
}

void sweep(Thread& thread, bool is_full) {
  StoppedWorld world(thread);
  std::scoped_lock lock(records_mutex());
  const CodeSet running = code_with_frames(world);
  const size_t before = code_space::method_bytes();
  if (has_watched_long_enough(watching_since, is_full)) retire_cold_code(running, is_full);
  if (is_trial_over()) retire_idle_code(running);
  free_code([&](InstalledCode& code) { return entry_of(code).code != &code && !running.contains(&code); });
  bytes_after_sweep = code_space::method_bytes();
  if (flags.print_method_flushing) print("code cache swept: {}K->{}K\n", before / kib, bytes_after_sweep / kib);
}

}  // namespace

void sweep_if_due(Thread& thread) {
  const size_t used = code_space::method_bytes();
  const size_t step = std::min(std::max(least_growth, used / 8), code_space::capacity() / 16);
  if (!flags.use_code_cache_flushing || used <= flags.initial_code_cache_size) return;
  if (used >= bytes_after_sweep + step || has_watched_long_enough(watching_since, false) || is_trial_over())
    sweep(thread, false);
}

void sweep_for_room(Thread& thread) {
  if (flags.use_code_cache_flushing) sweep(thread, true);
}

// While the hot code does not fit, the rests grow, so that the compilers do not replace it in circles.
void rest_compilers() {
  const int64_t now = os::monotonic_nanos();
  const bool was_full_lately = now < resting_until + longest_rest;
  rest_nanos = was_full_lately ? std::min(2 * rest_nanos, longest_rest) : shortest_idleness;
  resting_until = now + rest_nanos;
}

bool are_compilers_resting() { return os::monotonic_nanos() < resting_until; }

void sweep_code_of_unloaded_classes() {
  free_code([](InstalledCode& code) {
    if (std::ranges::none_of(code.lifetimes(), &Lifetime::is_unloaded)) return false;
    Entry& entry = entry_of(code);
    if (entry.code != &code) return true;
    retire_code(entry, "a class was unloaded");
    profile_again(entry);
    return true;
  });
  // Replaced code has stayed, and still counts towards the next sweep.
  bytes_after_sweep = std::min(bytes_after_sweep.load(), code_space::method_bytes());
}

}  // namespace carafe::jit
