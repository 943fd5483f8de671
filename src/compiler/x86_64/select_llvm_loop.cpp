// Calling a loop that LLVM has compiled. Its values pass through the room for outgoing arguments, and it may use every
// register but the frame pointer. Its code follows the method's own:
//
//   | method | loops that cannot fault | recovery | loops that may |
#include "base/flags.h"
#include "base/format.h"
#include "compiler/back_end.h"
#include "compiler/x86_64/selector.h"
#include "machine/cpu_features.h"

namespace carafe::x86_64 {
namespace {

using compiler::LlvmLoop;

// LLVM's convention `preserve_none` takes its arguments in r12, r13, r14 and r15.
constexpr Register values_register = r12;
constexpr Register origin_register = r13;
static_assert(heap_base_register == r14 && thread_register == r15);
constexpr std::string_view signature =
    "preserve_nonecc i32 @loop(ptr noalias %values, ptr %origin, i64 noundef %heap_base, ptr %thread)";

// Its frame is not checked for, and so must fit the room that is kept for the VM's own functions.
constexpr int largest_frame = 8192;

constexpr std::pair<CpuFeature, std::string_view> feature_names[] = {
    {CpuFeature::sse4_1, ",+sse4.1"},
    {CpuFeature::popcnt, ",+popcnt"},
    {CpuFeature::lzcnt, ",+lzcnt"},
    {CpuFeature::bmi1, ",+bmi"},
    {CpuFeature::bmi2, ",+bmi2"},
    {CpuFeature::fma, ",+fma"},
    {CpuFeature::avx2, ",+avx2"},
    {CpuFeature::avx512, ",+avx512f,+avx512bw,+avx512dq,+avx512vl,+avx512vbmi,+avx512vbmi2,+avx512vpopcntdq"}};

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
      start = align_up(code.bytes.size(), size_t{LlvmLoop::alignment});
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

namespace carafe::compiler {

LlvmTarget llvm_target() {
  std::string features = "+vzeroupper,+prefer-no-gather,+prefer-no-scatter";
  for (const auto& [feature, names] : x86_64::feature_names) {
    if (request_cpu_feature(feature)) features += names;
  }
  const int64_t vector_bits = 8 * std::clamp<int64_t>(flags.max_vector_size, 16, 64);
  // With builtins, LLVM would turn some loops into calls of memset().
  return {.attributes = format(
              R"(nounwind nofree nosync "target-features"="{}" "prefer-vector-width"="{}" "frame-pointer"="all" )"
              R"("warn-stack-size"="{}" "no-builtins")",
              features, vector_bits, x86_64::largest_frame),
          .signature = x86_64::signature};
}

}  // namespace carafe::compiler
