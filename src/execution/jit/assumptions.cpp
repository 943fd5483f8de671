#include "execution/jit/assumptions.h"

#include "base/hash_map.h"
#include "runtime/lifetime.h"
#include "runtime/resolution.h"

namespace carafe::jit {
namespace {

// Beyond this, the search for a unique target is given up.
constexpr int max_searched_classes = 300;

struct TargetDependents {
  Method* method;
  Method* target;
  std::vector<InstalledCode*> code;
};

struct SiteDependent {
  const Ref<Object>* site;  // A root that lives as long as the code's class.
  InstalledCode* code;
};

// Never destroyed, as other threads may outlive the one that exits.
auto& by_bound = *new HashMap<const Class*, std::vector<TargetDependents>>;
auto& by_site = *new std::vector<SiteDependent>;

bool agrees(Method& method, Class& type, Method*& target, int& budget) {
  if (budget-- == 0) return false;
  if (!type.is_abstract()) {
    Method* selected = select_method_quietly(method, type);
    if (!selected || (target && selected != target)) return false;
    target = selected;
  }
  for (Class* subclass = type.first_subclass; subclass; subclass = subclass->next_sibling) {
    if (!agrees(method, *subclass, target, budget)) return false;
  }
  return true;
}

}  // namespace

Method* find_unique_target(Method& method, Class& bound) {
  if (!method.holder->is_interface() && !method.is_overridden) return method.is_abstract() ? nullptr : &method;
  Method* target = nullptr;
  int budget = max_searched_classes;
  return agrees(method, bound, target, budget) ? target : nullptr;
}

void depend_on(const UniqueTarget& assumption, InstalledCode& code) {
  std::vector<TargetDependents>& rows = by_bound[assumption.bound];
  auto row = std::ranges::find_if(rows, [&](const TargetDependents& known) {
    return known.method == assumption.method && known.target == assumption.target;
  });
  if (row == rows.end()) row = rows.insert(row, {.method = assumption.method, .target = assumption.target});
  row->code.push_back(&code);
}

void depend_on(Ref<CallSite> site, InstalledCode& code) {
  by_site.push_back({&code.method().holder->lifetime->add_root(site), &code});
}

std::vector<InstalledCode*> code_broken_by(Class& added) {
  std::vector<InstalledCode*> broken;
  for (const Class* bound = added.is_abstract() ? nullptr : added.super; bound; bound = bound->super) {
    auto found = by_bound.find(bound);
    if (found == by_bound.end()) continue;
    std::erase_if(found.value(), [&](const TargetDependents& row) {
      if (select_method_quietly(*row.method, added) == row.target) return false;
      broken.insert(broken.end(), row.code.begin(), row.code.end());
      return true;
    });
  }
  return broken;
}

std::vector<InstalledCode*> code_broken_by(Ref<CallSite> changed) {
  std::vector<InstalledCode*> broken;
  std::erase_if(by_site, [&](const SiteDependent& row) {
    if (!row.code->is_valid() || row.code->method().holder->is_unloaded) return true;
    if (*row.site == changed) broken.push_back(row.code);
    return *row.site == changed;
  });
  return broken;
}

}  // namespace carafe::jit
