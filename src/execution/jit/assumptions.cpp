#include "execution/jit/assumptions.h"

#include <functional>
#include <unordered_map>

#include "base/hash_map.h"
#include "execution/jit/code_memory.h"
#include "runtime/allocation.h"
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
  SiteDependent(Ref<CallSite> site, InstalledCode& code) : site(site), code(&code) {}
  SiteDependent(const SiteDependent&) = delete;

  Ref<Object> site;
  InstalledCode* code;
  Ref<Object>* const slot = &site;
  const JointRoots roots{.owners = code->lifetimes(), .slots = {&slot, 1}};
};

// Never destroyed, as other threads may outlive the one that exits.
auto& by_bound = *new HashMap<const Class*, std::vector<TargetDependents>>;
auto& by_absent_class = *new HashMap<uint64_t, std::vector<InstalledCode*>>;
// By the identity hash. A row must not move, as it holds a root.
auto& by_site = *new std::unordered_multimap<int32_t, SiteDependent>;
// It waits here for the pause in which it is invalidated, since another pause may come first and free it.
auto& broken = *new std::vector<InstalledCode*>;

void add_to_broken(std::span<InstalledCode* const> dependents) {
  std::ranges::copy_if(dependents, std::back_inserter(broken), &InstalledCode::is_valid);
}

// Drops each row for which `edit` gives true.
void edit_all_rows(FunctionRef<bool(const Class& bound, TargetDependents& row)> edit) {
  for (auto each = by_bound.begin(); each != by_bound.end();) {
    std::erase_if(each.value(), [&](TargetDependents& row) { return edit(*each->first, row); });
    each = each->second.empty() ? by_bound.erase(each) : std::next(each);
  }
}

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
  const auto row = by_site.emplace(std::piecewise_construct, std::tuple(identity_hash(site)), std::tie(site, code));
  Lifetimes::add_joint_roots(row->second.roots);
}

void depend_on_absence(uint64_t key, InstalledCode& code) { by_absent_class[key].push_back(&code); }

bool break_code_by(Class& added) {
  if (code_memory) {
    code_memory->class_added(added, [](uint64_t key) {
      auto found = by_absent_class.find(key);
      if (found == by_absent_class.end()) return;
      add_to_broken(found->second);
      by_absent_class.erase(found);
    });
  }
  for (const Class* bound = added.is_abstract() ? nullptr : added.super; bound; bound = bound->super) {
    auto found = by_bound.find(bound);
    if (found == by_bound.end()) continue;
    std::erase_if(found.value(), [&](const TargetDependents& row) {
      if (select_method_quietly(*row.method, added) == row.target) return false;
      add_to_broken(row.code);
      return true;
    });
  }
  return !broken.empty();
}

bool break_code_by(Ref<CallSite> changed) {
  if ((changed->header & header::hashed) == 0) return !broken.empty();
  for (auto [row, end] = by_site.equal_range(identity_hash(changed)); row != end; row++) {
    if (row->second.site == changed) add_to_broken({&row->second.code, 1});
  }
  return !broken.empty();
}

void break_code_by_unloading() {
  edit_all_rows([](const Class& bound, const TargetDependents& row) {
    if (!bound.is_unloaded && !row.target->holder->is_unloaded) return false;
    add_to_broken(row.code);
    return true;
  });
}

std::vector<InstalledCode*> take_broken_code() { return std::exchange(broken, {}); }

void forget_condemned_code() {
  std::erase_if(broken, std::mem_fn(&InstalledCode::is_condemned));
  edit_all_rows([](const Class&, TargetDependents& row) {
    std::erase_if(row.code, std::mem_fn(&InstalledCode::is_condemned));
    return row.code.empty();
  });
  for (auto each = by_absent_class.begin(); each != by_absent_class.end();) {
    std::erase_if(each.value(), std::mem_fn(&InstalledCode::is_condemned));
    each = each->second.empty() ? by_absent_class.erase(each) : std::next(each);
  }
  std::vector<const JointRoots*> roots;
  for (const auto& [hash, row] : by_site) {
    if (row.code->is_condemned()) roots.push_back(&row.roots);
  }
  Lifetimes::drop_joint_roots(roots);
  std::erase_if(by_site, [](const auto& row) { return row.second.code->is_condemned(); });
}

}  // namespace carafe::jit
