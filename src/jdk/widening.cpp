#include "jdk/widening.h"

#include "runtime/boxing.h"
#include "runtime/field_access.h"

namespace carafe {
namespace {

// A type widens to those on its right. A char widens as a short does, and nothing widens to it.
constexpr std::string_view widening_order = "BSIJFD";

bool can_widen(BasicType from, BasicType to) {
  size_t from_rank = widening_order.find(facts_of(from == BasicType::char_ ? BasicType::short_ : from).letter);
  size_t to_rank = widening_order.find(facts_of(to).letter);
  return from_rank < to_rank && to_rank != std::string_view::npos;
}

}  // namespace

Result<Value> widen(Thread& thread, Value value, BasicType from, BasicType to) {
  if (from == to) return value;
  if (!can_widen(from, to)) return raise_argument_mismatch(thread);
  return with_primitive_type(from, [&]<typename From>(From) {
    return with_primitive_type(to, [&]<typename To>(To) { return Value(static_cast<To>(value.as<From>())); });
  });
}

Result<Value> unbox_and_widen(Thread& thread, Ref<Object> wrapper, BasicType to) {
  if (!wrapper) return thread.raise<IllegalArgumentException>();
  BasicType from = boxed_type(wrapper->type());
  if (from == BasicType::reference) return raise_argument_mismatch(thread);
  return widen(thread, unbox(wrapper), from, to);
}

Thrown raise_argument_mismatch(Thread& thread) {
  return thread.raise<IllegalArgumentException>("argument type mismatch");
}

}  // namespace carafe
