// One compilation of an entry, from the plan to installed code; and how an entry gains stored code or loses its code.
#pragma once

#include <memory>

#include "compiler/pipeline.h"
#include "execution/jit/records.h"

namespace carafe::jit {

class RuntimeQuery;

// Makes the entry's code, if it can be made, while the calling thread waits. The entry's status is `compiling`.
void compile_now(Thread& thread, Entry& entry);

// Two of its steps. For the second the thread is safe.
std::unique_ptr<RuntimeQuery> make_query(Thread& thread, Entry& entry);
compiler::Compilation compile_timed(RuntimeQuery& query, const compiler::CompileTask& task, const Method& method);

struct StoredTraits {
  compiler::Tier tier;
  int32_t budget;
  bool expects_exceptions;
};
// Makes a copy of stored code the entry's own. Its status is `compiling`.
void adopt_stored_code(Entry& entry, InstalledCode& code, StoredTraits traits);

int64_t total_compile_nanos();

// The rest needs records_mutex().

// What became of the compilations and the copies of stored code, for monitoring.
struct Outcomes {
  struct Kind {
    int64_t count = 0;
    // Of the last one. The name is "java/lang/String hashCode", and ends with a NUL.
    std::array<char, 160> method{};
    uint32_t bytecode_size = 0;
    bool is_loop = false;
  };
  Kind installed;
  Kind refused;
  Kind outdated;  // An assumption broke before the code was installed.
};
const Outcomes& outcomes();

// The id that the next compilation to begin will have.
uint32_t next_compile_id();
// Calls, or loops, no longer enter the entry's code.
void retire_code(Entry& entry, std::string_view why);

}  // namespace carafe::jit
