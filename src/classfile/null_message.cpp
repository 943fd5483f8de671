// Finds the instruction that pushed the null, and spells it as source code by following its own operands backwards.
#include "classfile/null_message.h"

#include "base/format.h"
#include "classfile/control_flow.h"
#include "classfile/stack_effect.h"

namespace carafe {
namespace {

using enum Bytecode;

// The bci of the instruction that pushed a slot.
using Source = uint32_t;
constexpr Source unknown_source = UINT32_MAX;

std::string_view element_name(Bytecode code) {
  BasicType element = accessed_element(code);
  return element == BasicType::byte ? "byte/boolean" : facts_of(element).name;
}

std::string shortened(std::string name) {
  if (name.starts_with("java.lang.Object") || name.starts_with("java.lang.String")) name.erase(0, sizeof "java.lang");
  return name;
}

std::string member_name(const ClassFile& file, Instruction instruction) {
  uint16_t index = instruction.constant_index();
  std::string holder = dotted(file.class_name(file.member_class_index(index)));
  if (holder == "java.lang.Object" || holder == "java.lang.String") holder = shortened(holder);
  std::string text = format("{}.{}", holder, file.member(index).name);
  if (!instruction.is_invoke()) return text;
  text += '(';
  for (bool first = true; std::string_view parameter : Parameters(file.member(index).descriptor)) {
    text += (std::exchange(first, false) ? "" : ", ") + shortened(source_type_name(parameter));
  }
  return text + ')';
}

// Each of these instructions dereferences the deepest of its operands.
std::optional<std::string> failed_action(const ClassFile& file, Instruction instruction) {
  Bytecode code = instruction.code();
  if (is_array_load(code)) return format("Cannot load from {} array", element_name(code));
  if (is_array_store(code)) return format("Cannot store to {} array", element_name(code));
  auto name = [&] { return file.member(instruction.constant_index()).name; };
  switch (code) {
    case arraylength: return "Cannot read the array length";
    case athrow: return "Cannot throw exception";
    case monitorenter: return "Cannot enter synchronized block";
    case monitorexit: return "Cannot exit synchronized block";
    case getfield: return format("Cannot read field \"{}\"", name());
    case putfield: return format("Cannot assign field \"{}\"", name());
    case invokevirtual:
    case invokespecial:
    case invokeinterface:
      if (name() == "<init>") return std::nullopt;
      return format("Cannot invoke \"{}\"", member_name(file, instruction));
    default: return std::nullopt;
  }
}

// Follows the operand stack through the code in order, as far as the failed instruction. Like HotSpot it does not go
// round loops, and starts afresh at each handler; both show in which locals are called parameters.
class OperandTrace {
 public:
  struct Operands {
    Source deepest = unknown_source;
    Source top = unknown_source;
    uint64_t written_locals = 0;

    bool is_unwritten(uint32_t local) const { return local < 64 && ((written_locals >> local) & 1) == 0; }
  };

  OperandTrace(const ClassFile& file, Code code, uint32_t failed_bci)
      : file_(file),
        flow_(code, arena_),
        entries_(arena_.make_array<State>(flow_.blocks().size())),
        operands_(arena_.make_array<Operands>(code.length())),
        stack_(arena_.make_array<Source>(code.max_stack() + 2)) {
    merge(flow_.block_at(0), {}, 0);
    Source exception = unknown_source;
    for (int i = 0; i < code.handler_count(); i++) merge(flow_.block_at(code.handler(i).handler), {&exception, 1}, 0);
    const BasicBlock* goal = &flow_.block_at(failed_bci);
    while (std::exchange(reached_more_, false)) {
      for (const BasicBlock* block : flow_.blocks()) {
        if (!entries_[block->index].reached) continue;
        run(*block);
        if (block == goal) return;
      }
    }
  }

  const Operands& operands_at(uint32_t bci) const { return operands_[bci]; }

 private:
  struct State {
    std::span<Source> stack;
    uint64_t written_locals = 0;
    bool reached = false;
  };

  void merge(const BasicBlock& block, std::span<Source> stack, uint64_t written_locals) {
    State& entry = entries_[block.index];
    if (!std::exchange(entry.reached, true)) {
      entry.stack = arena_.copy(stack);
      reached_more_ = true;
    }
    for (size_t i = 0; i < std::min(stack.size(), entry.stack.size()); i++) {
      if (entry.stack[i] != stack[i]) entry.stack[i] = unknown_source;
    }
    entry.written_locals |= written_locals;
  }

  void run(const BasicBlock& block) {
    const State& entry = entries_[block.index];
    std::copy(entry.stack.begin(), entry.stack.end(), stack_.begin());
    auto depth = static_cast<uint32_t>(entry.stack.size());
    uint64_t written = entry.written_locals;
    for (Instruction instruction : Instructions(flow_.code().instructions(), block.start, block.end)) {
      if (instruction.code() == ret) return;
      if (instruction.code() == checkcast) continue;
      uint32_t popped = operand_slots(file_, instruction);
      // In an old class file, the handler of dead code has not been verified.
      if (popped > depth || depth > flow_.code().max_stack()) return;
      if (popped > 0) operands_[instruction.bci()] = {stack_[depth - popped], stack_[depth - 1], written};
      if (instruction.stores_local() && instruction.local_index() < 64) written |= 1ULL << instruction.local_index();
      depth = simulate(file_, instruction, stack_.data(), depth, [&](BasicType) { return instruction.bci(); });
    }
    for (const BasicBlock* successor : block.successors) merge(*successor, stack_.first(depth), written);
  }

  const ClassFile& file_;
  Arena arena_;
  ControlFlow flow_;
  std::span<State> entries_;
  std::span<Operands> operands_;  // By bci.
  std::span<Source> stack_;
  bool reached_more_ = false;
};

class CauseWriter {
 public:
  CauseWriter(const ClassFile& file, const MethodInfo& method, uint32_t bci)
      : file_(file), method_(method), code_(file.code(method)), trace_(file, code_, bci), failed_bci_(bci) {}

  // Empty if it is not known.
  std::string cause() {
    const OperandTrace::Operands& operands = trace_.operands_at(failed_bci_);
    std::string text = expression(operands.deepest, operands, max_links);
    if (text.empty()) return text;
    bool returned = Instruction(code_.instructions(), operands.deepest).is_invoke();
    return format(" because {}\"{}\" is null", returned ? "the return value of " : "", text);
  }

 private:
  static constexpr int max_links = 5;  // In a chain such as a.b[0].c.

  // Empty if it cannot be spelled. `user` are the operands of the instruction that takes the value.
  std::string expression(Source source, const OperandTrace::Operands& user, int links) {
    if (source == unknown_source || links == 0 || terms_left_-- <= 0) return {};
    Instruction instruction(code_.instructions(), source);
    const OperandTrace::Operands& own = trace_.operands_at(source);
    Bytecode code = instruction.code();
    if (instruction.loads_local()) return local_name(instruction, user.is_unwritten(instruction.local_index()));
    if (code >= iconst_m1 && code <= iconst_5) return format("{}", static_cast<int>(code) - static_cast<int>(iconst_0));
    switch (code) {
      case aconst_null: return "null";
      case bipush:
      case sipush: return format("{}", instruction.immediate());
      case iaload:
      case aaload: {
        std::string array = expression(own.deepest, own, links - 1);
        std::string index = expression(own.top, own, links);
        return format("{}[{}]", array.empty() ? "<array>" : array, index.empty() ? "..." : index);
      }
      case getfield: {
        std::string object = expression(own.deepest, own, links - 1);
        return format("{}{}{}", object, object.empty() ? "" : ".", file_.member(instruction.constant_index()).name);
      }
      case getstatic:
      case invokevirtual:
      case invokespecial:
      case invokestatic:
      case invokeinterface: return member_name(file_, instruction);
      default: return {};
    }
  }

  std::string local_name(Instruction load, bool holds_argument) const {
    uint32_t slot = load.local_index();
    if (std::string_view name = declared_name(slot, load.bci()); !name.empty()) return std::string(name);
    if (holds_argument) {
      uint32_t end = (method_.access & acc_static) ? 0 : 1;
      if (slot < end) return "this";
      for (int number = 1; std::string_view parameter : Parameters(file_.utf8(method_.descriptor_index))) {
        end += slots_of(basic_type_of(parameter[0]));
        if (slot < end) return format("<parameter{}>", number);
        number++;
      }
    }
    return format("<local{}>", slot);
  }

  std::string_view declared_name(uint32_t slot, uint32_t bci) const {
    std::string_view name;
    file_.for_each_attribute(code_.attributes(), "LocalVariableTable", [&](Bytes table) {
      for (size_t row = 2; row < table.size() && name.empty(); row += 10) {
        bool in_scope = bci - read_u2(&table[row]) < read_u2(&table[row + 2]);
        if (in_scope && read_u2(&table[row + 8]) == slot) name = file_.utf8(read_u2(&table[row + 4]));
      }
    });
    return name;
  }

  const ClassFile& file_;
  const MethodInfo& method_;
  Code code_;
  OperandTrace trace_;
  uint32_t failed_bci_;
  int terms_left_ = 100;  // Indexes may nest without limit, and the native stack may be nearly full.
};

}  // namespace

std::optional<std::string> describe_null_access(const ClassFile& file, const MethodInfo& method, uint32_t bci) {
  if (method.code_offset == 0) return std::nullopt;
  std::optional<std::string> text = failed_action(file, Instruction(file.code(method).instructions(), bci));
  if (text) *text += CauseWriter(file, method, bci).cause();
  return text;
}

}  // namespace carafe
