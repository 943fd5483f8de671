// The static constraints (JVMS 4.9.1) that say where instructions are, and that tables point only at them.
#include "classfile/verification/method_verifier.h"

namespace carafe::verification {

Result<void> MethodVerifier::find_instructions() {
  for (bci_ = 0; bci_ < code_.length();) {
    int64_t length = TRY(measure_instruction());
    if (length == 0 || bci_ + length > code_.length()) return refuse("Bad instruction");
    starts_.add(bci_);
    bci_ += length;
  }
  return {};
}

// Zero if there is no such instruction. The length may exceed the code.
inline Result<int64_t> MethodVerifier::measure_instruction() {
  Bytes rest = code_.instructions().subspan(bci_);
  if (rest[0] >= bytecode_count) return 0;
  Bytecode code{rest[0]};
  if (int length = fixed_length(code)) return length;
  if (code != Bytecode::wide) return measure_switch(code == Bytecode::tableswitch);
  if (rest.size() < 2 || rest[1] >= bytecode_count) return 0;
  Operands operands = facts_of(Bytecode{rest[1]}).operands;
  if (operands != Operands::local && operands != Operands::increment) return 0;
  return Instruction(code_.instructions(), bci_).length();
}

Result<int64_t> MethodVerifier::measure_switch(bool is_table) {
  int64_t header = align_up(bci_ + 1, 4);
  int64_t cases = header + (is_table ? 12 : 8);
  if (cases > code_.length()) return 0;
  const uint8_t* words = &code_.instructions()[header];
  int64_t count = is_table ? int64_t{read_s4(words + 8)} - read_s4(words + 4) + 1 : read_s4(words + 4);
  if (is_table && count < 1) return refuse("low must be less than or equal to high in tableswitch");
  if (count < 0) return refuse("number of keys in lookupswitch less than 0");
  return cases + (count * (is_table ? 4 : 8)) - bci_;
}

Result<void> MethodVerifier::check_exception_table() {
  for (int i = 0; i < code_.handler_count(); i++) {
    ExceptionHandler row = code_.handler(i);
    if (!is_boundary(row.start)) return refuse_format("Illegal exception table start_pc", row.start);
    if (!is_boundary(row.end)) return refuse_format("Illegal exception table end_pc", row.end);
    if (!is_boundary(row.handler)) return refuse_format("Illegal exception table handler_pc", row.handler);
    if (row.catch_type == 0 || TRY(types_.is_assignable(types_.of_class_constant(row.catch_type), types_.throwable))) {
      continue;
    }
    bci_ = row.handler;
    return refuse_class(format("Catch type is not a subclass of Throwable in exception handler {}", row.handler),
                        row.catch_type, types_.throwable);
  }
  return {};
}

Result<void> MethodVerifier::check_local_variable_tables() {
  Result<void> result;
  file_.for_each_attribute(code_.attributes(), "LocalVariableTable", [&](Bytes table) {
    for (size_t row = 2; row < table.size() && result.ok(); row += 10) {
      uint32_t start = read_u2(&table[row]);
      uint32_t length = read_u2(&table[row + 2]);
      if (start >= code_.length() || !is_boundary(start)) {
        result = refuse_format("Illegal local variable table start_pc", start);
      } else if (start + length > code_.length() || !is_boundary(start + length)) {
        result = refuse_format("Illegal local variable table length", length);
      }
    }
  });
  return result;
}

}  // namespace carafe::verification
