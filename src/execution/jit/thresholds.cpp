#include "execution/jit/thresholds.h"

#include "base/flags.h"
#include "classfile/instruction.h"
#include "execution/jit/compile_queue.h"
#include "execution/jit/tiers.h"
#include "execution/method_state.h"
#include "runtime/safepoint.h"
#include "runtime/threads.h"

namespace carafe::jit {
namespace {

// Of the classic policy: the sum of calls and back edges at which a running loop is compiled.
int64_t loop_threshold = 0;

// How many times a threshold must be reached: once more for each `feedback` requests that wait for a compiler thread.
uint32_t rounds_needed(int64_t feedback) {
  return 1 + (queue_length() / (std::max<int64_t>(feedback, 1) * compiler_thread_count()));
}

// The most CPU time that the process may spend while a counter runs out. Code grows with the method, while what one
// call saves hardly does.
uint32_t millis_for_a_round(const Method& method) {
  constexpr uint32_t least = 200;
  constexpr uint32_t most = 500;
  constexpr uint32_t for_one_byte = 50'000;
  return std::clamp<uint32_t>(for_one_byte / method.code().length(), least, most);
}

// Roughly what the interpreter takes for a call, beside its bytecodes, or for a round of a loop.
constexpr int64_t nanos_of_step = 20;

// A call runs less of a method the more branches that has, down to a quarter.
int64_t nanos_of_call(const Method& method) {
  constexpr int64_t most_branches = 12;
  int64_t branches = 0;
  for (Instruction instruction : Instructions(method.code().instructions())) {
    if (instruction.facts().trait == Trait::conditional && ++branches == most_branches) break;
  }
  const int64_t bytes_run = static_cast<int64_t>(method.code().length()) * 4 / (4 + branches);
  return nanos_of_step + (bytes_run / 2);
}

// Where the profile is flat, every method is lukewarm. So together they get only a share of the CPU time, which they
// may spend a little ahead.
bool can_afford_to_interpret(int64_t nanos, int64_t age) {
  constexpr int64_t parts_of_time = 20;
  constexpr int64_t most_ahead = 1000 * nanos_per_milli;
  static std::atomic<int64_t> spent_until = 0;
  const int64_t wanted = std::max(spent_until.load(), age) + (nanos * parts_of_time);
  if (wanted - age > most_ahead) return false;
  spent_until = wanted;
  return true;
}

bool is_lukewarm(Method& method, int32_t& counter, int32_t round, int64_t (*nanos_of_count)(const Method&)) {
  if (is_policy_classic() || !flags.use_interpreter || !flags.background_compilation) return false;
  if (const MethodRecord* record = find_record(method)) {
    std::scoped_lock lock(records_mutex());
    const Entry& start = record->start;
    const bool has_earned_code = start.next_tier && (start.code || !start.has_been_idle);
    if (has_earned_code || start.status != Entry::Status::idle || !record->loops.empty()) return false;
  }
  const int64_t age = os::process_cpu_nanos();
  const auto now = static_cast<uint32_t>(age / nanos_per_milli);
  const uint32_t allowed = millis_for_a_round(method);
  uint32_t& since = state_of(method).counting_since;
  const bool is_slow = now - since > allowed && can_afford_to_interpret(round * nanos_of_count(method), age);
  // Nobody knows when the first round began, so the last quarter of another is timed.
  const bool is_first = since == 0;
  since = is_slow && is_first ? now - (allowed / 4 * 3) : now;
  if (is_slow) counter = is_first ? round / 4 : round;
  return is_slow;
}

// Adds what the interpreter has counted since its counters were set.
ClassicCounts& collect_counts(MethodRecord& record) {
  const MethodState& state = state_of(record.method);
  ClassicCounts& counts = record.classic_counts;
  counts.calls += std::max<int64_t>(counts.calls_dealt.value_or(flags.invocation_threshold) - state.calls_left, 0);
  counts.loops += std::max<int64_t>(counts.loops_dealt.value_or(flags.back_edge_threshold) - state.loops_left, 0);
  return counts;
}

// Lets as many calls and back edges pass unseen as cannot reach a threshold together.
void deal_out(MethodRecord& record) {
  ClassicCounts& counts = record.classic_counts;
  const int64_t for_calls = std::max<int64_t>(flags.compile_threshold - 1 - counts.sum(), 0);
  const int64_t for_loops = std::clamp<int64_t>(loop_threshold - 1 - counts.sum(), 0, INT32_MAX);
  const int64_t shared = std::min(for_calls, for_loops);
  MethodState& state = state_of(record.method);
  counts.calls_dealt = state.calls_left = static_cast<int32_t>(shared == 0 ? for_calls : (shared + 1) / 2);
  counts.loops_dealt = state.loops_left = static_cast<int32_t>(shared == 0 ? for_loops : shared / 2);
}

void halve_calls(MethodState& state) {
  MethodRecord* record = find_record(*state.method);
  if (!record) {
    if (state.calls_left < flags.invocation_threshold) {
      state.calls_left += static_cast<int32_t>((flags.invocation_threshold - state.calls_left + 1) / 2);
    }
  } else if (!record->start.code && record->start.status == Entry::Status::idle) {
    collect_counts(*record).calls /= 2;
    deal_out(*record);
  }
}

// In a pause, since the interpreter does not count atomically.
void halve_all_calls(Thread& thread) {
  StoppedWorld world(thread);
  std::scoped_lock lock(records_mutex());
  for (const Class* type : registered_classes()) {
    for (const Method& method : type->methods) {
      if (method.state) halve_calls(*method.state);
    }
  }
}

}  // namespace

bool is_policy_classic() { return !flags.tiered_compilation && flags.use_interpreter; }

void configure_thresholds() {
  const bool is_client = highest_tier() < Tier::optimizing;
  if (flags.compile_threshold == 0) flags.compile_threshold = is_client ? 1500 : 10000;
  if (flags.on_stack_replace_percentage == 0) flags.on_stack_replace_percentage = is_client ? 933 : 140;
  if (!is_policy_classic()) return;
  const int64_t percentage = flags.on_stack_replace_percentage - (is_client ? 0 : flags.interpreter_profile_percentage);
  loop_threshold = std::max<int64_t>(flags.compile_threshold * percentage / 100, 1);
  flags.invocation_threshold = flags.back_edge_threshold = (std::min(flags.compile_threshold, loop_threshold) - 1) / 2;
}

Result<void> start_counter_decay(Thread& thread) {
  if (!is_policy_classic() || !flags.use_compiler || !flags.use_counter_decay) return {};
  return start_vm_thread(thread, "Counter Decay", nullptr, [](Thread& self) {
    for (;;) {
      sleep_until(self, deadline_after_millis(1000 * std::max<int64_t>(flags.counter_half_life, 1)),
                  [] { return false; });
      halve_all_calls(self);
    }
  });
}

bool are_calls_lukewarm(Method& method) {
  return is_lukewarm(method, state_of(method).calls_left, calls_between_requests(), nanos_of_call);
}

bool are_loops_lukewarm(Method& method) {
  return is_lukewarm(method, state_of(method).loops_left, loops_between_requests(),
                     [](const Method&) { return nanos_of_step; });
}

bool have_calls_earned_code(MethodRecord& record) {
  MethodState& state = state_of(record.method);
  if (!is_policy_classic()) {
    state.calls_left = calls_between_requests();
    return record.start.status != Entry::Status::idle || ++record.start.rounds >= rounds_needed(flags.call_feedback);
  }
  ClassicCounts& counts = collect_counts(record);
  const bool has_earned = counts.sum() >= flags.compile_threshold;
  // The interpreter repeats this call, and counts it again.
  counts.calls--;
  deal_out(record);
  if (has_earned) counts.calls_dealt = state.calls_left = calls_between_requests();
  return has_earned;
}

bool has_loop_earned_code(MethodRecord& record) {
  const bool has_earned = !is_policy_classic() || collect_counts(record).sum() >= loop_threshold;
  if (is_policy_classic()) deal_out(record);
  if (has_earned) record.classic_counts.loops_dealt = state_of(record.method).loops_left = loops_between_requests();
  return has_earned;
}

// Code that merely counts is nearly as fast as it can be made without a profile, so it can wait. Profiling code is
// slow.
bool has_earned_promotion(Entry& entry) {
  return entry.tier != Tier::counting || ++entry.rounds >= rounds_needed(flags.promotion_feedback);
}

int32_t calls_between_requests() {
  return flags.use_interpreter ? static_cast<int32_t>(std::max<int64_t>(flags.invocation_threshold, 1)) : 1;
}

int32_t loops_between_requests() { return static_cast<int32_t>(std::max<int64_t>(flags.back_edge_threshold, 1)); }

}  // namespace carafe::jit
