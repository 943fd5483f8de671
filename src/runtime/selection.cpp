// Method selection (JVMS 5.4.6). A virtual slot is filled when the class is made, an interface slot at its first use.
#include <algorithm>

#include "runtime/bytecode_errors.h"
#include "runtime/calls.h"
#include "runtime/member_lookup.h"
#include "runtime/resolution.h"

namespace carafe {
namespace {

// What the receiver's classes offer for an interface method, even if it cannot be run.
Method* find_class_implementation(const Method& method, const Class& receiver) {
  for (const Class* type = &receiver; type; type = type->super) {
    Method* found = type->find_declared_method(method.info->key, method.name(), method.descriptor());
    if (found && !found->is_static() && !found->is_private()) return found;
  }
  return nullptr;
}

Method* find_implementation(const Method& method, const Class& receiver) {
  if (Method* found = find_class_implementation(method, receiver)) {
    return found->is_public() && !found->is_abstract() ? found : nullptr;
  }
  Method* chosen = nullptr;
  for (Method* candidate :
       maximally_specific_methods(receiver, {.name = method.name(), .descriptor = method.descriptor()})) {
    if (candidate->is_abstract()) continue;
    if (chosen) return nullptr;
    chosen = candidate;
  }
  return chosen;
}

Method* select_interface_method(const Method& method, Class& receiver) {
  const SecondarySuper* secondary = receiver.find_secondary(*method.holder);
  if (!secondary) return nullptr;
  // Only a class with instances has slots for its interfaces.
  if (receiver.is_abstract()) return find_implementation(method, receiver);
  Method*& slot = receiver.dispatch_table()[secondary->first_slot + method.dispatch_index];
  if (!load_acquire(slot)) store_release(slot, find_implementation(method, receiver));
  return slot;
}

bool has_hidden_default(const Method& method, const Class& receiver) {
  std::span secondaries(receiver.secondaries, receiver.secondary_count);
  return std::any_of(secondaries.begin(), secondaries.end(), [&](const SecondarySuper& secondary) {
    Method* found = class_at(secondary.class_index).find_declared_method(method.name(), method.descriptor());
    return found && found->can_be_overridden() && !found->is_abstract();
  });
}

Thrown raise_not_implemented(Thread& thread, const Class& receiver, const Class& interface) {
  return thread.raise<IncompatibleClassChangeError>("Class {} does not implement the requested interface {}",
                                                    receiver.external_name(), interface.external_name());
}

Thrown raise_selection_failure(Thread& thread, Method& method, Class& receiver) {
  if (!receiver.is_subtype_of(*method.holder)) return raise_not_implemented(thread, receiver, *method.holder);
  if (!method.holder->is_interface()) {
    return raise_abstract_method(thread, method, receiver.dispatch_table()[method.dispatch_index], &receiver);
  }
  Method* found = find_class_implementation(method, receiver);
  if (found && !found->is_public()) {
    return thread.raise<IllegalAccessError>(
        "'{}'", source_method_name(receiver.external_name(), found->name(), found->descriptor()));
  }
  if (!found) TRY(check_default_conflict(thread, receiver, {.name = method.name(), .descriptor = method.descriptor()}));
  if (!found && has_hidden_default(method, receiver)) {
    return thread.raise<AbstractMethodError>("Method {}.{}{} is abstract", receiver.name, method.name(),
                                             method.descriptor());
  }
  return raise_abstract_method(thread, method, found, &receiver);
}

}  // namespace

Method* select_method_quietly(Method& method, Class& receiver) {
  if (!method.can_be_overridden()) return &method;
  if (method.holder->is_interface()) return select_interface_method(method, receiver);
  if (!receiver.is_subtype_of(*method.holder) || receiver.is_interface()) return nullptr;
  Method* selected = receiver.dispatch_table()[method.dispatch_index];
  return selected->is_abstract() ? nullptr : selected;
}

Result<Method*> select_method(Thread& thread, Method& method, Class& receiver) {
  if (Method* selected = select_method_quietly(method, receiver)) return selected;
  return raise_selection_failure(thread, method, receiver);
}

Result<Method*> select_method(Thread& thread, const LinkedCall& call, Class& receiver) {
  if (call.receiver_bound && !receiver.is_subtype_of(*call.receiver_bound)) {
    if (!call.is_special) return raise_not_implemented(thread, receiver, *call.receiver_bound);
    return thread.raise<IllegalAccessError>("Receiver class {} must be the current class or a subtype of interface {}",
                                            receiver.external_name(), call.receiver_bound->external_name());
  }
  return call.dispatch == Dispatch::direct ? call.method : select_method(thread, *call.method, receiver);
}

}  // namespace carafe
