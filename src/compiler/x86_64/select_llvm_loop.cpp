// Calling a loop that LLVM has compiled. Its values pass through the room for outgoing arguments, and it may use every
// register but the frame pointer. Its code follows the method's own:
//
//   | method | loops that cannot fault | recovery | loops that may |
#include "compiler/llvm/messages.h"
#include "compiler/x86_64/selector.h"

namespace carafe::x86_64 {
namespace {

using compiler::LlvmLoop;

// See llvm_target_for_loop().
constexpr Register values_register = r12;
constexpr Register origin_register = r13;

Address word_at(uint32_t position) { return Address{rsp, static_cast<int32_t>(position * sizeof(uint64_t))}; }

// An array in the frame has no operand, and is passed as the address that its header would have.
void pass_inputs(CodeEmitter& code, const Node& call, std::span<const MachineOperand> operands) {
  auto operand = operands.begin();
  for (int position = LlvmLoop::first_value; const Node* input : call.inputs) {
    const Storage word = code.outgoing_argument(position++);
    if (input->op != Op::stack_array) code.move({.to = word, .from = Storage::of(*operand++), .kind = input->kind()});
  }
  for (uint32_t position = LlvmLoop::first_value; const Node* input : call.inputs) {
    const Address word = word_at(position++);
    if (input->op != Op::stack_array) continue;
    const auto first_word = static_cast<int32_t>(input->inputs.back()->bits);
    code.lea(qword, values_register, Address{rbp, (first_word * 8) - Array::elements_offset});
    code.mov(qword, word, values_register);
  }
}

void call_loop(CodeEmitter& code, uint32_t number, const LlvmLoop& loop) {
  Label done;
  if (loop.is_restartable) {
    code.xor_(dword, result_register, result_register);
    code.cmp(dword, code.link(Link::Kind::budget, 0U), 0);
    code.jump_if(Condition::less, done);
  }
  code.mov(qword, word_at(0), heap_base_register);
  code.mov(qword, word_at(1), thread_register);
  code.mov(qword, values_register, rsp);
  code.xor_(dword, origin_register, origin_register);
  code.call_llvm_loop(number);
  code.mov(qword, heap_base_register, word_at(0));
  code.mov(qword, thread_register, word_at(1));
  code.bind(done);
}

void append_loops(const compiler::Graph& graph, CompiledCode& code, bool are_restartable) {
  // Copies of a call share the loop.
  std::vector<size_t> starts(graph.llvm_loops.size());
  std::erase_if(code.relocations, [&](const Relocation& call) {
    if (call.kind != Relocation::Kind::llvm_loops) return false;
    const LlvmLoop& loop = graph.llvm_loops[call.link];
    if (loop.is_restartable != are_restartable) return false;
    size_t& start = starts[call.link];
    if (start == 0) {
      start = align_up(code.bytes.size(), size_t{compiler::ObjectCode::alignment});
      code.bytes.resize(start);
      code.bytes.insert(code.bytes.end(), loop.code.begin(), loop.code.end());
    }
    store_unaligned(&code.bytes[call.offset], static_cast<uint32_t>(start - call.offset - sizeof(uint32_t)));
    return true;
  });
}

}  // namespace

void Selector::select_call_llvm(const Node& node) {
  const LlvmLoop& loop = graph_.llvm_loops[node.index];
  for (const Node* input : node.inputs) {
    if (input->op != Op::stack_array) any(input);
  }
  const std::span<const MachineOperand> inputs = pending_.operands;
  const Use out = result(node, place_of(result_register));
  clobber(allocatable_registers[0] | allocatable_registers[1]);
  pending_.is_call = true;
  reserve_further_results(loop.value_count);
  emit([=, &loop, &node](CodeEmitter& code) {
    pass_inputs(code, node, inputs);
    call_loop(code, node.index, loop);
    if (!out.operand->is_last_use) code.move(out, place_of(result_register));
  });
}

Address further_result_address(uint32_t index) { return word_at(LlvmLoop::first_value + index); }

void Selector::reserve_further_results(uint32_t count) {
  needs_.has_frame = true;
  needs_.outgoing_words = std::max(needs_.outgoing_words, static_cast<int>(LlvmLoop::first_value + count));
}

void Selector::select_further_result(const Node& node) {
  const Use out = result(node);
  emit([=, kind = node.kind(), word = further_result_address(node.index)](CodeEmitter& code) {
    is_floating(kind) ? code.fmov(size_of(kind), out.xmm(), word) : code.mov(size_of(kind), out.reg(), word);
  });
}

void append_llvm_loops(const compiler::Graph& graph, CompiledCode& code) {
  append_loops(graph, code, false);
  const auto recovery_offset = static_cast<uint32_t>(code.bytes.size());
  Assembler recovery;
  recovery.xor_(dword, result_register, result_register);
  recovery.leave();
  recovery.ret();
  code.bytes.insert(code.bytes.end(), recovery.code().begin(), recovery.code().end());
  append_loops(graph, code, true);
  code.relocations.push_back({.offset = recovery_offset, .link = 0, .kind = Relocation::Kind::llvm_loops});
}

}  // namespace carafe::x86_64
