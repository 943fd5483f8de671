// The policy. A counter that runs out asks for a compilation, and each time that it runs out again while the request
// waits makes that more urgent.
//
// Code that traps stays in use while better code is made. The hard case is a trap that no compilation can avoid: the
// number of traps that it takes to try again then doubles each time, and in the end code that traps all the time is
// dropped: tier 4's for C1's, and that for the interpreter.

#include "execution/jit/tiering.h"

#include "base/flags.h"
#include "compiler/pipeline.h"
#include "execution/jit/code_memory.h"
#include "execution/jit/compilation.h"
#include "execution/jit/compile_queue.h"
#include "execution/jit/directives.h"
#include "execution/jit/recall.h"
#include "execution/jit/runtime_query.h"
#include "execution/jit/sweeper.h"
#include "execution/jit/thresholds.h"
#include "execution/jit/tiers.h"
#include "execution/leaves/leaves.h"
#include "execution/method_state.h"
#include "machine/code_space.h"
#include "runtime/loader.h"
#include "runtime/safepoint.h"

namespace carafe::jit {
namespace {

using compiler::Reason;
using Status = Entry::Status;

constexpr uint32_t max_loop_entries = 8;
// While some loop has code, so many other back edges may pass in the hope of reaching it.
constexpr uint32_t max_loop_misses = 100;
constexpr uint32_t loop_urgency = 50;
constexpr uint32_t trap_urgency = 10;
constexpr uint32_t max_futile_rounds = 9;
// A trap costs about as much as a thousand interpreted instructions.
constexpr int64_t tolerable_nanos_per_trap = 100'000;
constexpr uintptr_t stack_for_compiling = 160 * kib;

std::atomic<bool> is_started = false;

bool compiles_in_background() { return flags.background_compilation && flags.use_interpreter; }

int32_t saturated(int64_t count) { return static_cast<int32_t>(std::clamp<int64_t>(count, 1, INT32_MAX)); }

// Code that keeps being invalidated must earn each new compilation for longer.
int32_t calls_before_recompiling(Entry& entry) {
  uint32_t doublings = std::min(entry.invalidations++ / 2, 20U);
  return flags.use_interpreter ? saturated(flags.invocation_threshold << doublings) : (1 << doublings) / 8;
}

bool is_compilable(const Method& method) {
  return flags.use_compiler && flags.highest_tier > 0 && method.has_code() && may_compile(method) &&
         !is_replaced(method);
}

// Takes records_mutex() and gives it up.
void request(Thread& thread, std::unique_lock<std::mutex> lock, Entry& entry, uint32_t urgency) {
  if (compiles_in_background()) {
    request_compilation(entry, urgency);
    lock.unlock();
    return start_compiler_threads(thread);
  }
  bool has_stack = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > thread.stack_limit + stack_for_compiling;
  if (entry.status != Status::idle || !has_stack) return;
  entry.status = Status::compiling;
  lock.unlock();
  compile_now(thread, entry);
}

// The entry that a loop without code should ask for, if any.
Entry* choose_entry(MethodRecord& record, MethodState& state, uint32_t bci, uint32_t lock_count) {
  // A method that is called again and again is better served from its start.
  bool is_called_often = !is_policy_classic() && state.calls_left < flags.invocation_threshold - 2;
  if (is_called_often && !record.start.code && record.start.status == Status::idle) return &record.start;
  if (Entry* loop = record.find_loop(bci, lock_count)) return loop;
  uint32_t count = 0;
  for (Entry& other : record.loops) {
    if (other.status == Status::queued || other.status == Status::compiling) return &other;
    if (other.code && ++record.loop_misses < max_loop_misses) {
      state.loops_left = 0;
      return nullptr;
    }
    count++;
  }
  record.loop_misses = 0;
  if (count >= max_loop_entries) return nullptr;
  return &record.add_loop(bci, lock_count);
}

void replace_code(Entry& entry, Reason reason) {
  if (entry.stored.is_latest) entry.stored.record = {};
  // A trap cannot start a thread, and stored code runs before there is any.
  const bool is_queued = compiles_in_background() && have_compiler_threads_started();
  if (is_queued && reason == Reason::hot) return request_compilation(entry, 0);
  if (is_queued && !entry.is_loop()) return request_compilation(entry, trap_urgency);
  retire_code(entry, name_of(reason));
  if (!entry.is_loop()) state_of(entry.record.method).calls_left = 0;
}

void replace_trapping_code(Entry& entry, Reason reason) {
  entry.futile_rounds = entry.has_news ? 0 : entry.futile_rounds + 1;
  entry.counting_since = os::monotonic_nanos();
  if (reason == Reason::unreached || reason == Reason::speculation || reason == Reason::loop_class)
    profile_again(entry);
  replace_code(entry, reason);
}

// The frame goes on in the interpreter, from where a long loop finds the best code that there is for it.
void on_budget_spent(Entry& entry, const TakenTrap& trap) {
  if (entry.is_loop()) state_of(trap.method).loops_left = 0;
  if (entry.code != &trap.code) return;
  refill_budget(entry);
  if (entry.status != Status::idle) return request_compilation(entry, 1);
  if (has_earned_promotion(entry) && promote(entry)) replace_code(entry, Reason::hot);
}

// Stress keeps alive what the optimiser would remove, such as an empty loop, so in the end a method is spared it.
void on_stress(Entry& entry, const TakenTrap& trap) {
  restart_stress_counter(entry.record);
  int32_t& left = entry.record.stress_traps_left;
  if (left > 0) left--;
  if (left == 0 && entry.code == &trap.code) replace_code(entry, Reason::stress);
}

// Takes the first of the loop's sites that the present code did not know of, and gives its `first_known_to`.
uint32_t note_loop_class_failure(Entry& entry, const TakenTrap& trap) {
  const uint32_t first = compiler::inlined_site(*trap.method.info, trap.bci);
  uint32_t known_to = 0;
  for (uint32_t count = 0; count < compiler::most_loop_class_failures && known_to <= entry.compile_id; count++) {
    known_to = entry.record.note_trap(first + count, Reason::loop_class, next_compile_id());
  }
  return known_to;
}

void on_trap(const TakenTrap& trap) {
  Entry& entry = entry_of(trap.code);
  auto reason = static_cast<Reason>(trap.reason);
  std::scoped_lock lock(records_mutex());
  if (reason == Reason::stress) return on_stress(entry, trap);
  if (reason == Reason::hot) return on_budget_spent(entry, trap);
  if (reason == Reason::gate) return on_closed_gate(entry, trap);
  uint32_t known_to = reason == Reason::exception
                          ? entry.record.note_trap(whole_method, reason, next_compile_id())
                          : record_of(trap.method).note_trap(trap.bci, reason, next_compile_id());
  if (reason == Reason::speculation) {
    const uint32_t site = compiler::inlined_site(*trap.method.info, trap.bci);
    known_to = std::max(known_to, entry.record.note_trap(site, reason, next_compile_id()));
  }
  if (entry.code != &trap.code) return;
  if (reason == Reason::loop_class) known_to = note_loop_class_failure(entry, trap);
  if (entry.status != Status::idle) return request_compilation(entry, 1);
  entry.traps++;
  entry.has_news |= known_to > entry.compile_id;
  if (entry.has_news) {
    // A path that was taken just once is not worth a compilation, unless that leaves a loop in the interpreter.
    uint32_t tolerated = (entry.tier == Tier::optimizing ? 8U : 2U) << std::min(entry.compilations / 8, 6U);
    if (entry.is_loop() || entry.traps >= tolerated) replace_trapping_code(entry, reason);
  } else if (entry.traps >= 2U << entry.futile_rounds) {
    if (entry.futile_rounds < max_futile_rounds) return replace_trapping_code(entry, reason);
    int64_t elapsed = os::monotonic_nanos() - std::exchange(entry.counting_since, os::monotonic_nanos());
    if (elapsed > std::exchange(entry.traps, 0) * tolerable_nanos_per_trap) return;
    if (entry.tier == Tier::optimizing) {
      entry.next_tier = Tier::plain;
      return replace_code(entry, reason);
    }
    entry.status = Status::refused;
    retire_code(entry, "it traps all the time");
  }
}

// These two need a stopped world and records_mutex().
void discard(InstalledCode& code, std::string_view why) {
  if (Entry& entry = entry_of(code); entry.code == &code) {
    retire_code(entry, why);
    MethodState& state = state_of(entry.record.method);
    if (entry.stored.is_latest) {
      (entry.is_loop() ? state.loops_left : state.calls_left) = 0;
    } else if (!entry.is_loop()) {
      state.calls_left = calls_before_recompiling(entry);
    }
  }
  if (code.is_valid()) code.invalidate();
}

void invalidate_broken_code(bool is_for_call_site) {
  for (InstalledCode* code : take_broken_code()) {
    Entry& entry = entry_of(*code);
    entry.record.call_site_changes += is_for_call_site && entry.code == code ? 1 : 0;
    discard(*code, is_for_call_site ? "a call site changed" : "a class was loaded");
  }
}

void stop_and_invalidate(Thread& thread, bool is_for_call_site) {
  StoppedWorld world(thread);
  std::scoped_lock lock(records_mutex());
  invalidate_broken_code(is_for_call_site);
}

// The launcher's own work uses up about this many counters of the library's methods, and is over before their code
// could pay for itself. A method that stays hot asks again.
std::atomic<int> requests_of_launch = 150;

bool is_too_early(const Method& method) {
  if (!is_started) return true;
  return requests_of_launch > 0 && compiles_in_background() && !is_policy_classic() &&
         method.holder->loader->is_bootstrap() && requests_of_launch-- > 0;
}

}  // namespace

void on_hot_method(Thread& thread, Method& method) {
  MethodState& state = state_of(method);
  if (is_too_early(method) || !is_compilable(method)) {
    state.calls_left = is_compilable(method) ? calls_between_requests() : INT32_MAX;
    return;
  }
  if (recall_at_call(thread, method) || are_calls_lukewarm(method)) return;
  std::unique_lock lock(records_mutex());
  Entry& entry = record_of(method).start;
  const bool has_earned = have_calls_earned_code(entry.record);
  if (entry.status == Status::refused) state.calls_left = INT32_MAX;
  if (has_earned && !entry.code) request(thread, std::move(lock), entry, 1 + (method.code().length() / 256));
}

InstalledCode* on_hot_loop(Thread& thread, Method& method, uint32_t bci, uint32_t lock_count) {
  MethodState& state = state_of(method);
  if (is_too_early(method) || !is_compilable(method)) {
    state.loops_left = is_compilable(method) ? loops_between_requests() : INT32_MAX;
    return nullptr;
  }
  if (recall_at_loop(thread, method, bci, lock_count)) return nullptr;
  if (are_loops_lukewarm(method)) return nullptr;
  std::unique_lock lock(records_mutex());
  MethodRecord& record = record_of(method);
  if (Entry* loop = record.find_loop(bci, lock_count); loop && loop->code) {
    record.loop_misses = 0;
    state.loops_left = loops_between_requests() / 8;
    state.calls_left = std::min(state.calls_left, 1);
    loop->code->note_use();
    return loop->code;
  }
  if (!has_loop_earned_code(record)) return nullptr;
  Entry* entry = flags.use_on_stack_replacement ? choose_entry(record, state, bci, lock_count) : &record.start;
  if (entry && !entry->code) request(thread, std::move(lock), *entry, loop_urgency);
  return nullptr;
}

void discard_code(FunctionRef<bool(InstalledCode&)> is_chosen, std::string_view why) {
  std::scoped_lock lock(records_mutex());
  for (InstalledCode* code : InstalledCode::all()) {
    if (code->is_valid() && is_chosen(*code)) discard(*code, why);
  }
}

void forget_record(Method& method) {
  MethodRecord* record = find_record(method);
  if (!record) return;
  std::scoped_lock lock(records_mutex());
  record->is_abandoned = true;
  drop_needless_requests();
}

void visit_code_roots(RootVisitor& visitor) { RuntimeQuery::visit_all_roots(visitor); }

void class_added(Thread& thread, Class& type) {
  if (break_code_by(type)) stop_and_invalidate(thread, false);
}

void call_site_changed(Thread& thread, Handle<CallSite> site) {
  if (break_code_by(site.get())) stop_and_invalidate(thread, true);
}

void classes_unloaded() {
  std::scoped_lock lock(records_mutex());
  drop_needless_requests();
  sweep_code_of_unloaded_classes();
  break_code_by_unloading();
  invalidate_broken_code(false);
  forget_profiles([](const Method& method, bool) { return method.holder->is_unloaded; });
  forget_counts_of_unloaded_classes();
}

Result<void> start(Thread& thread) {
  load_directives();
  trap_listener = on_trap;
  is_started = true;
  return start_counter_decay(thread);
}

Engine::Statistics statistics() {
  return {.compile_nanos = total_compile_nanos(), .code_bytes = code_space::used_bytes()};
}

void stop() {
  if (code_memory) code_memory->vm_ends(*Thread::current());
  if (flags.print_compile_time) compiler::print_phase_times();
}

}  // namespace carafe::jit
