#include "execution/jit/explaining.h"

#include "execution/jit/compilation.h"
#include "execution/jit/compiler_pause.h"
#include "execution/jit/runtime_query.h"

namespace carafe::jit {
namespace {

// Installing adds to each relocated field, and closing a gate also writes the byte before it.
bool is_same_code(Bytes installed, CompiledCode& fresh) {
  if (installed.size() != fresh.bytes.size()) return false;
  for (const Relocation& relocation : fresh.relocations) {
    const uint32_t start = relocation.offset - (relocation.kind == Relocation::Kind::gate ? 1 : 0);
    std::copy(&installed[start], installed.data() + relocation.offset + sizeof(uint32_t), &fresh.bytes[start]);
  }
  return std::ranges::equal(installed, fresh.bytes);
}

}  // namespace

std::optional<LateExplanation> explain_again(Thread& thread, Entry& entry, compiler::Tier tier, Bytes installed) {
  if (tier == compiler::Tier::profiling) return std::nullopt;
  const std::unique_ptr<RuntimeQuery> query = make_query(thread, entry);
  CompilerAtWork at_work(thread);
  if (entry.record.is_abandoned) return std::nullopt;
  SafeRegion safe(thread);

  auto attempt = [&](bool may_have_gates) -> std::optional<LateExplanation> {
    LateExplanation result{};
    const compiler::CompileTask task{.method = query->id_of(&entry.record.method),
                                     .osr_bci = entry.osr_bci,
                                     .osr_lock_count = entry.lock_count,
                                     .tier = tier,
                                     .profiles = query.get(),
                                     .explanation = &result.explanation};
    query->begin(task);
    query->wants_gates &= may_have_gates;
    compiler::Compilation compilation = compile_timed(*query, task, entry.record.method);
    if (!compilation.refusal.empty()) return std::nullopt;
    result.is_exact = is_same_code(installed, compilation.code);
    return result;
  };
  // Code for this run alone has no gates, and folds the constants that stored code must not hold.
  std::optional<LateExplanation> storable = attempt(true);
  if (!storable || storable->is_exact || !query->wants_gates) return storable;
  std::optional<LateExplanation> refined = attempt(false);
  return refined && refined->is_exact ? refined : storable;
}

}  // namespace carafe::jit
