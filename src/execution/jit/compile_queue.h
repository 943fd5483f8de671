// Running compilations: at once, or on background threads that take the most urgent request first.
#pragma once

#include <memory>

#include "compiler/pipeline.h"
#include "execution/jit/records.h"

namespace carafe::jit {

class RuntimeQuery;

// The threads start at the first request. This may reach a safepoint.
void start_compiler_threads(Thread& thread);
bool have_compiler_threads_started();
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

// While this lives, no code is being made or installed. Its constructor and the next one wait in the safe state.
class CompilerPause {
 public:
  explicit CompilerPause(Thread& thread);
  CompilerPause(const CompilerPause&) = delete;
  ~CompilerPause();
};

// Whoever makes or installs code has one of these.
class CompilerAtWork {
 public:
  explicit CompilerAtWork(Thread& thread);
  CompilerAtWork(const CompilerAtWork&) = delete;
  ~CompilerAtWork();
};

int64_t compiler_thread_count();
int64_t total_compile_nanos();

// The rest needs records_mutex().

// Queues the entry if it is idle, and makes it that much more urgent.
void request_compilation(Entry& entry, uint32_t urgency);
// The entry's tier 4 code folds fewer constants than it could, so as to be stored. Once the compilers have been idle
// for a while, it is compiled again with `is_refining` set.
void refine_later(Entry& entry);
bool is_any_code_unrefined();
size_t queue_length();
std::span<Entry* const> queued_entries();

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

// Those of unloaded classes and abandoned records.
void drop_needless_requests();
// The id that the next compilation to begin will have.
uint32_t next_compile_id();
// Calls, or loops, no longer enter the entry's code.
void retire_code(Entry& entry, std::string_view why);

}  // namespace carafe::jit
