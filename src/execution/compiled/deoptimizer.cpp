// Reads the interpreter's state out of a compiled frame that has called the deoptimisation stub. It gets there
//   - from a trap or a fault, at once;
//   - by returning to a site that invalidation has overwritten, perhaps with a call's result in its register;
//   - with an exception pending, from a slow path, or from a call that has no landing pad to go to.
#include <algorithm>

#include "base/flags.h"
#include "classfile/instruction.h"
#include "compiler/ir/operations.h"
#include "execution/compiled/compiled_frame.h"
#include "execution/deoptimization.h"
#include "machine/x86_64/calling_convention.h"

namespace carafe {
namespace {

// The outermost first.
std::vector<DeoptimizedFrame> read_activations(const CompiledFrame& frame, const SavedRegisters& registers,
                                               uint32_t lock_top) {
  const SiteTable& sites = frame.code().sites();
  std::vector<DeoptimizedFrame> activations;
  uint32_t scope = frame.site().scope;
  frame.walk(lock_top, [&](const JavaFrame& java_frame) {
    DeoptimizedFrame& activation = activations.emplace_back(DeoptimizedFrame{java_frame, {}, {}});
    const Scope head = sites.scope(scope);
    sites.for_each_value(scope, [&](ValueSource source) {
      std::vector<Value>& part = activation.locals.size() < head.local_count ? activation.locals : activation.stack;
      part.push_back(frame.read(source, &registers));
    });
    scope = head.caller;
    return true;
  });
  std::reverse(activations.begin(), activations.end());
  return activations;
}

void finish_instruction(DeoptimizedFrame& activation, BasicType result_type, const SavedRegisters& registers) {
  const Value result = x86_64::is_floating(result_type)
                           ? registers.floating[static_cast<int>(x86_64::float_result_register)]
                           : registers.general[static_cast<int>(x86_64::result_register)];
  activation.stack.insert(activation.stack.end(), slots_of(result_type), result);
  activation.bci = Instruction{activation.method->code().instructions(), activation.bci}.next_bci();
}

void report(const CompiledFrame& frame, const JavaFrame& innermost) {
  InstalledCode& code = frame.code();
  const SiteKind kind = frame.site().kind;
  const auto reason = kind < SiteKind::trap ? compiler::Reason::exception : compiler::Reason{frame.site().reason};
  if (flags.print_deoptimization) {
    print("deoptimizing {} in {} @ {}: {}\n", code.method().external_name(), innermost.method->external_name(),
          innermost.bci, code.is_valid() ? name_of(reason) : "invalidated");
  }
  // What a slow path throws is no fault of the code's.
  if (!code.is_valid() || kind == SiteKind::slow_path || trap_listener == nullptr) return;
  trap_listener(
      {.code = code, .method = *innermost.method, .bci = innermost.bci, .reason = static_cast<uint8_t>(reason)});
}

}  // namespace

std::vector<DeoptimizedFrame> decode_compiled_frame(Thread& thread, const Frame& frame) {
  InstalledCode& code = *InstalledCode::at(frame.pc);
  const bool is_throwing = static_cast<bool>(thread.pending_exception);
  // Invalid code runs only as far as the call that was written over the site.
  const uint8_t* site = code.is_valid() || is_throwing ? frame.pc : frame.pc - CompiledCode::patch_size;
  const CompiledFrame compiled{code, reinterpret_cast<uint64_t*>(frame.fp), site};
  std::vector<DeoptimizedFrame> activations = read_activations(compiled, *frame.registers, thread.locks.top);
  report(compiled, activations.back());
  if (compiled.site().resumes_after && !is_throwing) {
    finish_instruction(activations.back(), compiled.site().result, *frame.registers);
  }
  return activations;
}

}  // namespace carafe
