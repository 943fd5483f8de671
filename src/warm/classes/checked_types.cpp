// The journal of the type-checking verifier: its questions to the hierarchy, and the answers.
#include <algorithm>
#include <array>

#include "warm/classes/journals.h"

namespace carafe {
namespace {

enum class Topic : uint8_t { is_interface, is_subclass, is_superclass_of_verified, is_protected_elsewhere };

struct Question {
  Topic topic;
  std::array<std::string_view, 3> texts;

  size_t text_count() const { return std::array{1, 2, 1, 3}[static_cast<size_t>(topic)]; }

  Result<bool> ask(ClassHierarchy& hierarchy) const {
    switch (topic) {
      case Topic::is_interface: return hierarchy.is_interface(texts[0]);
      case Topic::is_subclass: return hierarchy.is_subclass(texts[0], texts[1]);
      case Topic::is_superclass_of_verified: return hierarchy.is_superclass_of_verified(texts[0]);
      case Topic::is_protected_elsewhere:
        return hierarchy.is_protected_elsewhere(texts[0], {.name = texts[1], .descriptor = texts[2]});
    }
    UNREACHABLE();
  }
};

// A record has, for each question, its topic and answer in a byte, and then its texts. A text is a length and an offset
// in the class file, or else `spelled_out` and the characters.
constexpr uint32_t spelled_out = UINT32_MAX;

class Recorder final : public ClassHierarchy {
 public:
  Recorder(Bytes file, ClassHierarchy& hierarchy) : file_(file), hierarchy_(hierarchy) {}

  VerifierJournal take_record() { return std::move(record_); }

  Result<bool> is_interface(std::string_view name) override { return ask({Topic::is_interface, {name}}); }

  Result<bool> is_subclass(std::string_view name, std::string_view ancestor) override {
    return ask({Topic::is_subclass, {name, ancestor}});
  }

  // This is asked at every use of a member, and has no effect that could be missed.
  bool is_superclass_of_verified(std::string_view name) override {
    if (std::find(holders_.begin(), holders_.end(), name) != holders_.end()) {
      return hierarchy_.is_superclass_of_verified(name);
    }
    holders_.push_back(name);
    return ask({Topic::is_superclass_of_verified, {name}}).value();
  }

  Result<bool> is_protected_elsewhere(std::string_view holder, NameAndType member) override {
    return ask({Topic::is_protected_elsewhere, {holder, member.name, member.descriptor}});
  }

 private:
  Result<bool> ask(const Question& question) {
    bool answer = TRY(question.ask(hierarchy_));
    record_.push_back((static_cast<uint8_t>(question.topic) * 2) + (answer ? 1 : 0));
    for (size_t i = 0; i < question.text_count(); i++) write_text(question.texts[i]);
    return answer;
  }

  void write_text(std::string_view text) {
    size_t offset = reinterpret_cast<uintptr_t>(text.data()) - reinterpret_cast<uintptr_t>(file_.data());
    bool is_in_file = offset < file_.size();
    size_t at = record_.size();
    record_.resize(at + sizeof(uint16_t) + sizeof(uint32_t));
    store_unaligned<uint16_t>(&record_[at], text.size());
    store_unaligned<uint32_t>(&record_[at + sizeof(uint16_t)], is_in_file ? offset : spelled_out);
    if (!is_in_file) record_.insert(record_.end(), text.begin(), text.end());
  }

  Bytes file_;
  ClassHierarchy& hierarchy_;
  VerifierJournal record_;
  std::vector<std::string_view> holders_;
};

std::string_view read_text(const uint8_t*& next, Bytes file) {
  auto length = load_unaligned<uint16_t>(next);
  auto offset = load_unaligned<uint32_t>(next + sizeof length);
  next += sizeof length + sizeof offset;
  const uint8_t* start = offset == spelled_out ? std::exchange(next, next + length) : &file[offset];
  return {reinterpret_cast<const char*>(start), length};
}

}  // namespace

Result<bool> replay_type_checking(Bytes record, Bytes file, ClassHierarchy& hierarchy) {
  for (const uint8_t* next = record.data(); next != record.data() + record.size();) {
    bool answer = *next % 2 != 0;
    Question question{.topic = static_cast<Topic>(*next++ / 2)};
    for (size_t i = 0; i < question.text_count(); i++) question.texts[i] = read_text(next, file);
    if (TRY(question.ask(hierarchy)) != answer) return false;
  }
  return true;
}

Result<VerifierJournal> record_type_checking(const ClassFile& file, ClassHierarchy& hierarchy, ClassFileError& error) {
  Recorder recorder(file.bytes, hierarchy);
  TRY(verify_by_type_checking(file, recorder, error));
  return recorder.take_record();
}

}  // namespace carafe
