// Vectors as values. They share the floating-point registers, and AVX's instructions overwrite no input.
#include "base/flags.h"
#include "compiler/back_end.h"
#include "compiler/x86_64/lanewise.h"
#include "compiler/x86_64/selector.h"
#include "machine/cpu_features.h"

namespace carafe::x86_64 {
namespace {

constexpr int narrowest_register = 16;

Vector counted_shift(const Lanewise& shift) {
  using enum vector_form::Vector;
  constexpr Vector shifts[][3] = {{counted_vpsllw, counted_vpslld, counted_vpsllq},
                                  {counted_vpsraw, counted_vpsrad, none},
                                  {counted_vpsrlw, counted_vpsrld, counted_vpsrlq}};
  return shifts[static_cast<int>(shift.op) - static_cast<int>(VectorOp::shift_left)][size_of(shift.type) / 4];
}

bool is_shift(VectorOp op) { return op >= VectorOp::shift_left && op <= VectorOp::shift_right_unsigned; }

}  // namespace

// The instruction must read just the bytes that the load does.
bool Selector::can_fold_into_lanewise(const Node& load, const Node& user) const {
  if (user.op != Op::lanewise || load.state || load.inputs.size() > 2 || !is_only_for(load, user)) return false;
  const Lanewise& operation = user.lanewise;
  if (operation.op == VectorOp::convert || operation.op == VectorOp::convert_unsigned) {
    return load.access.vector_bytes * size_of(operation.type) == operation.bytes * size_of(operation.other);
  }
  return operation.op >= VectorOp::add && operation.op <= VectorOp::greater && user.input(1) == &load &&
         load.access.vector_bytes == operation.bytes;
}

void Selector::select_lanewise(const Node& node) {
  const Lanewise operation = node.lanewise;
  const VectorOp op = operation.op;
  if (node.kind() != Kind::vector) return select_to_scalar(node);
  if (op == VectorOp::broadcast || op == VectorOp::first_lane) return select_broadcast(node);
  if (op == VectorOp::sequence) {
    const Use out = result(node);
    return emit(
        [=](CodeEmitter& code) { code.vector(Vector::vmovups, operation.bytes, out.xmm(), lane_numbers(code)); });
  }
  const size_t count = node.inputs.size();
  const Role role = op == VectorOp::multiply_add ? Role::late_input : Role::input;
  const Node* load = std::exchange(folded_, nullptr);
  const MemoryOperand memory = load ? memory_operand(*load, Role::input) : MemoryOperand{};
  const Use a = node.input(0) == load ? Use{} : add_operand(&value_of(node.input(0)), role, true);
  const Use b = count > 1 && !load ? add_operand(&value_of(node.input(1)), role, false) : a;
  const Use third = count > 2 ? add_operand(&value_of(node.input(2)), Role::input, op == VectorOp::blend) : Use{};
  const Use out = result(node);
  emit([=](CodeEmitter& code) {
    const XmmOperand last = load ? memory.address() : code.xmm_operand(b);
    if (is_shift(op) && count > 1)
      return code.vector(counted_shift(operation), operation.bytes, out.xmm(), a.xmm(), last);
    if (op == VectorOp::multiply_add) code.move(out, third);
    emit_lanewise(code, operation, out.xmm(), a.operand ? a.xmm() : xmm0, last);
    if (op == VectorOp::blend) code.data(byte, static_cast<int>(third.xmm()) << 4);
  });
}

void Selector::select_broadcast(const Node& node) {
  const Node* number = node.input(0);
  const Lanewise operation = node.lanewise;
  if (number->is_number(0)) {
    const Use out = result(node);
    return emit([=](CodeEmitter& code) { code.xorps(out.xmm(), out.xmm()); });
  }
  const Use in = operation.op == VectorOp::first_lane ? in_register(number) : any(number);
  const Use out = result(node);
  emit([=](CodeEmitter& code) {
    const bool is_general = in.is_register() && is_integer(number->kind());
    if (is_general) code.vmovq(out.xmm(), in.reg());
    if (operation.op == VectorOp::first_lane) return;
    code.vector(instruction_for(operation), operation.bytes, out.xmm(), is_general ? out.xmm() : code.xmm_operand(in));
  });
}

void Selector::select_to_scalar(const Node& node) {
  const Use in = in_register(node.input(0));
  const Use out = result(node);
  emit([=, operation = node.lanewise](CodeEmitter& code) {
    if (operation.op == VectorOp::first_word) return code.fmov(qword, out.reg(), in.xmm());
    code.vector(instruction_for(operation), operation.bytes, static_cast<Xmm>(out.reg()), in.xmm());
  });
}

void Selector::select_vector_load(const Node& node) {
  const MemoryOperand memory = memory_operand(node, Role::input);
  const Use mask = node.inputs.size() > 2 ? in_register(node.input(2)) : Use{};
  const Use out = result(node);
  add_fault_site(node);
  emit([=, &access = node.access](CodeEmitter& code) {
    const int bytes = std::max<int>(access.vector_bytes, narrowest_register);
    code.may_fault();
    if (mask.operand) {
      const Vector load = size_of(access.type) == 4 ? Vector::vpmaskmovd : Vector::vpmaskmovq;
      return code.vector(load, bytes, out.xmm(), mask.xmm(), memory.address());
    }
    const Vector load = bytes == access.vector_bytes ? Vector::vmovups : broadcast_of(access.vector_bytes);
    code.vector(load, bytes, out.xmm(), memory.address());
  });
}

void Selector::select_vector_store(const Node& node) {
  const MemoryOperand memory = memory_operand(node, Role::input);
  const Use value = in_register(node.input(2));
  const Use mask = node.inputs.size() > 3 ? in_register(node.input(3)) : Use{};
  add_fault_site(node);
  emit([=, &access = node.access](CodeEmitter& code) {
    const int bytes = std::max<int>(access.vector_bytes, narrowest_register);
    code.may_fault();
    if (mask.operand) {
      const Vector store = size_of(access.type) == 4 ? Vector::store_vpmaskmovd : Vector::store_vpmaskmovq;
      return code.vector(store, bytes, value.xmm(), mask.xmm(), memory.address());
    }
    switch (access.vector_bytes) {
      case 1: return code.vector_with_number(Vector::store_vpextrb, bytes, value.xmm(), memory.address(), 0);
      case 2: return code.vector_with_number(Vector::store_vpextrw, bytes, value.xmm(), memory.address(), 0);
      case 4: return code.vector(Vector::store_vmovd, bytes, value.xmm(), memory.address());
      case 8: return code.vector(Vector::store_vmovq, bytes, value.xmm(), memory.address());
      default: return code.vector(Vector::store_vmovups, bytes, value.xmm(), memory.address());
    }
  });
}

}  // namespace carafe::x86_64

namespace carafe::compiler {

// The operations on masks count bits.
int widest_vector_value() {
  using enum CpuFeature;
  constexpr std::array needed{avx2, popcnt, lzcnt, bmi1};
  if (flags.max_vector_size < x86_64::narrowest_register || !std::ranges::all_of(needed, request_cpu_feature)) return 0;
  return flags.max_vector_size < vector_size ? x86_64::narrowest_register : vector_size;
}

}  // namespace carafe::compiler
