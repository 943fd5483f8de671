#include "warm/code/unfinished.h"

#include "runtime/class_loading.h"
#include "runtime/code_source.h"
#include "runtime/core_classes.h"
#include "runtime/safepoint.h"
#include "warm/classes/identity.h"
#include "warm/code/class_registry.h"
#include "warm/code/stored_code.h"
#include "warm/code/stored_profile.h"
#include "warm/store/store.h"

namespace carafe::warm {
namespace {

constinit store::Counter left{"Compiled methods", "still being profiled: the next run or `cache optimize` goes on"};

// Needs records_mutex().
std::vector<const jit::Entry*> entries_being_profiled(const Method& method) {
  std::vector<const jit::Entry*> entries;
  const jit::MethodRecord* record = jit::find_record(method);
  if (!record || record->is_abandoned || method.holder->is_unloaded) return entries;
  entries.push_back(&record->start);
  for (const jit::Entry& loop : record->loops) entries.push_back(&loop);
  std::erase_if(entries, [](const jit::Entry* entry) { return entry->tier != compiler::Tier::profiling; });
  return entries;
}

Unfinished::MethodName name_of(const Method& method) {
  return {content_key_of(*method.holder), static_cast<uint64_t>(&method - method.holder->methods.data())};
}

class Gatherer {
 public:
  void add(const jit::Entry& entry, std::span<const jit::CountedContext> contexts) {
    StoredProfile profile(key_of(entry));
    for (const jit::CountedContext& context : contexts) {
      if (context.root != &entry.record.method || !is_worth_storing(*context.method->holder)) continue;
      profile.name_context(context.id, context.caller, context.bci, *context.method);
      for (const compiler::ProfileSite& site : context.sites) profile.add_earlier_runs(site, jit::counts_at(site));
      add_traps(*context.method);
    }
    profile.keep_the_rest();
    profile.save();
    entries_.push_back({name_of(entry.record.method), entry.osr_bci, entry.lock_count, key_of(entry)});
    left.add();
  }

  std::vector<uint8_t> finish() {
    if (entries_.empty()) return {};
    for (Class* type : registered_classes()) {
      if (is_defined(type) && !type->is_hidden) add_class(*type);
    }
    return Unfinished{reference_size, entries_, traps_, classes_, sources_}.write();
  }

 private:
  void add_traps(const Method& method) {
    const jit::MethodRecord* record = jit::find_record(method);
    if (!record || !methods_with_traps_.insert(&method).second) return;
    for (const jit::TrapSite& trap : record->traps) {
      traps_.push_back({name_of(method), trap.bci, static_cast<uint32_t>(trap.reason)});
    }
  }

  void add_class(Class& type) {
    classes_.push_back({name_key_of(type), Unfinished::version_of(type), type.is_initialized()});
    if (type.origin == ClassOrigin::generated || type.name.find('\n') != std::string_view::npos) return;
    const std::string& number = type.origin == ClassOrigin::jdk ? jdk_number_ : number_of_source(type);
    if (!number.empty()) sources_.append(number).append(type.name).push_back('\n');
  }

  // Empty unless the source is a local file. Another URL could hold a password.
  const std::string& number_of_source(const Class& type) {
    auto [known, is_new] = source_numbers_.try_emplace(type.mirror->protection_domain().bits());
    if (!is_new) return known->second;
    const std::string url = code_source_of(type);
    auto starts = [&](std::string_view prefix) { return url.starts_with(prefix); };
    constexpr std::string_view local[] = {"file:///", "jar://file:", "jar://nested:"};
    if (std::ranges::any_of(local, starts) && url.find('\n') == std::string::npos) {
      sources_ += format("={}\n", url);
      known.value() = format("{} ", ++source_count_);
    }
    return known->second;
  }

  const std::string jdk_number_ = "0 ";
  std::vector<Unfinished::Entry> entries_;
  std::vector<Unfinished::Trap> traps_;
  std::vector<Unfinished::LoadedClass> classes_;
  std::string sources_;
  HashSet<const Method*> methods_with_traps_;
  HashMap<uintptr_t, std::string> source_numbers_;  // By protection domain.
  uint32_t source_count_ = 0;
};

}  // namespace

uint32_t Unfinished::version_of(Class& type) { return type.origin == ClassOrigin::jdk ? 0 : fingerprint(type).low; }

void store_unfinished(Thread& thread) {
  if (!store::is_saving()) return;
  // From here on there is no safepoint, so no class is unloaded and no object moves.
  std::unique_lock hierarchy_lock = lock_safely(thread, hierarchy_mutex());
  std::scoped_lock lock(jit::records_mutex());
  const std::vector<jit::CountedContext> contexts = jit::contexts_under(
      [](const Method& root) { return !entries_being_profiled(root).empty() && is_worth_storing(*root.holder); });
  Gatherer gatherer;
  for (const jit::CountedContext& context : contexts) {
    if (context.caller != compiler::ContextId::none) continue;
    for (const jit::Entry* entry : entries_being_profiled(*context.method)) gatherer.add(*entry, contexts);
  }
  const std::vector<uint8_t> record = gatherer.finish();
  const Digest key = Unfinished::key_for(store::program_id());
  if (!record.empty() || !store::find(store::Kind::program, key).value_or(Bytes()).empty()) {
    store::put(store::Kind::program, key, record);
  }
}

}  // namespace carafe::warm
