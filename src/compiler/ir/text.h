// The IR as text, which docs/compiler.md describes. What is printed parses back to the same graph.
#pragma once

#include <string>

#include "compiler/ir/graph.h"

namespace carafe::compiler {

// The structure leaves out what analyses find: types beyond their kind, loops and temperature.
enum class Detail : uint8_t { all, structure };

// Values and blocks are numbered in their order, so equal graphs have equal texts.
std::string to_text(const Graph& graph, Detail detail = Detail::all);

// "java/lang/String.length()I"
std::string method_text(const VmQuery& vm, MethodId method);

inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  bool is_there = text.starts_with(prefix);
  text.remove_prefix(is_there ? prefix.size() : 0);
  return is_there;
}

// What the names in a text mean.
class TextNames {
 public:
  virtual ClassId class_named(std::string_view name) = 0;
  virtual MethodId method_named(std::string_view text) = 0;

 protected:
  ~TextNames() = default;
};

// Fills an empty graph, whose blocks are then in the order of the text. Gives what is wrong with the text, or nothing.
std::string parse_text(std::string_view text, Graph& graph, TextNames& names);

inline constexpr std::string_view kind_names[] = {"none", "i32", "i64", "f32", "f64", "ref", "vector"};

// The members of Access that are words in the text.
#define CARAFE_ACCESS_FLAGS(X) \
  X(is_root) X(is_lock_entry) X(is_ordered) X(is_weak) X(is_unsafe) X(skips_before_store) X(skips_after_store)

}  // namespace carafe::compiler
