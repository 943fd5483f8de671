#include "warm/code/stored_methods.h"

#include "base/flags.h"
#include "execution/jit/code_memory.h"
#include "execution/jit/compilation.h"
#include "execution/jit/compile_queue.h"
#include "machine/cpu_features.h"
#include "runtime/class_loading.h"
#include "runtime/safepoint.h"
#include "warm/classes/identity.h"
#include "warm/code/class_registry.h"
#include "warm/code/recording_query.h"
#include "warm/code/replay.h"
#include "warm/code/unfinished.h"
#include "warm/store/store.h"

namespace carafe::warm {
namespace {

using compiler::Tier;

// A method that recurs will repay its optimisation over many runs, so it needs only this share of the usual heat.
constexpr int64_t promotion_divisor = 2;
// One that was already being profiled must only show that it is in use, as tier 3 is slow.
constexpr int64_t resumption_divisor = 16;

constexpr const char* subject = "Compiled methods";
constinit store::Counter reused{subject, "reused"};
constinit store::Counter reused_optimized{subject, "reused, of which optimised"};
constinit store::Counter changed{subject, "not reused: a class that they rely on has changed"};
constinit store::Counter contradicted{subject, "not reused: a constant or a loader differs"};
constinit store::Counter foreign{subject, "not reused: compiled for another CPU"};

class StoredMethods final : public jit::CodeMemory {
 public:
  Bytes find(Method& method, int32_t osr_bci, uint32_t lock_count) override {
    const Bytes record = store::find(store::Kind::code, key_of(method, osr_bci, lock_count)).value_or(Bytes{});
    if (record.empty() || (StoredCode::read(record).head.cpu_features & ~present_cpu_features()) == 0) return record;
    foreign.add(method.name());
    return {};
  }

  Verdict recall(Thread& thread, jit::Entry& entry) override {
    const StoredCode stored = StoredCode::read(entry.stored.record);
    // A debugger has asked for more since the record was found.
    if (stored.head.debugging != debugging_settings(entry.osr_bci)) return Verdict::stale;
    Replay replay(thread, entry, stored);
    const Replay::Verdict verdict = replay.run();
    if (verdict == Replay::Verdict::stale) {
      const Class* culprit = replay.changed_class();
      culprit ? changed.add(culprit->name) : contradicted.add(entry.record.method.holder->name);
      return Verdict::stale;
    }
    const bool is_futile = entry.stored.has_stalled && entry.stored.progress == replay.progress();
    if (verdict == Replay::Verdict::waiting || is_futile) return Verdict::waiting;

    std::unique_lock lock = lock_safely(thread, hierarchy_mutex());
    InstalledCode* code = replay.are_assumptions_true() ? replay.install(stored.code) : nullptr;
    if (!code) return Verdict::waiting;
    if (entry.stored.copies == 0) count_reuse(stored);
    entry.stored.progress = replay.progress();
    entry.stored.has_stalled = false;
    jit::adopt_stored_code(entry, *code,
                           {.tier = stored.head.tier,
                            .budget = budget_of(entry, stored),
                            .expects_exceptions = stored.head.expects_exceptions});
    if (stored.head.tier == Tier::optimizing && stored.head.withholds_constants && !replay.has_closed_gates()) {
      std::scoped_lock records_lock(jit::records_mutex());
      jit::refine_later(entry);
    }
    return Verdict::installed;
  }

  std::unique_ptr<jit::RuntimeQuery> make_query(Thread& thread, jit::Entry& entry) override {
    // Even if nothing can be saved, the profiles of earlier runs are of use.
    const bool is_kept = store::is_saving() ? is_worth_storing(*entry.record.method.holder) : entry.stored.copies > 0;
    return is_kept ? std::make_unique<RecordingQuery>(thread, entry)
                   : std::make_unique<jit::RuntimeQuery>(thread, entry);
  }

  void class_added(Class& type, FunctionRef<void(uint64_t)> visit) override { add_to_registry(type, visit); }

  void vm_ends(Thread& thread) override { store_unfinished(thread); }

 private:
  static void count_reuse(const StoredCode& stored) {
    reused.add();
    if (stored.head.tier == Tier::optimizing) reused_optimized.add();
  }

  static int32_t budget_of(const jit::Entry& entry, const StoredCode& stored) {
    if (stored.head.tier != Tier::counting || flags.highest_tier <= static_cast<int>(Tier::counting)) return INT32_MAX;
    const int64_t divisor = store::find(store::Kind::profile, key_of(entry)) ? resumption_divisor : promotion_divisor;
    return static_cast<int32_t>(std::min<int64_t>(flags.profile_threshold / divisor, INT32_MAX));
  }
};

constinit StoredMethods stored_methods;

}  // namespace

void start_keeping_code() {
  const bool is_usual = flags.use_compiler && flags.use_interpreter && flags.tiered_compilation &&
                        flags.deoptimization_stress_interval == 0 && flags.compile_commands.empty() &&
                        flags.compile_only.empty();
  if (store::is_on() && is_usual) jit::code_memory = &stored_methods;
}

}  // namespace carafe::warm
