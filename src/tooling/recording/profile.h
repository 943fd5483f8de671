// The samples of a recording, as a tree of calls that no longer points into the VM.
//
// A return address names its inlined frames exactly, as it has a site. The instruction of the newest frame has none,
// so it is kept as an offset until the end, when its code may have been explained.
#pragma once

#include "execution/native_symbols.h"
#include "tooling/recording/code_list.h"
#include "tooling/recording/sampler.h"

namespace carafe::recording {

class Profile {
 public:
  Profile(Names& names, CodeList& code) : names_(names), code_(code) {}

  // The current thread is running, or has stopped the world. No code or class has been freed since the sample was
  // taken.
  void add(const RawSample& sample, int32_t millis, std::string_view thread_name);
  // Code and classes are about to be freed.
  void forget_addresses();

  // The members "nodes" and "samples".
  std::string to_json();

 private:
  // Compiled code has its tier, or zero if that is unknown. The page has the same list.
  enum class Kind : uint8_t { interpreted = 5, native_method, stub, vm, native, marker, address };

  struct Label {
    uint32_t name : 26;  // For an `address`, its number in `addresses_`.
    Kind kind : 4;
    bool is_inlined : 1;
    bool is_stored : 1;
  };
  struct Node {
    uint32_t parent;
    Label label;
  };
  struct Sample {
    int32_t millis;
    uint32_t thread;
    uint32_t node;
    uint32_t weight;
    Activity activity;
    // If it was taken in compiled code: which, where, and below which node.
    std::optional<uint32_t> code;
    uint32_t offset;
    uint32_t caller;
  };
  // The outermost first.
  using Labels = std::vector<Label>;

  uint32_t child_of(uint32_t parent, Label label);
  Label label(std::string_view name, Kind kind) { return {.name = names_.number_of(name), .kind = kind}; }
  static Label compiled_label(uint32_t name, const CodeEntry& entry, bool is_inlined);
  const Labels& labels_of(const CapturedFrame& frame);
  Labels find_labels(const CapturedFrame& frame);
  Labels labels_near(const InstalledCode& code, uint32_t offset);
  void note_instruction(const void* pc, Sample& sample);
  bool flip_coin();
  void thin_out();
  // Gives the number of the innermost call in the code's explanation, or -1.
  int64_t place_exactly(Sample& sample);
  Label name_address(const void* pc, FunctionNames& functions);

  Names& names_;
  CodeList& code_;
  std::vector<Node> nodes_ = {{}};
  HashMap<uint64_t, uint32_t> children_;
  HashMap<uint64_t, Labels> known_frames_;
  std::vector<const void*> addresses_;
  HashMap<const void*, uint32_t> address_numbers_;
  std::vector<Sample> samples_;
  int halvings_ = 0;
  uint64_t random_ = 1;
};

}  // namespace carafe::recording
