// A request to LambdaMetafactory, in the terms of its specification.
#pragma once

#include "runtime/call_sites/site.h"

namespace carafe::call_sites {

// The site's parameters are the captured values, and its name is that of the method to implement.
struct Lambda {
  const Site& site;
  std::vector<Class*> interfaces;  // The functional interface, then the markers.
  std::vector<Signature> methods;  // The interface's method, then the bridges.
  Signature dynamic;               // What the arguments are checked against when one of those is called.
  bool is_serializable = false;

  HandleTarget target;
  // As the target's method handle has it: with the receiver first, and for a constructor with its class as the result.
  Signature implementation;

  size_t capture_count() const { return site.type.parameters.size(); }
  bool constructs() const { return target.kind == ReferenceKind::new_invoke_special; }
  bool has_receiver() const { return !constructs() && target.kind != ReferenceKind::invoke_static; }
  // The class through which the lambda's class names the target.
  Class& target_class() const { return has_receiver() ? *target.referenced : *target.method->holder; }
  // Whether one of the interfaces is Serializable.
  bool has_serializable_interface() const;
};

// Whether the types meet the factory's linkage invariants.
Result<bool> has_valid_types(const Lambda& lambda);

// The class has the members that the factory's would have. If the lambda captures values, there is one more method,
// last and hidden from reflection, which has the site's type and makes an instance.
void write_lambda_class(const Lambda& lambda, ClassWriter& writer);
// What that class depends on beyond the host's file.
std::string facts_beyond_host(const Lambda& lambda);

}  // namespace carafe::call_sites
