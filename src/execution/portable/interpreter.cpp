#include "execution/portable/interpreter.h"

#include <algorithm>

#include "execution/portable/arithmetic.h"
#include "runtime/bytecode_errors.h"

namespace carafe::portable {
namespace {

using enum Bytecode;

uint32_t switch_target(Instruction instruction, int32_t key) {
  uint32_t low = 0;
  for (uint32_t high = instruction.case_count(); low < high;) {
    uint32_t middle = (low + high) / 2;
    int32_t candidate = instruction.case_key(middle);
    if (candidate == key) return instruction.case_target(middle);
    if (candidate < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return instruction.default_target();
}

}  // namespace

Result<Value> Interpreter::run(Method& method, std::span<const Value> arguments) {
  for (Result<void> outcome = enter(method, arguments);; outcome = run_frames()) {
    if (!outcome.ok() && !unwind()) return Thrown{};
    if (frame_ == base_) return result_;
  }
}

Result<void> Interpreter::run_frames() {
  while (frame_ != base_) {
    Instruction instruction(code_, frame_->bci);
    switch (instruction.code()) {
#define X(name, ...) \
  case name: TRY(step<name>(instruction)); break;
      CARAFE_BYTECODES(X)
#undef X
    }
  }
  return {};
}

template <Bytecode code>
[[gnu::always_inline]] inline Result<void> Interpreter::step(Instruction instruction) {
  if constexpr (is_between(code, invokevirtual, invokedynamic)) {
    return invoke();
  } else if constexpr (facts_of(code).trait >= Trait::conditional) {
    return transfer_control<code>(instruction);
  } else {
    TRY(operate<code>(instruction));
    frame_->bci += instruction.is_wide() ? instruction.length() : fixed_length(code);
    return {};
  }
}

template <Bytecode code>
[[gnu::always_inline]] inline Result<void> Interpreter::transfer_control(Instruction instruction) {
  constexpr BytecodeFacts facts = facts_of(code);
  if constexpr (facts.trait == Trait::conditional) {
    using T = TypeOf<facts.pops[0]>;
    T second = facts.pops.size() == 2 ? frame_->pop<T>() : T{};
    bool is_taken = holds<code>(frame_->pop<T>(), second);
    return jump(is_taken ? instruction.branch_target() : instruction.bci() + fixed_length(code));
  } else if constexpr (code == athrow) {
    auto exception = frame_->pop<Ref<Object>>();
    return exception ? thread_.raise(exception) : thread_.raise<NullPointerException>();
  } else if constexpr (facts.trait == Trait::leaves) {
    return leave(frame_->pop(frame_->method->result_type));
  } else if constexpr (code == tableswitch || code == lookupswitch) {
    return jump(switch_target(instruction, frame_->pop<int32_t>()));
  } else if constexpr (code == ret) {
    return jump(frame_->locals()[instruction.local_index()].as<uint32_t>());
  } else {
    if constexpr (code == jsr || code == jsr_w) frame_->push(instruction.next_bci());
    return jump(instruction.branch_target());
  }
}

template <Bytecode code>
[[gnu::always_inline]] inline Result<void> Interpreter::operate(Instruction instruction) {
  constexpr BytecodeFacts facts = facts_of(code);
  Frame& frame = *frame_;
  if constexpr (code == aconst_null) {
    frame.push(Ref<Object>());
  } else if constexpr (is_between(code, iconst_m1, dconst_1)) {
    frame.push<TypeOf<facts.pushes[0]>>(code == iconst_m1 ? -1 : facts.name.back() - '0');
  } else if constexpr (code == bipush || code == sipush) {
    frame.push(instruction.immediate());
  } else if constexpr (is_between(code, ldc, ldc2_w)) {
    return load_constant(instruction.constant_index());
  } else if constexpr (is_between(code, iload, aload_3)) {
    constexpr int slots = Frame::slots_of<TypeOf<facts.pushes[0]>>;
    frame.top = std::copy_n(frame.locals() + instruction.local_index(), slots, frame.top);
  } else if constexpr (is_between(code, istore, astore_3)) {
    constexpr int slots = Frame::slots_of<TypeOf<facts.pops[0]>>;
    std::copy_n(frame.top -= slots, slots, frame.locals() + instruction.local_index());
  } else if constexpr (is_between(code, iaload, saload) || is_between(code, iastore, sastore)) {
    return access_element<code>();
  } else if constexpr (code == pop || code == pop2) {
    frame.top -= code == pop ? 1 : 2;
  } else if constexpr (is_between(code, dup, dup2_x2)) {
    constexpr int variant = static_cast<int>(code) - static_cast<int>(dup);
    duplicate(1 + (variant / 3), variant % 3);
  } else if constexpr (code == swap) {
    std::swap(frame.top[-1], frame.top[-2]);
  } else if constexpr (code == iinc) {
    Value& local = frame.locals()[instruction.local_index()];
    local = compute<iadd>(local.as<int32_t>(), instruction.increment());
  } else if constexpr (is_between(code, iadd, dcmpg)) {
    return calculate<code>();
  } else if constexpr (is_between(code, getstatic, putfield)) {
    return access_field(code, instruction.constant_index());
  } else if constexpr (is_between(code, new_, anewarray) || code == multianewarray) {
    return allocate(instruction);
  } else if constexpr (code == arraylength) {
    auto array = frame.pop<Ref<Array>>();
    if (!array) return thread_.raise<NullPointerException>();
    frame.push(array->length());
  } else if constexpr (code == checkcast || code == instanceof) {
    return test_type(code, instruction.constant_index());
  } else if constexpr (code == monitorenter || code == monitorexit) {
    return use_monitor(code);
  } else {
    static_assert(code == nop || code == wide);
  }
  return {};
}

template <Bytecode code>
[[gnu::always_inline]] inline Result<void> Interpreter::calculate() {
  constexpr BytecodeFacts facts = facts_of(code);
  using Pushed = TypeOf<facts.pushes[0]>;
  auto last = frame_->pop<TypeOf<facts.pops.back()>>();
  if constexpr (facts.pops.size() == 1) {
    frame_->push<Pushed>(compute<code>(last));
  } else {
    if (facts.trait == Trait::may_throw && last == 0) return raise_division_by_zero(thread_);
    frame_->push<Pushed>(compute<code>(frame_->pop<TypeOf<facts.pops[0]>>(), last));
  }
  return {};
}

template <Bytecode code>
[[gnu::always_inline]] inline Result<void> Interpreter::access_element() {
  constexpr BytecodeFacts facts = facts_of(code);
  constexpr bool is_store = facts.pushes.empty();
  using Operand = TypeOf<is_store ? facts.pops.back() : facts.pushes[0]>;
  using Element = TypeOf<facts.name[0]>;
  Operand value = is_store ? frame_->pop<Operand>() : Operand{};
  auto index = frame_->pop<int32_t>();
  auto array = frame_->pop<Ref<Array>>();
  if (!array) return thread_.raise<NullPointerException>();
  if (index < 0 || index >= array->length()) return raise_index_out_of_bounds(thread_, index, array->length());

  if constexpr (code == aaload) {
    frame_->push(array.as<ObjectArray>()->get(index));
  } else if constexpr (code == aastore) {
    if (value && !value->is_instance_of(*array->type().element)) return raise_array_store(thread_, value->type());
    heap::store_element(array.as<ObjectArray>(), index, value);
  } else {
    volatile Element& element = array.as<PrimitiveArray<Element>>()->elements()[index];
    if constexpr (code == bastore) value &= array->type().element_type == BasicType::boolean ? 1 : -1;
    if constexpr (is_store) {
      element = static_cast<Element>(value);
    } else {
      frame_->push<Operand>(element);
    }
  }
  return {};
}

inline Result<void> Interpreter::jump(uint32_t target) {
  bool is_backward = target <= frame_->bci;
  frame_->bci = target;
  return is_backward && thread_.is_poll_requested() ? thread_.poll_in_java() : Result<void>{};
}

// Copies the top `count` slots to below the `skipped` ones under them.
inline void Interpreter::duplicate(int count, int skipped) {
  Value* top = frame_->top;
  for (int i = 1; i <= count + skipped; i++) top[count - i] = top[-i];
  for (int i = 0; i < count && skipped > 0; i++) top[i - count - skipped] = top[i];
  frame_->top += count;
}

}  // namespace carafe::portable
