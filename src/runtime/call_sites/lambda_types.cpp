// The linkage invariants in the specification of LambdaMetafactory. They stand in for verifying a lambda's class.
#include <algorithm>

#include "runtime/boxing.h"
#include "runtime/call_sites/lambda.h"

namespace carafe::call_sites {
namespace {

bool is_void(const Class& type) { return type.basic_type() == BasicType::void_; }

bool is_assignable(const Class& from, const Class& to) {
  return &from == &to || (!from.is_primitive() && !to.is_primitive() && from.is_subtype_of(to));
}

enum class Casts : bool { forbidden, allowed };

// By widening, boxing and unboxing, and by a cast if that is allowed.
Result<bool> is_adaptable(Thread& thread, Class& from, Class& to, Casts casts) {
  if (is_assignable(from, to)) return true;
  if (is_void(from) || is_void(to)) return false;
  if (to.is_primitive()) {
    BasicType source = from.is_primitive() ? from.basic_type() : boxed_type(from);
    if (source == BasicType::reference) return casts == Casts::allowed && from.name != "java/lang/Void";
    return source == to.basic_type() || is_widening(source, to.basic_type());
  }
  if (!from.is_primitive()) return casts == Casts::allowed;
  return is_assignable(*TRY(wrapper_class(from.basic_type()).load(thread)), to);
}

Result<bool> fits_implementation(const Lambda& lambda) {
  Thread& thread = lambda.site.thread;
  const std::vector<Class*>& wanted = lambda.implementation.parameters;
  size_t captures = lambda.capture_count();
  if (wanted.size() != captures + lambda.dynamic.parameters.size()) return false;
  for (size_t i = 0; i < wanted.size(); i++) {
    Class& given = i < captures ? *lambda.site.type.parameters[i] : *lambda.dynamic.parameters[i - captures];
    if (i == 0 && lambda.has_receiver()) {
      if (!is_assignable(given, *wanted[i])) return false;
    } else if (i < captures ? &given != wanted[i] : !TRY(is_adaptable(thread, given, *wanted[i], Casts::forbidden))) {
      return false;
    }
  }
  if (is_void(*lambda.dynamic.result)) return true;
  return is_adaptable(thread, *lambda.implementation.result, *lambda.dynamic.result, Casts::allowed);
}

}  // namespace

Result<bool> has_valid_types(const Lambda& lambda) {
  if (!std::ranges::all_of(lambda.interfaces, &Class::is_interface)) return false;
  for (const Signature& method : lambda.methods) {
    auto narrows = [](const Class* dynamic, const Class* declared) { return is_assignable(*dynamic, *declared); };
    if (!std::ranges::equal(lambda.dynamic.parameters, method.parameters, narrows)) return false;
    if (!TRY(is_adaptable(lambda.site.thread, *lambda.dynamic.result, *method.result, Casts::forbidden))) return false;
    // The invariants let this through, but the code for it need not pass the verifier.
    Class& made = *lambda.implementation.result;
    if (boxed_type(made) == BasicType::boolean && method.result->is_primitive() && !is_void(*method.result) &&
        method.result->basic_type() != BasicType::boolean) {
      return false;
    }
  }
  return fits_implementation(lambda);
}

}  // namespace carafe::call_sites
