// The interpreted entry of a method that has a leaf.
#include "execution/x86_64/stub_assembler.h"
#include "machine/leaves.h"

namespace carafe {

using namespace x86_64;

const void* generate_leaf_entry(const void* leaf, const CallShape& shape, const void* own_entry) {
  StubAssembler a;
  a.enter();
  if (shape.slots > argument_register_count) a.sub(qword, rsp, 8 * shape.slots);
  a.align_stack();
  ArgumentPlacer placer{c_argument_registers};
  shape.for_each_argument(
      [&](BasicType type, int slot) { a.load_argument(placer.next(type), type, operand_address(shape, slot)); });
  a.call_absolute(leaf);
  a.leave();
  Label has_declined;
  if (!shape.arguments.starts_with('D')) {
    a.mov(qword, r10, shape.result == BasicType::reference ? 0 : declined);
    a.cmp(qword, result_register, r10);
    a.jump_if(Condition::equal, has_declined, Reach::short_);
    if (is_floating(shape.result)) {
      a.fmov(qword, float_result_register, result_register);
    } else if (shape.result != BasicType::reference) {
      a.mov(dword, result_register, result_register);
    }
  }
  a.return_popping(shape.slots);
  a.bind(has_declined);
  a.jump_absolute(own_entry);
  return a.install(CodeKind::stub, "leaf");
}

}  // namespace carafe
