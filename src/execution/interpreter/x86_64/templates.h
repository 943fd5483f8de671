// The templates, by family. Each finds the top operand where the last of its bytecode's `pops` says, or in memory if
// that is empty or "*", and sets `top` to where it leaves it.
#pragma once

#include "execution/interpreter/x86_64/template_assembler.h"

namespace carafe::x86_64 {

// The letters of the bytecode table.
constexpr BasicType type_of_letter(char letter) { return letter == 'R' ? BasicType::int_ : basic_type_of(letter); }

// Constants, locals and the shuffling of operands.
void emit_move(TemplateAssembler& a, Bytecode code);
// From iadd to dcmpg.
void emit_arithmetic(TemplateAssembler& a, Bytecode code);
// Branches, switches and subroutines.
void emit_jump(TemplateAssembler& a, Bytecode code);
void emit_return(TemplateAssembler& a, Bytecode code);
void emit_invoke(TemplateAssembler& a, Bytecode code);
void emit_array_access(TemplateAssembler& a, Bytecode code);
void emit_field_access(TemplateAssembler& a, FieldAccess access);
// From new to multianewarray.
void emit_object_operation(TemplateAssembler& a, Bytecode code);

void emit_ldc_object(TemplateAssembler& a);
void emit_iinc_wide(TemplateAssembler& a);
void emit_goto_back(TemplateAssembler& a);
void emit_get_referent(TemplateAssembler& a);
void emit_unusual_field(TemplateAssembler& a);
void emit_unresolved_test(TemplateAssembler& a);
void emit_guarded(TemplateAssembler& a);
void emit_quick_invoke(TemplateAssembler& a, Quick form);
void emit_quick_return(TemplateAssembler& a, Quick form);

// What follows the call in an invoke instruction.
void emit_after_call(TemplateAssembler& a);
// Enters the monitor of the object in rsi, which is not null.
void emit_lock(TemplateAssembler& a);

}  // namespace carafe::x86_64
