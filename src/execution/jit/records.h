// What the JIT remembers about a method. Everything here is guarded by records_mutex(), which is never held across a
// safepoint.
#pragma once

#include <forward_list>
#include <mutex>

#include "compiler/ir/operations.h"
#include "compiler/task.h"
#include "execution/compiled/code_cache.h"

namespace carafe::jit {

struct MethodRecord;

// A place at which a method may enter compiled code: its start, or a loop. It is the `owner` of that code.
struct Entry {
  enum class Status : uint8_t { idle, queued, compiling, refused };

  bool is_loop() const { return osr_bci != compiler::no_osr; }

  // What an earlier run has left for it.
  struct Stored {
    Bytes record;           // Empty if there is none, or it has been given up.
    uint32_t progress = 0;  // How far the last copy got.
    uint8_t copies = 0;
    uint8_t misses = 0;
    bool has_stalled = false;  // The last copy met a closed gate.
    bool is_latest = false;    // Nothing has been compiled since that copy.
  };

  MethodRecord& record;
  const int32_t osr_bci = compiler::no_osr;
  const uint32_t lock_count = 0;

  Status status = Status::idle;
  InstalledCode* code = nullptr;
  std::optional<compiler::Tier> next_tier;  // That of the next compilation, and so of the last unless one is wanted.
  uint32_t priority = 0;                    // While it is queued.
  uint32_t rounds = 0;                      // How often it has reached the threshold for its next code.
  uint32_t compilations = 0;
  uint32_t profile_rounds = 0;
  uint32_t invalidations = 0;
  Stored stored;
  bool is_refining = false;    // The next code is for this run alone.
  bool has_been_idle = false;  // Code was freed for lack of use in a short trial.

  // The way to tier 5; see llvm_tier.h.
  struct Heat {
    int64_t since = 0;
    int64_t nanos = 0;  // That samples have found in its loops since then.
    uint32_t attempts = 0;
    uint32_t declined_id = 0;   // The compile_id of code that tier 5 could not improve.
    bool is_unrefined = false;  // The present code is tier 5's, and folds fewer constants than it could.
    bool wants_llvm = false;    // For the next compilation.
  } heat;

  // Of the present code.
  uint32_t compile_id = 0;
  compiler::Tier tier = compiler::Tier::plain;
  uint32_t traps = 0;
  bool has_news = false;  // A trap has told the compiler something that it did not know.
  int64_t counting_since = 0;
  // How many times in a row the code was replaced for traps that told nothing new.
  uint32_t futile_rounds = 0;
};

inline Entry& entry_of(const InstalledCode& code) { return *static_cast<Entry*>(code.owner()); }

struct TrapSite {
  uint32_t bci;
  compiler::Reason reason;
  uint32_t first_known_to;  // The id of the first compilation that began after it trapped.
};

// See thresholds.h.
struct ClassicCounts {
  int64_t sum() const { return calls + loops; }

  int64_t calls = 0;
  int64_t loops = 0;
  // What the interpreter's counters were last set to, unless they still have their first values.
  std::optional<int32_t> calls_dealt;
  std::optional<int32_t> loops_dealt;
};

// Lives as long as the method.
struct MethodRecord {
  explicit MethodRecord(Method& method) : method(method) {}

  Entry* find_loop(uint32_t bci, uint32_t lock_count);
  Entry& add_loop(uint32_t bci, uint32_t lock_count);
  bool has_trapped(uint32_t bci, compiler::Reason reason) const;
  // Gives the site's `first_known_to`.
  uint32_t note_trap(uint32_t bci, compiler::Reason reason, uint32_t next_compile_id);

  Method& method;
  Entry start{.record = *this};
  std::forward_list<Entry> loops;
  std::vector<TrapSite> traps;  // In this method's bytecode, wherever it was inlined.
  uint32_t loop_misses = 0;
  uint32_t call_site_changes = 0;  // That invalidated its code.
  int32_t stress_counter = 0;      // As in CompileTask.
  uint32_t stress_traps = 0;       // Since its last compilation.
  int32_t stress_traps_left = 1000;
  bool is_abandoned = false;  // The method has other bytecode now.
  ClassicCounts classic_counts;
};

// Exceptions are expected by a compiled method as a whole, so they are noted on it, at this bci.
inline constexpr uint32_t whole_method = UINT32_MAX;

std::mutex& records_mutex();
MethodRecord& record_of(Method& method);
// Null if there is none. The pointer may be read without the mutex.
MethodRecord* find_record(const Method& method);

}  // namespace carafe::jit
