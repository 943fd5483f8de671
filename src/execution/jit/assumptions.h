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

// Each forgets the code that it gives.
std::vector<InstalledCode*> code_broken_by(Class& added);
std::vector<InstalledCode*> code_broken_by(Ref<CallSite> changed);

}  // namespace carafe::jit
