#include "execution/leaves/leaves.h"

#include "execution/leaves/functions.h"
#include "runtime/allocation.h"
#include "runtime/class_loading.h"
#include "runtime/loader.h"

namespace carafe {

Leaf leaf_of(const Method& method) {
  bool is_candidate = method.is_static() || method.has_hint(hint_intrinsic_candidate) || method.name() == "<init>";
  if (!is_candidate || !method.holder->loader->is_bootstrap()) return Leaf::none;
  return find_leaf(method.holder->name, method.name(), method.descriptor());
}

const void* address_of(Leaf leaf) {
  switch (leaf) {
#define LEAF(function, ...) \
  case Leaf::function: return reinterpret_cast<const void*>(&leaves::function);
#include "machine/leaves.def"
#undef LEAF
    case Leaf::none: return nullptr;
  }
}

double call_replacement(const Method& method, double first, double last) {
  void* function = const_cast<void*>(address_of(leaf_of(method)));
  if (method.argument_slots == 2) return reinterpret_cast<double (*)(double)>(function)(first);
  return reinterpret_cast<double (*)(double, double)>(function)(first, last);
}

bool leaves::may_allocate(int64_t size) {
  const Thread& thread = *Thread::current();
  return size <= max_bytes && std::cmp_less_equal(size, thread.allocation.end - thread.allocation.top);
}

Ref<Array> leaves::try_to_allocate(BasicType element, int32_t length) {
  Class& type = primitive_array_class(element);
  size_t size = align_up(data_size_of(type, length), object_alignment);
  if (!may_allocate(static_cast<int64_t>(size))) return nullptr;
  return allocate_object(*Thread::current(), type, size, length).value().as<Array>();
}

}  // namespace carafe
