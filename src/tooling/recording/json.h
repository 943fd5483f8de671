// The little of JSON that a recording needs. No text in it has a '<', so it may stand in a page's script element.
#pragma once

#include <deque>

#include "base/format.h"
#include "base/hash_map.h"
#include "object/class.h"

namespace carafe::recording {

// Takes UTF-8, modified or not. Ill-formed bytes are passed on, and a browser replaces them.
std::string json_string(std::string_view text);

// An item for which `write` gives nothing is left out.
template <typename Items, typename Write>
std::string json_array(const Items& items, Write write) {
  std::string text = "[";
  for (const auto& item : items) {
    const std::string written = write(item);
    if (text.size() > 1 && !written.empty()) text += ',';
    text += written;
  }
  return text += ']';
}

// Texts that recur are written once, and named by their numbers.
class Names {
 public:
  uint32_t number_of(std::string_view text);
  // It is named as in an Explanation.
  uint32_t number_of(const Method& method);
  // Methods are about to be freed.
  void forget_methods() { method_numbers_.clear(); }
  std::string to_json() const { return json_array(texts_, json_string); }

 private:
  std::deque<std::string> texts_;
  HashMap<std::string_view, uint32_t> numbers_;
  HashMap<const Method*, uint32_t> method_numbers_;
};

}  // namespace carafe::recording
