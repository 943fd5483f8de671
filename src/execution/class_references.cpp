#include "execution/class_references.h"

#include "classfile/instruction.h"
#include "execution/compiled/code_cache.h"
#include "execution/interpreter/interpreted_frame.h"
#include "execution/interpreter/quick_code.h"
#include "machine/stubs.h"
#include "runtime/threads.h"

namespace carafe {
namespace {

void clear_if_unloaded(InlineCache& cache) {
  const auto index = static_cast<uint32_t>(cache.last);
  if (index != 0 && index <= registered_classes().size() && class_at(index).is_unloaded) cache.last = 0;
}

void clear_caches_of(MethodState& state) {
  for_each_quick_instruction(state, [](Instruction instruction, QuickInstruction& quick) {
    if (instruction.code() != Bytecode::invokeinterface) return;
    if (reinterpret_cast<InstructionWord&>(quick).opcode != opcode_of(Bytecode::invokeinterface)) return;
    clear_if_unloaded(*std::bit_cast<InlineCache*>(uint64_t{quick.pointer}));
  });
}

}  // namespace

void for_each_lifetime_of(const Frame& frame, FunctionRef<void(Lifetime&)> visit) {
  if (frame.is(CodeKind::compiled)) {
    for (Lifetime* lifetime : InstalledCode::at(frame.pc)->lifetimes()) visit(*lifetime);
  } else if (frame.is(CodeKind::interpreter)) {
    visit(*InterpretedFrame{frame.fp}.method().holder->lifetime);
  } else if (!frame.code && !frame.is(ExitKind::plain) && !frame.is(ExitKind::preserving)) {
    visit(*frame.exit_method().holder->lifetime);
  }
}

void clear_caches_of_unloaded_classes() {
  for (InstalledCode* code : InstalledCode::all())
    code->for_each_inline_cache([](InlineCache& cache) { clear_if_unloaded(cache); });
  for (const Class* type : registered_classes()) {
    for (const Method& method : type->methods) {
      if (method.state && method.has_code()) clear_caches_of(*method.state);
    }
  }
  // The methods that a redefinition has replaced are in no class of the table, but may still be running.
  for (const Thread* thread : ThreadList::all()) {
    for (FrameWalker walker{*thread}; !walker.is_done(); walker.advance()) {
      if (!walker.frame().is(CodeKind::interpreter)) continue;
      if (InterpretedFrame frame{walker.frame().fp}; frame.method().holder->is_obsolete) clear_caches_of(frame.state());
    }
  }
}

}  // namespace carafe
