#include "tooling/recording/code_list.h"

namespace carafe::recording {

using compiler::Explanation;

CodeEntry& CodeList::add(const InstalledCode& code, int tier, bool is_stored, int32_t millis) {
  jit::Entry& owner = jit::entry_of(code);
  if (is_stored) {
    const auto [first, is_new] = stored_numbers_.try_emplace(&owner, entries_.size());
    if (!is_new && entries_[first->second].size == code.size) return entries_[numbers_[&code] = first->second];
  }
  numbers_[&code] = entries_.size();
  entries_.push_back({.owner = &owner,
                      .name = names_.number_of(code.method()),
                      .size = code.size,
                      .osr_bci = owner.osr_bci,
                      .millis = millis,
                      .tier = static_cast<uint8_t>(tier),
                      .is_stored = is_stored});
  return entries_.back();
}

void CodeList::add_existing() {
  for (const InstalledCode* code : InstalledCode::all()) {
    const jit::Entry& entry = jit::entry_of(*code);
    const bool is_current = entry.code == code;
    add(*code, is_current ? static_cast<int>(entry.tier) : 0, is_current && entry.stored.is_latest, -1);
  }
}

void CodeList::forget_condemned() {
  for (const InstalledCode* code : InstalledCode::all()) {
    const std::optional<uint32_t> number = code->is_condemned() ? find(*code) : std::nullopt;
    if (!number) continue;
    if (entries_[*number].weight == 0) entries_[*number].explanation = nullptr;
    numbers_.erase(code);
  }
  for (CodeEntry& entry : entries_) {
    if (entry.owner && (entry.owner->record.is_abandoned || entry.owner->record.method.holder->is_unloaded)) {
      stored_numbers_.erase(std::exchange(entry.owner, nullptr));
    }
  }
}

void CodeList::note_sample(uint32_t number, const InstalledCode& code, uint32_t weight) {
  CodeEntry& entry = entries_[number];
  if (entry.weight == 0 && !entry.explanation) entry.bytes.assign(code.start, code.start + code.size);
  entry.weight += weight;
}

std::optional<uint32_t> CodeList::find(const InstalledCode& code) const {
  const auto found = numbers_.find(&code);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<uint32_t> CodeList::hottest() const {
  constexpr size_t most = 60;
  std::vector<uint32_t> numbers;
  for (uint32_t number = 0; number < entries_.size(); number++) {
    if (entries_[number].weight > 0) numbers.push_back(number);
  }
  std::ranges::sort(numbers, std::greater(), [&](uint32_t number) { return entries_[number].weight; });
  numbers.resize(std::min(numbers.size(), most));
  return numbers;
}

std::string CodeList::hot_to_json(uint32_t number) {
  const CodeEntry& entry = entries_[number];
  const Explanation none;
  const Explanation& explanation = entry.explanation ? *entry.explanation : none;
  auto write_call = [&](const Explanation::Call& call) {
    return format("[{},{},{},{}]", call.caller, call.line, names_.number_of(call.method),
                  names_.number_of(call.verdict));
  };
  auto write_subject = [&](const Explanation::Subject& subject) {
    return format("[{},{},{},{},{}]", subject.call, subject.line, names_.number_of(subject.type),
                  static_cast<int>(subject.fate), names_.number_of(subject.why));
  };
  return format(R"({{"code":{},"source":{},"calls":{},"allocations":{},"locks":{}}})", number,
                static_cast<int>(entry.source), json_array(explanation.calls, write_call),
                json_array(explanation.allocations, write_subject), json_array(explanation.locks, write_subject));
}

std::string CodeList::to_json() {
  auto write = [](const CodeEntry& entry) {
    return format("[{},{},{},{:d},{},{},{}]", entry.millis, entry.name, entry.tier, entry.is_stored, entry.size,
                  entry.osr_bci, entry.compile_micros);
  };
  return format(R"("code":{},"hot":{})", json_array(entries_, write),
                json_array(hottest(), [&](uint32_t number) { return hot_to_json(number); }));
}

}  // namespace carafe::recording
