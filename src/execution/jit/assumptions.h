// What installed code takes for granted, and which code must go when the program makes that false. All of it is
// guarded by hierarchy_mutex().
#pragma once

#include "execution/compiled/code_cache.h"

namespace carafe::jit {

// A call of `method` on any instance of `bound` runs `target`.
struct UniqueTarget {
  Class* bound;
  Method* method;
  Method* target;
};

// Null unless all the loaded classes that can have such instances agree.
Method* find_unique_target(Method& method, Class& bound);

void depend_on(const UniqueTarget& assumption, InstalledCode& code);
// On the call site's present target.
void depend_on(Ref<CallSite> site, InstalledCode& code);

// On no class being added that has this among the keys that the CodeMemory gives.
void depend_on_absence(uint64_t key, InstalledCode& code);

// Each notes the valid code that the change proves wrong, and says whether there is any.
bool break_code_by(Class& added);
bool break_code_by(Ref<CallSite> changed);

// The rest is for a pause, and needs no mutex.
std::vector<InstalledCode*> take_broken_code();
void forget_condemned_code();
// Code that assumed something of an unloaded class is broken.
void break_code_by_unloading();

}  // namespace carafe::jit
