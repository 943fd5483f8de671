// The successor is kept where a native method has its code.
#include "execution/forwarding.h"

#include "execution/x86_64/stub_assembler.h"

namespace carafe {
namespace {

const void* forwarders[2];

const void* generate_forwarder(Convention caller) {
  using namespace x86_64;
  StubAssembler a;
  a.mov(qword, method_register, MEMBER_ADDRESS(method_register, Method, native_code));
  a.jmp(entry_address(caller));
  return a.install(CodeKind::stub, "forwarder");
}

const void* forwarder(Convention caller) {
  const void*& code = forwarders[static_cast<int>(caller)];
  return code ? code : code = generate_forwarder(caller);
}

}  // namespace

void forward_calls(Method& method, Method& successor) {
  method.native_code = &successor;
  method.interpreted_entry = forwarder(Convention::interpreted);
  method.compiled_entry = forwarder(Convention::compiled);
}

Method* forwarding_target(const Method& method) {
  bool forwards =
      method.holder->is_obsolete && method.interpreted_entry == forwarders[static_cast<int>(Convention::interpreted)];
  return forwards ? static_cast<Method*>(method.native_code) : nullptr;
}

}  // namespace carafe
