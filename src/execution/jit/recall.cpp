#include "execution/jit/recall.h"

#include "base/flags.h"
#include "execution/jit/code_memory.h"
#include "execution/jit/compilation.h"
#include "execution/jit/compile_queue.h"
#include "execution/jit/compiler_pause.h"
#include "execution/jit/llvm_tier.h"
#include "execution/jit/thresholds.h"
#include "execution/method_state.h"
#include "runtime/loader.h"

namespace carafe::jit {
namespace {

constexpr int32_t calls_before_recall = 12;
constexpr int32_t loops_before_recall = 200;
// Code that must wait is tried again after 1, 4, 16 and 64 calls, or rounds.
constexpr uint8_t max_misses = 4;
// Each takes room in the code cache.
constexpr uint8_t max_copies = 100;

// The entry's status is `compiling`, and stays so unless this succeeds.
bool try_recall(Thread& thread, Entry& entry) {
  const CodeMemory::Verdict verdict = code_memory->recall(thread, entry);
  std::scoped_lock lock(records_mutex());
  const bool is_installed = verdict == CodeMemory::Verdict::installed;
  if (is_installed) entry.stored.misses = 0;
  if (verdict == CodeMemory::Verdict::stale || (is_installed && ++entry.stored.copies == max_copies)) {
    entry.stored.record = {};
  }
  return is_installed;
}

// Takes records_mutex() and gives it up.
bool recall_or_wait(Thread& thread, std::unique_lock<std::mutex> lock, Entry& entry, int32_t& counter) {
  if (entry.stored.record.empty() || entry.code || entry.status != Entry::Status::idle) return false;
  entry.status = Entry::Status::compiling;
  lock.unlock();
  bool is_installed = false;
  if (CompilerAtWork at_work(thread); !entry.record.is_abandoned) is_installed = try_recall(thread, entry);
  lock.lock();
  if (is_installed) {
    const bool needs_compiler = flags.background_compilation && is_any_code_unrefined();
    // Every program runs some of the JDK's optimised code, however short it is.
    const bool may_be_hot =
        entry.tier == compiler::Tier::optimizing && !entry.record.method.holder->loader->is_bootstrap();
    lock.unlock();
    if (needs_compiler) start_compiler_threads(thread);
    if (may_be_hot) start_sampling(thread);
    return true;
  }
  entry.status = Entry::Status::idle;
  if (entry.stored.record.empty() || entry.stored.misses == max_misses) return false;
  counter = 1 << (2 * entry.stored.misses++);
  return true;
}

// Gives false if this has been done before. Without stored code, the method goes on towards the usual threshold.
bool look_for_start(Method& method, MethodState& state) {
  if (std::atomic_ref(state.has_looked_for_code).exchange(true)) return false;
  const Bytes record = code_memory->find(method, compiler::no_osr, 0);
  if (record.empty()) {
    state.calls_left += std::max(calls_between_requests() - calls_before_recall, 0);
  } else {
    std::scoped_lock lock(records_mutex());
    record_of(method).start.stored.record = record;
    state.calls_left = 0;
  }
  return record.empty();
}

}  // namespace

void prepare_recall(MethodState& state) {
  if (!code_memory) return;
  if (!state.has_looked_for_code) state.calls_left = std::min(state.calls_left, calls_before_recall);
  if (!state.has_looked_for_loops) state.loops_left = std::min(state.loops_left, loops_before_recall);
}

bool recall_at_call(Thread& thread, Method& method) {
  if (!code_memory) return false;
  MethodState& state = state_of(method);
  if (look_for_start(method, state)) return state.calls_left > 0;
  MethodRecord* record = find_record(method);
  if (!record) return false;
  state.calls_left = calls_between_requests();
  return recall_or_wait(thread, std::unique_lock(records_mutex()), record->start, state.calls_left);
}

bool recall_at_loop(Thread& thread, Method& method, uint32_t bci, uint32_t lock_count) {
  if (!code_memory || !flags.use_on_stack_replacement) return false;
  MethodState& state = state_of(method);
  look_for_start(method, state);
  const bool is_early = !std::exchange(state.has_looked_for_loops, true);
  state.loops_left = std::max(loops_between_requests() - (is_early ? loops_before_recall : 0), 0);

  std::unique_lock lock(records_mutex());
  Entry* loop = find_record(method) ? record_of(method).find_loop(bci, lock_count) : nullptr;
  if (!loop) {
    const Bytes record = code_memory->find(method, static_cast<int32_t>(bci), lock_count);
    if (record.empty()) return is_early;
    loop = &record_of(method).add_loop(bci, lock_count);
    loop->stored.record = record;
  }
  return recall_or_wait(thread, std::move(lock), *loop, state.loops_left);
}

bool recall_instead_of_compiling(Thread& thread, Entry& entry) {
  return entry.code && !entry.stored.record.empty() && try_recall(thread, entry);
}

void on_closed_gate(Entry& entry, const TakenTrap& trap) {
  MethodState& state = state_of(entry.record.method);
  if (entry.is_loop()) state.loops_left = 0;
  if (entry.code != &trap.code) return;
  retire_code(entry, "a gate is closed");
  entry.stored.has_stalled = true;
  if (!entry.is_loop()) state.calls_left = 0;
}

}  // namespace carafe::jit
