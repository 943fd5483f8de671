// What a compilation relied on: the questions that it put to the VM, with the answers that it got. Classes, methods,
// fields and objects have the compilation's own numbers, and tables say by what each can be recognised.
#pragma once

#include "base/digest.h"
#include "execution/jit/runtime_query.h"

namespace carafe::warm {

// What a part of a step holds.
enum class Sort : uint8_t { number, class_, method, field, object, call, constant };

enum class Need : uint8_t {
  gated,    // The answer may come true only later, so a gate keeps the code that relies on it from running.
  derived,  // The answer holds as soon as its operands are known, or else the code is stale.
  loose,    // The code is right for as long as the class that it names has not been defined.
};

// clang-format off
// name, need, the sorts of subject, argument and answer
#define CARAFE_QUESTIONS(X)                                         \
  X(resolve_class,         gated,   method, number, class_)         \
  X(resolve_field,         gated,   method, number, field)          \
  X(resolve_call,          gated,   method, number, call)           \
  X(resolve_constant,      gated,   method, number, constant)       \
  X(is_initialized,        gated,   class_, number, number)         \
  X(is_loaded,             gated,   class_, number, number)         \
  X(array_class_of,        gated,   class_, number, class_)         \
  X(assume_unique_target,  gated,   method, class_, method)         \
  X(constant_field,        gated,   object, field,  constant)       \
  X(constant_element,      gated,   object, number, constant)       \
  X(linker_target,         gated,   object, number, call)           \
  X(bind_native,           gated,   method, number, number)         \
  X(primitive_array_class, derived, number, number, class_)         \
  X(is_subtype,            derived, class_, class_, number)         \
  X(declared_field,        derived, class_, number, field)          \
  X(select_method,         derived, method, class_, method)         \
  X(mirror_of,             derived, class_, number, object)         \
  X(mirrored_class,        derived, object, number, class_)         \
  X(array_length,          derived, object, number, number)         \
  X(has_trapped,           derived, method, number, number)         \
  X(declared_bound,        loose,   class_, number, class_)         \
  X(seen_class,            loose,   number, number, class_)
// clang-format on

#define X(name, need, subject, argument, answer) name,
enum class Question : uint8_t { CARAFE_QUESTIONS(X) };
#undef X

struct Signature {
  Need need;
  Sort subject;
  Sort argument;
  Sort answer;
};

#define X(name, need, subject, argument, answer) {Need::need, Sort::subject, Sort::argument, Sort::answer},
inline constexpr Signature signatures[] = {CARAFE_QUESTIONS(X)};
#undef X

struct Step {
  Question question;
  uint8_t detail;  // A field's instruction, a constant's kind, a linker or a trap's reason.
  uint16_t subject;
  uint32_t argument;
  uint64_t answer;

  const Signature& signature() const { return signatures[static_cast<int>(question)]; }
  bool operator==(const Step&) const = default;
};

// CallFacts as an answer.
struct PackedCall {
  uint16_t method;
  uint16_t receiver_bound;
  uint16_t appendix;
  Dispatch dispatch;
  bool has_appendix;

  static uint64_t of(const compiler::CallFacts& call) {
    return std::bit_cast<uint64_t>(
        PackedCall{.method = static_cast<uint16_t>(call.method),
                   .receiver_bound = static_cast<uint16_t>(call.receiver_bound),
                   .appendix = static_cast<uint16_t>(call.appendix.value_or(compiler::ObjectId::null)),
                   .dispatch = call.dispatch,
                   .has_appendix = call.appendix.has_value()});
  }
};

// Each table's first row stands for none, or null.
struct ClassRow {
  Digest fingerprint;
  uint64_t name_key;
  uint16_t element;
  // Equal bytes mean something else in the JDK's own loaders, or in a hidden class.
  uint8_t is_bootstrap : 1;
  uint8_t is_hidden : 7;
  BasicType primitive;  // `reference` for any other class.
  uint32_t instance_size;
};

struct MethodRow {
  uint16_t holder;
  uint16_t name_index;
  uint16_t descriptor_index;
  uint16_t dispatch_index;

  static MethodRow of(const Method& method, uint16_t holder) {
    return {holder, method.info->name_index, method.info->descriptor_index,
            static_cast<uint16_t>(method.dispatch_index)};
  }
  bool operator==(const MethodRow&) const = default;
};

struct FieldRow {
  uint16_t holder;
  uint16_t position;
  uint32_t offset;

  static FieldRow of(const Field& field, uint16_t holder) {
    return {holder, static_cast<uint16_t>(&field - field.holder->fields.data()), field.offset};
  }
  bool operator==(const FieldRow&) const = default;
};

// An object is known only by its class, and by the steps that lead to it.
struct ObjectRow {
  uint16_t type;
};

// A gate needs a step to have been confirmed.
struct GateRow {
  uint16_t gate;
  uint16_t step;
};

inline constexpr size_t most_rows = UINT16_MAX;

}  // namespace carafe::warm
