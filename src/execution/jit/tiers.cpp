#include "execution/jit/tiers.h"

#include "base/flags.h"
#include "classfile/instruction.h"
#include "execution/jit/directives.h"
#include "execution/jit/profile_store.h"

namespace carafe::jit {
namespace {

constexpr uint32_t max_deepening_rounds = 8;
constexpr uint32_t max_profile_rounds = 16;
constexpr double stress_traps_per_step = 64;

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
  if (highest_tier() == Tier::plain) return Tier::plain;
  if (!flags.tiered_compilation) return flags.use_interpreter ? Tier::profiling : Tier::optimizing;
  if (is_trivial(entry.record.method)) return Tier::plain;
  // A loop of a method that is known to be hot need not prove that again.
  return std::min(entry.record.start.next_tier.value_or(Tier::counting), Tier::profiling);
}

int32_t budget_of(Tier tier) {
  if (tier == highest_tier()) return INT32_MAX;
  return static_cast<int32_t>(
      std::clamp<int64_t>(tier == Tier::counting ? flags.profile_threshold : flags.optimize_threshold, 0, INT32_MAX));
}

int32_t start_stress(MethodRecord& record) {
  if (record.stress_counter == 0) {
    record.stress_counter = allocate_counters(1);
    record.method.holder->lifetime->when_unloaded([offset = record.stress_counter] { free_counters(offset, 1); });
  }
  record.stress_traps = 0;
  restart_stress_counter(record);
  return record.stress_counter;
}

}  // namespace

Tier highest_tier() {
  const auto allowed = static_cast<Tier>(std::clamp<int64_t>(flags.highest_tier, 1, 4));
  return flags.tiered_compilation || allowed == Tier::optimizing ? allowed : Tier::plain;
}

compiler::CompileTask plan_compilation(Entry& entry) {
  if (!entry.next_tier) entry.next_tier = first_tier(entry);
  compiler::CompileTask task{.osr_bci = entry.osr_bci, .osr_lock_count = entry.lock_count, .tier = *entry.next_tier};
  task.prints_ir = prints_ir(entry.record.method);
  task.prints_assembly = prints_assembly(entry.record.method);
  entry.profile_rounds += task.tier == Tier::profiling ? 1 : 0;
  task.may_ask_for_profile =
      task.tier == Tier::optimizing && entry.tier == Tier::profiling && entry.profile_rounds < max_deepening_rounds;
  task.needs_llvm = std::exchange(entry.heat.wants_llvm, false);
  const bool is_eager = flags.use_llvm && (flags.force_llvm || flags.llvm_threshold == 0);
  task.uses_llvm = task.tier == Tier::optimizing && (task.needs_llvm || is_eager);
  if (flags.deoptimization_stress_interval > 0 && entry.record.stress_traps_left > 0)
    task.stress_counter = start_stress(entry.record);
  return task;
}

bool promote(Entry& entry) {
  if (entry.tier == highest_tier()) return false;
  entry.next_tier = entry.tier == Tier::counting ? Tier::profiling : Tier::optimizing;
  return true;
}

void refill_budget(Entry& entry) { entry.code->set_budget(budget_of(entry.tier)); }

void profile_again(Entry& entry) {
  bool has_profiled = entry.profile_rounds > 0;
  if (entry.tier == Tier::optimizing && has_profiled && entry.profile_rounds < max_profile_rounds)
    entry.next_tier = Tier::profiling;
}

void start_afresh(MethodRecord& record) {
  auto reset = [](Entry& entry) {
    entry.next_tier.reset();
    entry.profile_rounds = 0;
  };
  reset(record.start);
  std::ranges::for_each(record.loops, reset);
}

// The intervals vary, so that they do not keep step with a loop. They grow with the square of the traps that the code
// has had: new code is stressed hard, and a billion iterations still take no more than some thousand traps.
void restart_stress_counter(MethodRecord& record) {
  static uint64_t restarts = 0;
  const double random = static_cast<double>(++restarts * 0x9e3779b97f4a7c15ULL >> 32) / UINT32_MAX;
  const double steps = 1 + (record.stress_traps++ / stress_traps_per_step);
  const double interval = 2 * random * static_cast<double>(flags.deoptimization_stress_interval) * steps * steps;
  counter_at(record.stress_counter) = static_cast<int32_t>(std::min<double>(interval, INT32_MAX));
}

}  // namespace carafe::jit
