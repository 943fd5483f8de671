#include "runtime/call_sites/stand_ins.h"

#include "runtime/call_sites/site.h"

namespace carafe::call_sites {
namespace {

std::span<const StandIn> offered;

Result<LinkedCall> link_stand_in(Thread& thread, const Method& method, void* code) {
  // The call is linked when it is first made.
  if (thread.is_quiet) return Thrown{};
  std::string name = format("{}$${}", method.holder->name, method.name());
  Method* native = TRY(shared_method(thread, name, [&](ClassWriter& writer) {
    std::string parameters;
    for (int i = 0; i < method.argument_slots; i++) parameters += object_descriptor;
    writer.add_native_method(acc_static, {method.name(), format("({}){}", parameters, object_descriptor)});
  }));
  store_release(native->native_code, code);
  return LinkedCall{.method = native, .dispatch = Dispatch::static_};
}

}  // namespace

void offer_stand_ins(std::span<const StandIn> stand_ins) { offered = stand_ins; }

Result<LinkedCall> with_stand_in(Thread& thread, const LinkedCall& call) {
  const Method& method = *call.method;
  for (const StandIn& stand_in : offered) {
    if (stand_in.holder == method.holder->name && stand_in.name == method.name() &&
        method.holder->origin == ClassOrigin::jdk) {
      return link_stand_in(thread, method, stand_in.code);
    }
  }
  return call;
}

}  // namespace carafe::call_sites
