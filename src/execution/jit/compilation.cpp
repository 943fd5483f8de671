#include "execution/jit/compilation.h"

#include "base/flags.h"
#include "execution/compiled/code_witness.h"
#include "execution/faults.h"
#include "execution/jit/code_memory.h"
#include "execution/jit/compiler_pause.h"
#include "execution/jit/directives.h"
#include "execution/jit/recall.h"
#include "execution/jit/runtime_query.h"
#include "execution/jit/sweeper.h"
#include "execution/jit/tiers.h"
#include "execution/method_state.h"
#include "machine/cpu_features.h"
#include "runtime/class_loading.h"
#include "runtime/safepoint.h"
#include "runtime/statistics.h"
#include "runtime/vm.h"

namespace carafe::jit {
namespace {

uint32_t compilations_begun = 0;
std::atomic<int64_t> compile_nanos = 0;
Outcomes outcomes_so_far;
const int64_t start_nanos = os::monotonic_nanos();

// The compiler takes tier 5 for a kind of tier 4.
constexpr auto llvm_tier = static_cast<Tier>(5);

Tier tier_of(const InstalledCode& code, Tier tier) { return code.has_llvm_code() ? llvm_tier : tier; }

void log(const Entry& entry, uint32_t id, Tier tier, std::string_view remark) {
  if (!flags.print_compilation) return;
  const Method& method = entry.record.method;
  print("{:7} {:4} {}{} {}  {}::{}{} ({} bytes){}{}\n", (os::monotonic_nanos() - start_nanos) / nanos_per_milli, id,
        entry.is_loop() ? '%' : ' ', method.is_synchronized() ? 's' : ' ', static_cast<int>(tier),
        method.holder->external_name(), method.name(), entry.is_loop() ? format(" @ {}", entry.osr_bci) : "",
        method.code().length(), remark.empty() ? "" : "   ", remark);
}

// Needs records_mutex().
void count(Outcomes::Kind& kind, const Entry& entry) {
  const Method& method = entry.record.method;
  kind.count++;
  kind.bytecode_size = method.code().length();
  kind.is_loop = entry.is_loop();
  size_t length = 0;
  for (std::string_view part : {method.holder->name, std::string_view(" "), method.name()}) {
    length += part.copy(kind.method.data() + length, kind.method.size() - 1 - length);
  }
  kind.method[length] = '\0';
  note_new_statistics();
}

// Needs records_mutex().
void publish(Entry& entry, uint32_t id, Tier tier, InstalledCode& code) {
  count(outcomes_so_far.installed, entry);
  entry.status = Entry::Status::idle;
  entry.code = &code;
  entry.compile_id = id;
  entry.tier = tier;
  refill_budget(entry);
  entry.rounds = 0;
  entry.is_refining = false;
  entry.heat.is_unrefined = false;
  entry.traps = 0;
  entry.has_news = false;
  if (entry.is_loop()) {
    state_of(entry.record.method).loops_left = 0;
  } else {
    set_compiled_code(entry.record.method, &code);
  }
}

void give_up(Entry& entry, uint32_t id, Entry::Status status, std::string_view why,
             Outcomes::Kind& outcome = outcomes_so_far.refused) {
  std::scoped_lock lock(records_mutex());
  count(outcome, entry);
  log(entry, id, *entry.next_tier, format("not compiled: {}", why));
  entry.status = status;
  retire_code(entry, why);
}

// What is too much for a tier that inlines by profile may still suit C1.
void refuse(Entry& entry, uint32_t id, std::string_view why) {
  if (entry.next_tier < Tier::profiling) return give_up(entry, id, Entry::Status::refused, why);
  give_up(entry, id, Entry::Status::idle, why);
  std::scoped_lock lock(records_mutex());
  entry.next_tier = Tier::plain;
}

// The entry keeps the code that it has, and asks again when it has earned that.
void put_off(Entry& entry) {
  std::scoped_lock lock(records_mutex());
  entry.status = Entry::Status::idle;
  entry.heat.wants_llvm = false;
}

// The entry keeps the code of tier 4 that it has.
void decline_llvm(Entry& entry) {
  std::scoped_lock lock(records_mutex());
  entry.status = Entry::Status::idle;
  entry.is_refining = false;
}

// Gives false if there is no room.
bool try_to_install(Thread& thread, RuntimeQuery& query, Entry& entry, uint32_t id, const compiler::CompileTask& task,
                    const CompiledCode& compiled) {
  std::unique_lock lock = lock_safely(thread, hierarchy_mutex());
  if (!query.are_assumptions_true()) {
    give_up(entry, id, Entry::Status::idle, "an assumption broke meanwhile", outcomes_so_far.outdated);
    return true;
  }
  InstalledCode* code = query.install(compiled.view());
  if (!code) return false;
  if (code_witness) code_witness->code_installed(*code, static_cast<int>(task.tier), false, task.explanation);
  std::scoped_lock records_lock(records_mutex());
  entry.stored.is_latest = false;
  publish(entry, id, task.tier, *code);
  return true;
}

// Where LLVM fails, a task that can do without it does so.
compiler::Compilation compile_task(RuntimeQuery& query, compiler::CompileTask& task, const Entry& entry, uint32_t id) {
  query.begin(task);
  compiler::Compilation result = compile_timed(query, task, entry.record.method);
  const bool has_failed = !result.llvm_failure.empty();
  if (has_failed || (task.needs_llvm && !result.has_llvm_code)) {
    log(entry, id, llvm_tier, format("not compiled: {}", has_failed ? result.llvm_failure : result.refusal));
  }
  if (result.has_llvm_code && !task.needs_llvm) log(entry, id, llvm_tier, "");
  if (!has_failed || task.needs_llvm) return result;
  if (flags.force_llvm) {
    warn(format("-XX:+ForceLLVM leaves {} to tier 4: {}", entry.record.method.external_name(), result.llvm_failure));
  }
  task.uses_llvm = false;
  return compile_task(query, task, entry, id);
}

}  // namespace

std::unique_ptr<RuntimeQuery> make_query(Thread& thread, Entry& entry) {
  return code_memory ? code_memory->make_query(thread, entry) : std::make_unique<RuntimeQuery>(thread, entry);
}

compiler::Compilation compile_timed(RuntimeQuery& query, const compiler::CompileTask& task, const Method& method) {
  CodeWitness* const watching = load_acquire(code_witness);
  int64_t begun = os::monotonic_nanos();
  method_being_compiled = &method;
  if (watching) watching->compilation_starting();
  take_granted_cpu_features();
  compiler::Compilation result = compiler::compile(query, task);
  if (watching) watching->compilation_ended();
  method_being_compiled = nullptr;
  compile_nanos += os::monotonic_nanos() - begun;
  return result;
}

void adopt_stored_code(Entry& entry, InstalledCode& code, StoredTraits traits) {
  if (code_witness) code_witness->code_installed(code, static_cast<int>(traits.tier), true, nullptr);
  std::scoped_lock lock(records_mutex());
  const uint32_t id = ++compilations_begun;
  log(entry, id, tier_of(code, traits.tier), "stored");
  if (traits.expects_exceptions) entry.record.note_trap(whole_method, compiler::Reason::exception, id);
  entry.next_tier = traits.tier;
  if (traits.tier == Tier::optimizing) entry.profile_rounds = std::max(entry.profile_rounds, 1U);
  entry.stored.is_latest = true;
  publish(entry, id, traits.tier, code);
  code.set_budget(traits.budget);
}

void compile_now(Thread& thread, Entry& entry) {
  if (are_compilers_resting()) return put_off(entry);
  const std::unique_ptr<RuntimeQuery> made = make_query(thread, entry);
  RuntimeQuery& query = *made;
  CompilerAtWork at_work(thread);
  if (entry.record.is_abandoned) return;
  if (!may_compile(entry.record.method)) return put_off(entry);
  sweep_if_due(thread);
  if (recall_instead_of_compiling(thread, entry)) return;
  compiler::CompileTask task;
  compiler::Compilation result;
  compiler::Explanation explanation;
  const bool is_watched = code_witness != nullptr;
  uint32_t id = 0;
  do {
    SafeRegion safe(thread);
    {
      std::scoped_lock lock(records_mutex());
      if (result.wants_profile) {
        log(entry, id, task.tier, "not compiled: it needs a deeper profile");
        entry.next_tier = Tier::profiling;
      }
      id = ++compilations_begun;
      entry.compilations++;
      task = plan_compilation(entry);
      log(entry, id, task.needs_llvm ? llvm_tier : task.tier, "");
    }
    task.method = query.id_of(&entry.record.method);
    task.profiles = &query;
    task.explanation = is_watched ? &explanation : nullptr;
    result = compile_task(query, task, entry, id);
  } while (result.wants_profile);
  if (!result.refusal.empty()) return task.needs_llvm ? decline_llvm(entry) : refuse(entry, id, result.refusal);
  if (try_to_install(thread, query, entry, id, task, result.code)) return query.remember(task, result);
  if (result.code.bytes.size() + result.code.sites.records().size() > code_space::capacity() / 2) {
    return refuse(entry, id, "it is too large for the code cache");
  }
  sweep_for_room(thread);
  if (try_to_install(thread, query, entry, id, task, result.code)) return;
  log(entry, id, task.tier, "not compiled: the code cache is full");
  rest_compilers();
  put_off(entry);
}

int64_t total_compile_nanos() { return compile_nanos; }

const Outcomes& outcomes() { return outcomes_so_far; }

uint32_t next_compile_id() { return compilations_begun + 1; }

void retire_code(Entry& entry, std::string_view why) {
  const InstalledCode* code = std::exchange(entry.code, nullptr);
  if (!code) return;
  log(entry, entry.compile_id, tier_of(*code, entry.tier), format("made not entrant: {}", why));
  if (!entry.is_loop()) set_compiled_code(entry.record.method, nullptr);
}

}  // namespace carafe::jit
