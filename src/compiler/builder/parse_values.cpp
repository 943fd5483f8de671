// The parser's dispatch on instructions, and those that concern only locals, the stack and numbers.

#include "classfile/stack_effect.h"
#include "compiler/builder/parser.h"

namespace carafe::compiler {
namespace {

using enum Bytecode;

int operator-(Bytecode code, Bytecode first) { return static_cast<int>(code) - static_cast<int>(first); }

Kind kind_of_letter(char letter) { return kind_of(basic_type_of(letter)); }

// In the order of the bytecodes.
constexpr Condition branch_conditions[] = {Condition::equal,         Condition::not_equal, Condition::less,
                                           Condition::greater_equal, Condition::greater,   Condition::less_equal};
constexpr BasicType element_types[] = {BasicType::int_,      BasicType::long_, BasicType::float_, BasicType::double_,
                                       BasicType::reference, BasicType::byte,  BasicType::char_,  BasicType::short_};
constexpr Op operations_on_four_types[] = {Op::add, Op::subtract, Op::multiply, Op::divide, Op::remainder, Op::negate};
constexpr Op operations_on_two_types[] = {Op::shift_left, Op::shift_right, Op::shift_right_unsigned,
                                          Op::bit_and,    Op::bit_or,      Op::bit_xor};

// The test that `compare` followed by a branch on `condition` makes: fcmpl takes NaN for less, and fcmpg for greater.
Condition fused(Bytecode compare, Condition condition) {
  if (compare == lcmp || !tests_order(condition)) return condition;
  bool holds_if_less = condition == Condition::less || condition == Condition::less_equal;
  bool holds_for_nan = holds_if_less == (compare == fcmpl || compare == dcmpl);
  return holds_for_nan ? negated(negated(condition, Kind::i32), Kind::f64) : condition;
}

}  // namespace

void Parser::push(Node* value) {
  if (!value || !emit.is_reachable()) return;
  if (takes_two_slots(value->kind())) frame_.slots[frame_.top++] = nullptr;
  frame_.slots[frame_.top++] = value;
}

Node* Parser::pop(Kind kind) {
  Node* value = frame_.slots[frame_.top - 1];
  frame_.top -= takes_two_slots(kind) ? 2 : 1;
  if (value && value->kind() == kind) return value;
  refuse("its types disagree");
  return kind == Kind::ref ? graph.null() : graph.number(kind, 0);
}

Node* Parser::constant(Constant constant) {
  if (constant.kind == Kind::ref) return graph.object(static_cast<ObjectId>(constant.bits));
  return graph.number(constant.kind, constant.bits);
}

void Parser::access_local(const Instruction& instruction) {
  Kind kind = kind_of(local_type(instruction));
  uint32_t first = instruction.local_index();
  Node*& local = frame_.slots[first + (takes_two_slots(kind) ? 1 : 0)];
  if (instruction.stores_local()) {
    frame_.slots[first] = nullptr;
    local = pop(kind);
  } else if (!local || local->kind() != kind) {
    refuse("its types disagree");
  } else if (instruction.loads_local()) {
    push(local);
  } else {
    local = emit(Op::add, local, graph.i32(instruction.increment()));
  }
  if (analysis_.ends_life(bci_)) local = nullptr;
}

// Copies the top `count` slots to below the `under` slots that follow them.
void Parser::duplicate(uint32_t count, uint32_t under) {
  Node** top = frame_.slots.data() + frame_.top;
  std::copy_backward(top - count - under, top, top + count);
  std::copy_n(top, count, top - count - under);
  frame_.top += count;
}

void Parser::parse_arithmetic(const Instruction& instruction) {
  Bytecode code = instruction.code();
  std::string_view pops = instruction.facts().pops;
  Node* b = pop(kind_of_letter(pops.back()));
  if (code >= i2b) return push(emit.narrow(element_types[(baload - iaload) + (code - i2b)], b));
  if (code >= i2l) return push(emit.convert(kind_of_letter(instruction.facts().pushes[0]), b));

  Op op = code < ishl ? operations_on_four_types[(code - iadd) / 4] : operations_on_two_types[(code - ishl) / 2];
  if (op == Op::negate) return push(emit(op, b));
  Node* a = pop(kind_of_letter(pops.front()));
  if (code == frem || code == drem) {
    return push(
        emit.call_leaf(code == frem ? Function::float_remainder : Function::double_remainder, a->kind(), {a, b}));
  }
  if (instruction.facts().trait == Trait::may_throw) {
    check({Condition::not_equal, b, graph.number(b->kind(), 0)}, Reason::zero_divisor);
  }
  push(emit(op, a, b));
}

void Parser::parse_three_way_compare(const Instruction& instruction) {
  Kind kind = kind_of_letter(instruction.facts().pops[0]);
  Node* b = pop(kind);
  Node* a = pop(kind);
  auto test = [&](Condition condition) { return Test{fused(instruction.code(), condition), a, b}; };
  if (next_bci_ < block_->end) {
    Bytecode next = Instruction(facts_.code().instructions(), next_bci_).code();
    if (is_between(next, ifeq, ifle)) return branch(test(branch_conditions[next - ifeq]));
  }
  Node* is_greater = emit.compare(test(Condition::greater));
  push(emit(Op::subtract, is_greater, emit.compare(test(Condition::less))));
}

void Parser::parse_conditional(const Instruction& instruction) {
  Bytecode code = instruction.code();
  std::string_view pops = instruction.facts().pops;
  Kind kind = kind_of_letter(pops[0]);
  Node* b = pops.size() == 2 ? pop(kind) : kind == Kind::ref ? graph.null() : graph.i32(0);
  Node* a = pop(kind);
  if (graph.has_vectors && kind == Kind::ref && !may_compare_identities(a, b)) return;
  branch({branch_conditions[code >= ifnull ? code - ifnull : (code - ifeq) % 6], a, b});
}

void Parser::parse_instruction(const Instruction& instruction) {
  Bytecode code = instruction.code();
  if (instruction.loads_local() || instruction.stores_local() || code == iinc) return access_local(instruction);
  if (instruction.is_invoke()) return parse_invoke();
  if (is_between(code, getstatic, putfield)) return access_field(instruction);
  if (instruction.facts().trait == Trait::conditional) return parse_conditional(instruction);
  if (is_between(code, iconst_m1, iconst_5)) return push(graph.i32(code - iconst_0));
  if (is_between(code, iadd, i2s)) return parse_arithmetic(instruction);
  if (is_between(code, iaload, saload)) return load_element(element_types[code - iaload]);
  if (is_between(code, iastore, sastore)) return store_element(element_types[code - iastore]);
  if (is_between(code, lcmp, dcmpg)) return parse_three_way_compare(instruction);
  if (is_between(code, ireturn, areturn)) return parse_return(pop(kind_of_letter(instruction.facts().pops[0])));
  if (is_between(code, dup, dup2_x2)) return duplicate(1 + ((code - dup) / 3), (code - dup) % 3);
  switch (code) {
    case nop: return;
    case aconst_null: return push(graph.null());
    case lconst_0:
    case lconst_1: return push(graph.i64(code - lconst_0));
    case fconst_0:
    case fconst_1:
    case fconst_2: return push(emit.convert(Kind::f32, graph.i32(code - fconst_0)));
    case dconst_0:
    case dconst_1: return push(emit.convert(Kind::f64, graph.i32(code - dconst_0)));
    case bipush:
    case sipush: return push(graph.i32(instruction.immediate()));
    case ldc:
    case ldc_w:
    case ldc2_w: {
      std::optional<Constant> value = vm.resolve_constant(method_, instruction.constant_index());
      return value ? push(constant(*value)) : trap(Reason::unresolved);
    }
    case Bytecode::pop:
    case pop2: frame_.top -= code == pop2 ? 2 : 1; return;
    case swap: return std::swap(frame_.slots[frame_.top - 1], frame_.slots[frame_.top - 2]);
    case goto_:
    case goto_w: return flow_to(*block_->successors[0]);
    case tableswitch:
    case lookupswitch: return parse_switch(instruction);
    case return_: return parse_return(nullptr);
    case new_: return new_instance(instruction);
    case newarray: return new_array(vm.primitive_array_class(instruction.array_type()));
    case anewarray: {
      ClassId element = vm.resolve_class(method_, instruction.constant_index());
      return new_array(element == ClassId::none ? element : vm.array_class_of(element));
    }
    case multianewarray: return new_multi_array(instruction);
    case arraylength: return push(emit.array_length(null_checked(pop(Kind::ref))));
    case athrow: return parse_throw(null_checked(pop(Kind::ref)));
    case checkcast:
    case instanceof: return test_type(instruction);
    case monitorenter: return enter_monitor(null_checked(pop(Kind::ref)), next_bci_);
    case monitorexit: return exit_monitor(pop(Kind::ref));
    default: UNREACHABLE();
  }
}

}  // namespace carafe::compiler
