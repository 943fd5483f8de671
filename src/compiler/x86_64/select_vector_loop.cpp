// A `vector_loop` is one instruction to the allocator, with registers of its own. So none of its vectors is ever
// spilled, and none outlives the loop.
#include "compiler/back_end.h"
#include "compiler/x86_64/lanewise.h"
#include "compiler/x86_64/selector.h"
#include "machine/cpu_features.h"

namespace carafe::x86_64 {
namespace {

using compiler::VectorStep;
using compiler::VectorSteps;

constexpr Register round_register = rax;
constexpr Register count_register = rcx;
constexpr Register stream_registers[VectorSteps::most_streams] = {rdx, rsi, rdi, r8, r9, r10};

// From the top, since the allocator starts at the bottom.
Xmm register_of(uint8_t number) { return static_cast<Xmm>(VectorSteps::most_registers - 1 - number); }

Lanewise lanewise_of(const VectorStep& step, int lanes) {
  const auto bytes = static_cast<uint8_t>(lanes * std::max(size_of(step.type), size_of(step.other)));
  return {.op = step.op, .type = step.type, .other = step.other, .bytes = bytes, .number = step.number};
}

class VectorLoopEmitter {
 public:
  VectorLoopEmitter(CodeEmitter& code, const VectorSteps& body, std::span<MachineOperand> inputs)
      : code_(code), body_(body), inputs_(inputs) {}

  // Leaves the node's value in rax.
  void emit() {
    for (const VectorStep& step : body_.steps) {
      if (step.runs_before()) prepare_value(step);
      if (step.is_access()) prepare_stream(step);
    }
    Label round;
    Label& done = code_.new_label();
    code_.move(count_register, input(0));
    code_.xor_(dword, round_register, round_register);
    code_.test(dword, count_register, count_register);
    code_.jump_if(Condition::zero, done);
    code_.align_when_shrunk(CompiledCode::alignment);
    code_.bind(round);
    for (const VectorStep& step : body_.steps) {
      if (body_.may_fault && step.is_access()) code_.add_detour(done);
      if (!step.runs_before() && step.op != VectorOp::reduce) emit_step(step);
    }
    code_.add(dword, round_register, body_.lanes);
    code_.cmp(dword, round_register, count_register);
    code_.jump_if(Condition::below, round);
    code_.bind(done);
    if (body_.may_fault) code_.mov(dword, further_result_address(0), round_register);
    for (const VectorStep& step : body_.steps) {
      if (step.op == VectorOp::reduce) reduce(step);
    }
    code_.vzeroupper();
  }

 private:
  Use input(size_t position) const { return {.operand = &inputs_[position]}; }
  int bytes_of(BasicType type) const { return body_.lanes * size_of(type); }

  void prepare_value(const VectorStep& step) {
    const Xmm to = register_of(step.to);
    const int bytes = bytes_of(step.type);
    const Use value = input(step.input);
    const Vector broadcast = broadcast_of(size_of(step.type));
    if (step.op == VectorOp::sequence) {
      code_.lea(qword, rax, lane_numbers(code_));
      code_.vector(Vector::vpmovsxbd, bytes, scratch_xmm, Address{rax});
    }
    if (is_floating(step.type) && value.is_register()) {
      return code_.vector(broadcast, bytes, to, value.xmm());
    }
    code_.move(rax, value);
    code_.vmovq(to, rax);
    if (step.op != VectorOp::first_lane) code_.vector(broadcast, bytes, to, to);
    if (step.op == VectorOp::sequence) code_.vector(Vector::vpaddd, bytes, to, to, scratch_xmm);
  }

  void prepare_stream(const VectorStep& step) {
    if (std::ranges::count(stream_inputs_, step.input) != 0) return;
    const Register stream = stream_registers[stream_count_];
    stream_inputs_[stream_count_++] = step.input;
    code_.move(stream, input(step.input));
    code_.move(rax, input(step.input + 1));
    if (inputs_[step.input].value->kind == Kind::ref) code_.lea(qword, stream, header_address(stream));
    code_.lea(qword, stream, Address{stream, rax, step.scale, step.number});
  }

  static int shift_of(const VectorStep& access) { return std::countr_zero<unsigned>(size_of(access.other)); }

  Address address_of(const VectorStep& access) const {
    const auto stream = std::ranges::find(stream_inputs_, access.input) - stream_inputs_.begin();
    if (access.op == VectorOp::load_one) return Address{stream_registers[stream]};
    return Address{stream_registers[stream], round_register, shift_of(access)};
  }

  void emit_step(const VectorStep& step) {
    if (step.op == VectorOp::store) return store(step);
    const Lanewise operation = lanewise_of(step, body_.lanes);
    const Xmm to = register_of(step.to);
    if (step.is_access()) return code_.vector(instruction_for(operation), operation.bytes, to, address_of(step));
    emit_lanewise(code_, operation, to, register_of(step.a),
                  register_of(step.b == VectorStep::unused ? step.a : step.b));
  }

  void store(const VectorStep& step) {
    const int bytes = bytes_of(step.type);
    const int stored_bytes = bytes_of(step.other);
    const Xmm value = register_of(step.a);
    if (stored_bytes == bytes) return code_.vector(Vector::store_vmovups, bytes, value, address_of(step));
    const bool is_byte = size_of(step.other) == 1;
    if (bytes == 64)
      return code_.vector(is_byte ? Vector::store_vpmovdb : Vector::store_vpmovdw, bytes, value, address_of(step));
    // Packing saturates, so the upper bits go first. It works on each half of 16 bytes alone.
    const int dropped = is_byte ? 24 : 16;
    code_.vector_with_number(Vector::vpslld, bytes, scratch_xmm, value, dropped);
    code_.vector_with_number(Vector::vpsrld, bytes, scratch_xmm, scratch_xmm, dropped);
    code_.vector(Vector::vpackusdw, bytes, scratch_xmm, scratch_xmm, scratch_xmm);
    if (is_byte) code_.vector(Vector::vpackuswb, bytes, scratch_xmm, scratch_xmm, scratch_xmm);
    for (int half = 0; half < bytes / 16; half++) {
      if (half > 0) code_.vector_with_number(Vector::store_vextracti128, bytes, scratch_xmm, scratch_xmm, half);
      code_.vector(is_byte ? Vector::store_vmovd : Vector::store_vmovq, 16, scratch_xmm,
                   address_of(step) + (half * (is_byte ? 4 : 8)));
    }
  }

  // Combines the upper half with the lower until one lane is left.
  void reduce(const VectorStep& step) {
    const Xmm total = register_of(step.a);
    const Vector combine = instruction_for({.op = static_cast<VectorOp>(step.number), .type = step.type});
    for (int bytes = bytes_of(step.type); bytes > size_of(step.type); bytes /= 2) {
      if (bytes > 16) {
        const Vector extract = bytes == 64 ? Vector::store_vextracti64x4 : Vector::store_vextracti128;
        code_.vector_with_number(extract, bytes, total, scratch_xmm, 1);
      } else {
        code_.vector_with_number(Vector::vpshufd, 16, scratch_xmm, total, bytes == 16 ? 0b1110 : 0b01);
      }
      code_.vector(combine, std::max(bytes / 2, 16), total, total, scratch_xmm);
    }
    code_.vzeroupper();
    code_.fmov(operand_size(step.type), rax, total);
  }

  CodeEmitter& code_;
  const VectorSteps& body_;
  std::span<MachineOperand> inputs_;
  std::array<uint8_t, VectorSteps::most_streams> stream_inputs_{};  // No array is the first input.
  size_t stream_count_ = 0;
};

}  // namespace

void Selector::select_vector_loop(const Node& node) {
  for (const Node* input : node.inputs) late_any(input);
  const std::span<MachineOperand> inputs = pending_.operands;
  const Use out = node.kind() == Kind::none ? Use{} : result(node, place_of(rax));
  RegisterSet used = registers(round_register, count_register);
  size_t stream_count = 0;
  for (uint8_t last_stream = 0; const VectorStep& step : node.steps->steps) {
    if (step.to != VectorStep::unused) used |= registers(register_of(step.to));
    if (!step.is_access() || step.input <= last_stream) continue;
    last_stream = step.input;
    used |= registers(stream_registers[stream_count++]);
  }
  // It ends by clearing the upper halves of all registers.
  clobber(graph_.has_vectors ? used | allocatable_registers[1] : used);
  if (node.steps->may_fault) reserve_further_results(1);
  emit([=, &node](CodeEmitter& code) {
    VectorLoopEmitter{code, *node.steps, inputs}.emit();
    if (out.operand) code.move(out, place_of(rax));
  });
}

}  // namespace carafe::x86_64

namespace carafe::compiler {

int widest_vector() {
  return request_cpu_feature(CpuFeature::avx512) ? 64 : (request_cpu_feature(CpuFeature::avx2) ? 32 : 0);
}

bool can_generate(const VectorStep& step, int lanes) {
  const Lanewise operation = x86_64::lanewise_of(step, lanes);
  const x86_64::Vector instruction = x86_64::instruction_for(operation);
  return instruction != x86_64::Vector::none && (!x86_64::needs_avx512(instruction) || operation.bytes == 64);
}

}  // namespace carafe::compiler
