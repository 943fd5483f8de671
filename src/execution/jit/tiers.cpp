#include "execution/jit/tiers.h"

#include <atomic>

#include "base/flags.h"
#include "classfile/instruction.h"
#include "execution/jit/profile_store.h"

namespace carafe::jit {
namespace {

constexpr uint32_t max_deepening_rounds = 5;
constexpr uint32_t max_profile_rounds = 16;

Tier highest_tier() {
  return flags.tiered_compilation ? static_cast<Tier>(std::clamp<int64_t>(flags.highest_tier, 1, 4)) : Tier::optimizing;
}

// No tier could make better code for a method that neither branches, calls nor allocates.
bool is_trivial(const Method& method) {
  for (Instruction instruction : Instructions(method.code().instructions())) {
    Trait trait = instruction.facts().trait;
    if (instruction.code() >= Bytecode::invokevirtual || trait == Trait::conditional || trait == Trait::jumps)
      return false;
  }
  return true;
}

Tier first_tier(const Entry& entry) {
  if (!flags.tiered_compilation) return flags.use_interpreter ? Tier::profiling : Tier::optimizing;
  if (highest_tier() == Tier::plain || is_trivial(entry.record.method)) return Tier::plain;
  // A loop of a method that is known to be hot need not prove that again.
  return std::min(entry.record.start.next_tier.value_or(Tier::counting), Tier::profiling);
}

int32_t budget_of(Tier tier) {
  if (tier == highest_tier()) return INT32_MAX;
  return static_cast<int32_t>(
      std::clamp<int64_t>(tier == Tier::counting ? flags.profile_threshold : flags.optimize_threshold, 0, INT32_MAX));
}

int32_t stress_counter() {
  static const int32_t offset = allocate_counters(1);
  return offset;
}

}  // namespace

compiler::CompileTask plan_compilation(Entry& entry) {
  if (!entry.next_tier) entry.next_tier = first_tier(entry);
  compiler::CompileTask task{.osr_bci = entry.osr_bci, .osr_lock_count = entry.lock_count, .tier = *entry.next_tier};
  if (task.tier == Tier::counting || task.tier == Tier::profiling) {
    task.budget = allocate_counters(1);
    counter_at(task.budget) = budget_of(task.tier);
  }
  entry.profile_rounds += task.tier == Tier::profiling ? 1 : 0;
  task.may_ask_for_profile =
      task.tier == Tier::optimizing && entry.tier == Tier::profiling && entry.profile_rounds < max_deepening_rounds;
  if (flags.deoptimization_stress_interval > 0) task.stress_counter = stress_counter();
  return task;
}

bool promote(Entry& entry) {
  if (entry.tier == highest_tier()) return false;
  entry.next_tier = entry.tier == Tier::counting ? Tier::profiling : Tier::optimizing;
  return true;
}

void refill_budget(Entry& entry) {
  if (entry.budget != 0) counter_at(entry.budget) = budget_of(entry.tier);
  entry.code->set_budget(budget_of(entry.tier));
}

void profile_again(Entry& entry) {
  bool has_profiled = entry.profile_rounds > 0;
  if (entry.tier == Tier::optimizing && has_profiled && entry.profile_rounds < max_profile_rounds)
    entry.next_tier = Tier::profiling;
}

// The intervals vary, so that they do not keep step with a loop.
void restart_stress_counter() {
  static std::atomic<uint64_t> restarts = 0;
  uint64_t random = ++restarts * 0x9e3779b97f4a7c15ULL >> 33;
  counter_at(stress_counter()) =
      static_cast<int32_t>(random % (2 * static_cast<uint64_t>(flags.deoptimization_stress_interval)));
}

}  // namespace carafe::jit
