// The C++ functions that compiled code calls by name. The execution layer supplies them.
#pragma once

#include <cstdint>
#include <string_view>

#include "machine/leaves.h"

namespace carafe::compiler {

// name, and whether a call changes anything that compiled code could notice
// clang-format off
#define CARAFE_VM_FUNCTIONS(X)                                                                                 \
  /* For call_runtime. */                                                                                      \
  X(throw_exception, true) X(register_finalizer, true) X(new_array, true) X(new_array_of, true)                \
  X(new_multi_array, true) X(clone, true)                                                                      \
  /* Runtime functions that make the exception of a failed check, and give it without throwing it. */          \
  X(null_pointer, false) X(index_out_of_bounds, false) X(class_cast, false) X(array_store, false)              \
  X(division_by_zero, false)                                                                                   \
  /* For call_leaf. */                                                                                         \
  X(float_remainder, false) X(double_remainder, false) X(identity_hash, false) X(count_class, false)           \
  X(nano_time, false) X(current_time_millis, false) X(copy_elements, true) X(copy_primitives, true)            \
  X(copy_primitives_plainly, true)                                                                             \
  /* A leaf that gives `declined` where the Java method would throw. */                                        \
  X(copy_array, true)

// Leaves that are the JDK's own natives, and ignore their first two arguments; see VmQuery::bind_native.
#define CARAFE_NATIVE_FUNCTIONS(X)                                                                             \
  X(sin, false) X(cos, false) X(tan, false) X(asin, false) X(acos, false) X(atan, false) X(atan2, false)       \
  X(log, false) X(log10, false) X(log1p, false) X(expm1, false) X(sinh, false) X(cosh, false) X(tanh, false)
// clang-format on

#define CARAFE_FUNCTIONS(X) CARAFE_VM_FUNCTIONS(X) CARAFE_NATIVE_FUNCTIONS(X)

// It starts as Leaf does.
enum class Function : uint8_t {
#define LEAF(function, ...) function,
#include "machine/leaves.def"
#undef LEAF
#define X(name, writes) name,
  CARAFE_FUNCTIONS(X)
#undef X
};

struct FunctionFacts {
  std::string_view name;
  bool writes;
};

inline constexpr FunctionFacts function_facts[] = {
#define LEAF(function, needs, effect, ...) {#function, std::string_view(#effect) == "writes"},
#include "machine/leaves.def"
#undef LEAF
#define X(name, writes) {#name, writes},
    CARAFE_FUNCTIONS(X)
#undef X
};

constexpr const FunctionFacts& facts_of(Function function) { return function_facts[static_cast<int>(function)]; }

}  // namespace carafe::compiler
