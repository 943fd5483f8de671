// What an invoke instruction calls, once it is linked.
#pragma once

#include "object/class.h"

namespace carafe {

enum class Dispatch : uint8_t {
  static_,    // `method`, once its holder is initialised.
  direct,     // `method`, on a receiver that is not null.
  virtual_,   // The receiver's dispatch_table()[method->dispatch_index].
  interface,  // The same, counted from the first slot that the receiver has for the method's holder.
};

struct LinkedCall {
  // A signature-polymorphic call or an `invokedynamic` becomes a static call to an invoker that the class library
  // or the VM made. It takes the instruction's operands, receiver included, and then the appendix if there is one.
  Method* method;
  const Ref<Object>* appendix;

  // If set, the receiver must be a subtype of it, which the verifier has not proved.
  Class* receiver_bound;
  Dispatch dispatch;
  // Failing `receiver_bound` is then an IllegalAccessError instead of an IncompatibleClassChangeError.
  bool is_special;
};

}  // namespace carafe
