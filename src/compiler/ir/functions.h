// The C++ functions that compiled code calls by name. The execution layer supplies them.
#pragma once

#include <cstdint>
#include <string_view>

namespace carafe::compiler {

// name, and whether a call may change memory that compiled code reads
// clang-format off
#define CARAFE_FUNCTIONS(X)        \
  X(float_remainder,       false)  \
  X(double_remainder,      false)
// clang-format on

enum class Function : uint8_t {
#define X(name, writes) name,
  CARAFE_FUNCTIONS(X)
#undef X
};

struct FunctionFacts {
  std::string_view name;
  bool writes;
};

inline constexpr FunctionFacts function_facts[] = {
#define X(name, writes) {#name, writes},
    CARAFE_FUNCTIONS(X)
#undef X
};

constexpr const FunctionFacts& facts_of(Function function) { return function_facts[static_cast<int>(function)]; }

}  // namespace carafe::compiler
