// Whether two methods differ only in where their constants stand in the pool.
#include <algorithm>
#include <tuple>

#include "classfile/instruction.h"
#include "tooling/redefinition/change.h"

namespace carafe::redefinition {
namespace {

class ConstantComparison {
 public:
  ConstantComparison(const ClassFile& first, const ClassFile& second) : first_(first), second_(second) {}

  bool are_equal(uint16_t one, uint16_t other, int depth = 0) const {
    using enum ConstantTag;
    if (first_.tag(one) != second_.tag(other) || depth++ == max_depth) return false;
    auto firsts = [&] { return are_equal(first_.first_operand(one), second_.first_operand(other), depth); };
    auto seconds = [&] { return are_equal(first_.second_operand(one), second_.second_operand(other), depth); };
    switch (first_.tag(one)) {
      case unusable: return true;
      case utf8: return first_.utf8(one) == second_.utf8(other);
      case integer:
      case float_: return first_.bits32(one) == second_.bits32(other);
      case long_:
      case double_: return first_.bits64(one) == second_.bits64(other);
      case field:
      case method:
      case interface_method:
      case name_and_type: return firsts() && seconds();
      case method_handle:
        return first_.method_handle_kind(one) == second_.method_handle_kind(other) &&
               are_equal(first_.method_handle_member_index(one), second_.method_handle_member_index(other), depth);
      case dynamic:
      case invoke_dynamic:
        return seconds() && are_equal(first_.bootstrap_method(one), second_.bootstrap_method(other), depth);
      default: return firsts();
    }
  }

 private:
  // A dynamic constant may be its own argument.
  static constexpr int max_depth = 8;

  bool are_equal(BootstrapMethod one, BootstrapMethod other, int depth) const {
    if (one.arguments.size() != other.arguments.size()) return false;
    for (size_t i = 0; i < one.arguments.size(); i++) {
      if (!are_equal(one.arguments[i], other.arguments[i], depth)) return false;
    }
    return are_equal(one.method_handle_index, other.method_handle_index, depth);
  }

  const ClassFile& first_;
  const ClassFile& second_;
};

bool names_constant(Bytecode code) {
  using enum Bytecode;
  return (code >= ldc && code <= ldc2_w) || (code >= getstatic && code <= new_) || code == anewarray ||
         code == checkcast || code == instanceof || code == multianewarray;
}

bool have_same_instructions(Bytes code, Bytes other, const ConstantComparison& constants) {
  for (Instruction instruction : Instructions(code)) {
    uint32_t bci = instruction.bci();
    if (code[bci] != other[bci]) return false;
    size_t compared = 1;
    if (names_constant(instruction.code())) {
      if (!constants.are_equal(instruction.constant_index(), Instruction(other, bci).constant_index())) return false;
      compared += instruction.code() == Bytecode::ldc ? 1 : 2;
    }
    if (!std::equal(code.begin() + bci + compared, code.begin() + instruction.next_bci(),
                    other.begin() + bci + compared)) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool have_same_code(const ClassFile& file, const MethodInfo& method, const ClassFile& other_file,
                    const MethodInfo& other) {
  if (method.code_offset == 0 || other.code_offset == 0) return method.code_offset == other.code_offset;
  Code code = file.code(method);
  Code other_code = other_file.code(other);
  auto sizes = [](Code of) { return std::tuple(of.length(), of.max_locals(), of.max_stack(), of.handler_count()); };
  if (sizes(code) != sizes(other_code)) return false;
  ConstantComparison constants(file, other_file);
  for (int i = 0; i < code.handler_count(); i++) {
    ExceptionHandler one = code.handler(i);
    ExceptionHandler two = other_code.handler(i);
    if (one.start != two.start || one.end != two.end || one.handler != two.handler) return false;
    if (!constants.are_equal(one.catch_type, two.catch_type)) return false;
  }
  return have_same_instructions(code.instructions(), other_code.instructions(), constants);
}

}  // namespace carafe::redefinition
