#include "runtime/loader_constraints.h"

#include "base/hash_map.h"
#include "runtime/access.h"

namespace carafe {
namespace {

// Loaders that must agree on one name. `type` is null until one of them has a class for it.
struct Agreement {
  std::vector<Loader*> loaders;
  Class* type = nullptr;
};

std::mutex constraints_mutex;
HashMap<std::string, std::vector<Agreement>> agreements;

// Stops at the first name for which `fails` is true, and returns it.
template <typename Fails>
std::optional<std::string_view> find_constrained_name(std::string_view descriptor, Fails fails) {
  for (size_t start = descriptor.find('L'); start != std::string_view::npos; start = descriptor.find('L', start)) {
    size_t end = descriptor.find(';', start);
    std::string_view name = descriptor.substr(start + 1, end - start - 1);
    // Only the JDK can define these, so all loaders agree on them.
    if (!name.starts_with("java/") && fails(name)) return name;
    start = end;
  }
  return std::nullopt;
}

Agreement* find_agreement(std::vector<Agreement>& candidates, const Loader& loader) {
  for (Agreement& agreement : candidates) {
    if (std::find(agreement.loaders.begin(), agreement.loaders.end(), &loader) != agreement.loaders.end()) {
      return &agreement;
    }
  }
  return nullptr;
}

Agreement agreement_of(std::vector<Agreement>& candidates, Loader& loader, std::string_view name) {
  if (Agreement* found = find_agreement(candidates, loader)) return *found;
  return {.loaders = {&loader}, .type = loader.find_loaded(name)};
}

bool constrain(std::string_view name, Loader& first, Loader& second) {
  Class* first_type = first.find_loaded(name);
  if (first_type && first_type == second.find_loaded(name)) return true;

  std::scoped_lock lock(constraints_mutex);
  std::vector<Agreement>& candidates = agreements[std::string(name)];
  if (Agreement* found = find_agreement(candidates, first); found && found == find_agreement(candidates, second)) {
    return true;
  }
  Agreement merged = agreement_of(candidates, first, name);
  Agreement other = agreement_of(candidates, second, name);
  if (merged.type && other.type && merged.type != other.type) return false;
  std::erase_if(candidates, [&](const Agreement& agreement) {
    return agreement.loaders[0] == merged.loaders[0] || agreement.loaders[0] == other.loaders[0];
  });
  if (!merged.type) merged.type = other.type;
  merged.loaders.insert(merged.loaders.end(), other.loaders.begin(), other.loaders.end());
  candidates.push_back(std::move(merged));
  return true;
}

Agreement* agreement_on(std::string_view name, Loader& loader) {
  if (agreements.empty()) return nullptr;
  auto found = agreements.find(std::string(name));
  return found == agreements.end() ? nullptr : find_agreement(found.value(), loader);
}

}  // namespace

std::optional<std::string_view> constrain_loaders(std::string_view descriptor, Loader& first, Loader& second) {
  if (&first == &second) return std::nullopt;
  return find_constrained_name(descriptor, [&](std::string_view name) { return !constrain(name, first, second); });
}

bool may_need_constraints(std::string_view descriptor) {
  return find_constrained_name(descriptor, [](std::string_view) { return true; }).has_value();
}

Class* find_settled_class(Loader& loader, std::string_view name) {
  if (Class* loaded = loader.find_loaded(name)) return loaded;
  std::scoped_lock lock(constraints_mutex);
  const Agreement* agreement = agreement_on(name, loader);
  return agreement ? agreement->type : nullptr;
}

Class& record_if_allowed(Loader& loader, Class& type) {
  std::scoped_lock lock(constraints_mutex);
  if (Agreement* agreement = agreement_on(type.name, loader)) {
    if (agreement->type && agreement->type != &type) return *agreement->type;
    agreement->type = &type;
  }
  return loader.record(type);
}

void forget_constraints_of_unloaded_classes() {
  for (auto entry = agreements.begin(); entry != agreements.end();) {
    for (Agreement& agreement : entry.value()) {
      if (agreement.type && agreement.type->is_unloaded) agreement.type = nullptr;
      std::erase_if(agreement.loaders, [](const Loader* loader) { return loader->lifetime().is_unloaded(); });
    }
    std::erase_if(entry.value(), [](const Agreement& agreement) { return agreement.loaders.size() < 2; });
    entry = entry->second.empty() ? agreements.erase(entry) : std::next(entry);
  }
}

Thrown raise_constraint_violation(Thread& thread, Loader& loader, Class& type, Class& existing) {
  if (loader.find_loaded(type.name) == &existing) {
    return thread.raise<LinkageError>("loader {} attempted duplicate {} definition for {}. ({})", loader.name_and_id(),
                                      kind_name(type), type.external_name(), describe_origin(existing, true));
  }
  return thread.raise<LinkageError>(
      "loader constraint violation: loader {} wants to load {} {}. A different {} with the same name was previously "
      "loaded by {}. ({})",
      loader.name_and_id(), kind_name(type), type.external_name(), kind_name(existing), existing.loader->name_and_id(),
      describe_origin(existing, true));
}

}  // namespace carafe
