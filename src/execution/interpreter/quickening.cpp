#include "execution/interpreter/quickening.h"
#include <algorithm>

#include "runtime/allocation.h"
#include "runtime/resolved_constants.h"

#include <mutex>

#include "execution/interpreter/interpreted_frame.h"
#include "execution/interpreter/superinstructions.h"
#include "machine/stubs.h"
#include "runtime/class_loading.h"
#include "runtime/initialization.h"
#include "runtime/loader.h"
#include "runtime/resolution.h"

namespace carafe {
namespace {

using enum Bytecode;

struct Rewrite {
  Opcode opcode;
  uint8_t small = 0;
  std::optional<uint16_t> operand = std::nullopt;  // In place of the bci.
  uint64_t pointer = 0;
  uint32_t number = 0;
};

uint64_t bits_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

// Other threads must wait for a class that this one is initialising, so until then the instruction checks who runs it.
Result<Rewrite> once_initialized(Thread& thread, Class& type, Rewrite rewrite) {
  TRY(initialize_class(thread, type));
  if (type.is_initialized()) return rewrite;
  rewrite.small = rewrite.opcode;
  rewrite.opcode = opcode_of(rewrite.opcode == opcode_of(invokestatic) ? Quick::guarded_call : Quick::guarded);
  return rewrite;
}

// The type whose template moves the same bits.
BasicType template_type(Bytecode code, const Field& field) {
  bool is_load = code == getfield || code == getstatic;
  switch (field.type) {
    case BasicType::boolean: return is_load ? BasicType::byte : field.type;
    case BasicType::char_: return is_load ? field.type : BasicType::short_;
    case BasicType::reference: return is_load && !are_references_wide() ? BasicType::int_ : field.type;
    case BasicType::float_: return code == getfield ? field.type : BasicType::int_;
    case BasicType::double_:
      return field.is_static() || (!is_load && field.is_volatile()) ? BasicType::long_ : field.type;
    default: return field.type;
  }
}

Result<Rewrite> rewrite_field_access(Thread& thread, Method& method, Instruction instruction) {
  Bytecode code = instruction.code();
  Field& field = *TRY(resolve_field(thread, method, instruction.constant_index(), code));
  Opcode opcode = opcode_of(FieldAccess{code, template_type(code, field), code == putfield && field.is_volatile()});
  if (field.is_static()) {
    uint32_t mark = code == putstatic && field.is_volatile() ? 1U << volatile_static_bit : 0;
    return once_initialized(thread, *field.holder,
                            {.opcode = opcode, .pointer = bits_of(field.holder), .number = field.offset | mark});
  }
  if (opcode == opcode_of(Quick::unusual_field) || !fits<uint16_t>(field.offset)) {
    return Rewrite{.opcode = opcode_of(Quick::unusual_field)};
  }
  bool is_referent = field.holder == &ReferenceObject::java_class.get() && field.name() == "referent";
  return Rewrite{.opcode = code == getfield && is_referent ? opcode_of(Quick::get_referent) : opcode,
                 .operand = static_cast<uint16_t>(field.offset)};
}

uint32_t result_number(const Method& method, Instruction invoke) {
  std::string_view descriptor = method.holder->file.member(invoke.constant_index()).descriptor;
  return opcode_count * static_cast<int>(top_of(basic_type_of(result_of(descriptor)[0])));
}

// Leaves out what all calls share.
Rewrite rewrite_instance_call(Lifetime& lifetime, const LinkedCall& call) {
  Method& callee = *call.method;
  if (call.appendix) return {.opcode = opcode_of(Quick::invoke_handle), .pointer = bits_of(&call)};
  if (call.dispatch == Dispatch::interface) {
    Class* bound = call.receiver_bound == callee.holder ? nullptr : call.receiver_bound;
    return {.opcode = opcode_of(invokeinterface), .pointer = bits_of(lifetime.make<InlineCache>(0U, &callee, bound))};
  }
  if (call.receiver_bound) return {.opcode = opcode_of(Quick::invoke_checked), .pointer = bits_of(&call)};
  if (call.dispatch == Dispatch::virtual_) {
    return {.opcode = opcode_of(invokevirtual), .pointer = sizeof(Class) + (sizeof(Method*) * callee.dispatch_index)};
  }
  return {.opcode = is_object_constructor(callee) ? opcode_of(Quick::construct_object) : opcode_of(invokespecial),
          .pointer = bits_of(&callee)};
}

Result<Rewrite> rewrite_call(Thread& thread, Method& method, Instruction instruction) {
  // The method may be redefined during resolution.
  uint32_t number = result_number(method, instruction);
  const LinkedCall& call = *TRY(resolve_call(thread, method, instruction.bci()));
  Method& callee = *call.method;
  bool has_receiver = instruction.code() != invokestatic && instruction.code() != invokedynamic;
  if (!has_receiver && !call.appendix) {
    return once_initialized(thread, *callee.holder,
                            {.opcode = opcode_of(invokestatic), .pointer = bits_of(&callee), .number = number});
  }
  // An invoker's class is the library's own, and its initialiser has no call site that would come back here.
  if (call.dispatch == Dispatch::static_) TRY(initialize_class(thread, *callee.holder));
  if (!has_receiver) return Rewrite{.opcode = opcode_of(invokedynamic), .pointer = bits_of(&call), .number = number};
  Rewrite rewrite = rewrite_instance_call(*method.holder->lifetime, call);
  rewrite.small = callee.argument_slots - (call.appendix ? 2 : 1);
  rewrite.number = number;
  return rewrite;
}

Result<Rewrite> rewrite_constant(Thread& thread, Class& holder, uint16_t index) {
  BasicType type = constant_type(holder.file, index);
  if (type == BasicType::reference) {
    return Rewrite{.opcode = opcode_of(Quick::ldc_object),
                   .pointer = bits_of(TRY(resolve_object_constant(thread, holder, index)))};
  }
  return Rewrite{.opcode = opcode_of(slots_of(type) == 2 ? ldc2_w : ldc),
                 .pointer = TRY(resolve_constant(thread, holder, index)).as<uint64_t>()};
}

Result<Rewrite> rewrite_class_use(Thread& thread, Class& holder, Instruction instruction) {
  Bytecode code = instruction.code();
  Class* type = code == newarray ? &primitive_class(instruction.array_type())
                                 : TRY(resolve_class(thread, holder, instruction.constant_index()));
  if (code == newarray || code == anewarray) type = TRY(array_class_of(thread, *type));
  Rewrite rewrite{.opcode = opcode_of(code), .pointer = bits_of(type)};
  if (code != new_) return rewrite;
  TRY(check_instantiable(thread, *type, false));
  return once_initialized(thread, *type, rewrite);
}

Result<Rewrite> rewrite_of(Thread& thread, Method& method, Instruction instruction) {
  if (is_field_access(instruction.code())) return rewrite_field_access(thread, method, instruction);
  if (instruction.is_invoke()) return rewrite_call(thread, method, instruction);
  if (instruction.code() <= ldc2_w) return rewrite_constant(thread, *method.holder, instruction.constant_index());
  return rewrite_class_use(thread, *method.holder, instruction);
}

// Linking one of these reads the constant pool again and again, between calls of Java code.
bool needs_steady_pool(const Class& holder, Instruction instruction) {
  if (instruction.code() > ldc2_w) return instruction.code() == invokedynamic;
  return holder.file.tag(instruction.constant_index()) >= ConstantTag::method_handle;
}

std::mutex linking_mutex;
std::vector<const Class*> linking_classes;

Result<Rewrite> rewrite_with_steady_pool(Thread& thread, Method& method, Instruction instruction) {
  const Class* holder = method.holder;
  {
    std::scoped_lock lock(linking_mutex);
    linking_classes.push_back(holder);
  }
  Result<Rewrite> rewrite = rewrite_of(thread, method, instruction);
  std::scoped_lock lock(linking_mutex);
  linking_classes.erase(std::ranges::find(linking_classes, holder));
  return rewrite;
}

bool is_unresolved(InstructionWord word) {
  return word.opcode == opcode_of(Quick::unresolved) || word.opcode == opcode_of(Quick::unresolved_test);
}

bool needs_quickening(InstructionWord word) {
  return is_unresolved(word) || word.opcode == opcode_of(Quick::guarded) ||
         word.opcode == opcode_of(Quick::guarded_call);
}

void publish(QuickInstruction& instruction, int length, const Rewrite& rewrite) {
  // The pointer is not aligned, so it must not change once a thread may be reading it.
  static std::mutex mutex;
  std::scoped_lock lock(mutex);
  auto* word = reinterpret_cast<InstructionWord*>(&instruction);
  InstructionWord old = *word;
  if (!needs_quickening(old)) return;
  if (length > static_cast<int>(offsetof(QuickInstruction, pointer))) instruction.pointer = rewrite.pointer;
  if (length > static_cast<int>(offsetof(QuickInstruction, number))) instruction.number = rewrite.number;
  store_release(*word, InstructionWord{rewrite.opcode, rewrite.small, rewrite.operand.value_or(old.operand)});

  if (!is_unresolved(old) || old.small == 0) return;
  if (Opcode fused = fuse(word[-1].opcode, rewrite.opcode)) store_release(word[-1].opcode, fused);
}

}  // namespace

Result<void> quicken(Thread& thread) {
  InterpretedFrame frame = InterpretedFrame::caller(thread);
  InstructionWord word = load_acquire(reinterpret_cast<InstructionWord&>(frame.instruction()));
  if (!needs_quickening(word)) return {};
  Instruction original{frame.method().code().instructions(), word.operand};
  auto* rewrite = needs_steady_pool(*frame.method().holder, original) ? rewrite_with_steady_pool : rewrite_of;
  publish(frame.instruction(), quick_length(original.code()), TRY(rewrite(thread, frame.method(), original)));
  return {};
}

bool is_linking_dynamic_constant(const Class& type) {
  std::scoped_lock lock(linking_mutex);
  return std::ranges::count(linking_classes, &type) != 0;
}

void quicken_ahead(Thread& thread, MethodState& state) {
  Method& method = *state.method;
  Bytes code = method.code().instructions();
  bool was_quiet = std::exchange(thread.is_quiet, true);
  for (uint32_t bci = 0; bci < code.size(); bci = Instruction{code, bci}.next_bci()) {
    Instruction original{code, bci};
    QuickInstruction& quick = instruction_at(state, bci);
    if (!is_unresolved(quick.word)) continue;
    bool is_number = original.code() <= ldc2_w &&
                     constant_type(method.holder->file, original.constant_index()) != BasicType::reference;
    if (original.code() != newarray && !is_number && !was_asked_for(*method.holder, original.constant_index()))
      continue;
    Result<Rewrite> rewrite = rewrite_of(thread, method, original);
    if (rewrite.ok()) publish(quick, quick_length(original.code()), rewrite.value());
  }
  thread.is_quiet = was_quiet;
}

void expect_result(MethodState& state, uint32_t bci) {
  instruction_at(state, bci).number = result_number(*state.method, {state.method->code().instructions(), bci});
}

}  // namespace carafe
