#include "classfile/verifier.h"

#include "classfile/verification/method_verifier.h"

namespace carafe {
namespace verification {

MethodVerifier::MethodVerifier(const ClassFile& file, const MethodInfo& method, TypeTable& types,
                               ClassHierarchy& hierarchy, ClassFileError& error)
    : file_(file),
      method_(method),
      code_(file.code(method)),
      types_(types),
      hierarchy_(hierarchy),
      error_(error),
      starts_(arena_, code_.length()),
      locals_(arena_.make_array<Type>(code_.max_locals())),
      stack_(arena_.make_array<Type>(code_.max_stack())),
      version_checked_by_handler_(arena_.make_array<uint32_t>(code_.handler_count())) {}

Result<void> MethodVerifier::verify() {
  TRY(find_instructions());
  TRY(check_exception_table());
  TRY(check_local_variable_tables());
  Frame initial = initial_frame();
  stack_map_ = TRY(StackMapReader(file_, code_, starts_, types_, arena_, error_).read(initial));
  bci_ = 0;
  if (!stack_map_.empty() && (stack_map_.back().bci >= code_.length() || !starts_.contains(stack_map_.back().bci))) {
    return refuse("StackMapTable error: bad offset", "Invalid stackmap specification.");
  }
  adopt(initial);

  auto next_frame = stack_map_.begin();
  bool falls_through = true;
  for (Instruction instruction : Instructions(code_.instructions())) {
    bci_ = instruction.bci();
    if (next_frame != stack_map_.end() && next_frame->bci == bci_) {
      if (falls_through) TRY(check_fit(current_frame(), *next_frame, "Instruction type does not match stack map"));
      adopt(*next_frame++);
    } else if (!falls_through) {
      return refuse("Expecting a stack map frame", "Expected stackmap frame at this location.");
    }
    depth_before_instruction_ = depth_;
    // A handler sees the locals as they are before a store.
    bool stores = instruction.stores_local();
    if (stores) TRY(check_handlers(false));
    TRY(check_instruction(instruction));
    if (!stores && !version_checked_by_handler_.empty()) TRY(check_handlers(false));
    falls_through = instruction.falls_through();
  }
  bci_ = code_.length();
  if (falls_through) return refuse("Control flow falls through code end");
  return {};
}

}  // namespace verification

Result<void> verify_by_type_checking(const ClassFile& file, ClassHierarchy& hierarchy, ClassFileError& error) {
  // Every failure but the hierarchy's raises a kind of its own.
  error.kind = ClassFileError::Kind::from_hierarchy;
  verification::TypeTable types(file, hierarchy);
  for (const MethodInfo& method : file.methods) {
    if (method.code_offset != 0) TRY(verification::MethodVerifier(file, method, types, hierarchy, error).verify());
  }
  return {};
}

}  // namespace carafe
