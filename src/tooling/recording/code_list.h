// Each piece of compiled code that there was during a recording, with what is known of how it was made.
#pragma once

#include <memory>

#include "compiler/explanation.h"
#include "execution/jit/records.h"
#include "tooling/recording/json.h"

namespace carafe::recording {

struct CodeEntry {
  enum class Source : uint8_t {
    none,
    compilation,  // The explanation is that of this very code.
    same_code,    // It is of a later compilation, which gave the same bytes.
    other_code,   // It is of one that did not, so its stretches do not fit.
  };

  bool has_stretches() const { return source == Source::compilation || source == Source::same_code; }

  jit::Entry* owner;  // Null once its method is unloaded or redefined.
  uint32_t name;
  uint32_t size;
  int32_t osr_bci;
  int32_t millis;           // When it was installed; negative if that was before the recording.
  uint32_t compile_micros;  // Zero if unknown.
  uint8_t tier;             // Zero for code that had been replaced before the recording.
  bool is_stored;
  Source source = Source::none;
  uint64_t weight = 0;  // Of the samples that were taken in it.
  std::unique_ptr<compiler::Explanation> explanation;
  std::vector<uint8_t> bytes;  // Of code that has samples and no explanation.
};

class CodeList {
 public:
  explicit CodeList(Names& names) : names_(names) {}

  // All copies of one piece of stored code have one entry.
  CodeEntry& add(const InstalledCode& code, int tier, bool is_stored, int32_t millis);
  // The world is stopped for both.
  void add_existing();
  void forget_condemned();

  std::optional<uint32_t> find(const InstalledCode& code) const;
  CodeEntry& operator[](uint32_t number) { return entries_[number]; }
  void note_sample(uint32_t number, const InstalledCode& code, uint32_t weight);
  // The most sampled first.
  std::vector<uint32_t> hottest() const;

  // The members "code" and "hot".
  std::string to_json();

 private:
  std::string hot_to_json(uint32_t number);

  Names& names_;
  std::deque<CodeEntry> entries_;
  HashMap<const InstalledCode*, uint32_t> numbers_;
  HashMap<const jit::Entry*, uint32_t> stored_numbers_;
};

}  // namespace carafe::recording
