#include "runtime/allocation.h"

#include "base/flags.h"
#include "runtime/class_loading.h"
#include "runtime/garbage_collection_heap.h"
#include "runtime/memory_budget.h"

namespace carafe {
namespace {

struct Finalizer : Object {
  JAVA_CLASS("java/lang/ref/Finalizer");
  JAVA_METHOD(register_object, "register", "(Ljava/lang/Object;)V");
};

// Tears no field, and leaves out the header and a stored hash. The copy is young, so it needs no barrier.
void copy_data(Ref<Object> to, Ref<Object> from) {
  size_t end = heap::hash_offset(from->data_size());
  size_t whole_words_end = align_down(end, object_alignment);
  if (whole_words_end == 0) return;
  to->at<uint32_t>(header::size) = from->at<uint32_t>(header::size);
  heap::move_elements(to.address() + object_alignment, from.address() + object_alignment,
                      whole_words_end - object_alignment, sizeof(uint64_t));
  if (end > whole_words_end) to->at<uint32_t>(whole_words_end) = from->at<uint32_t>(whole_words_end);
}

// Under a memory limit, the collections that have just failed may have found direct buffers to free.
[[gnu::cold]] Result<char*> allocate_again(Thread& thread, size_t size) {
  if (!java_heap->is_held_back()) return thread.raise_out_of_memory("Java heap space");
  int64_t wanted = std::max<int64_t>(spare_memory(), 0) + static_cast<int64_t>(size + (2 * mib));
  trim_native_memory();
  if (wait_for_spare_memory(thread, wanted)) {
    if (char* memory = java_heap->allocate(thread, size)) return memory;
  }
  return thread.raise_out_of_memory("Java heap space: " + describe_memory());
}

}  // namespace

Result<Ref<Object>> allocate_object(Thread& thread, Class& type, size_t size, uint32_t second_word) {
  char* memory = java_heap->allocate(thread, size);
  if (!memory) [[unlikely]]
    memory = TRY(allocate_again(thread, size));
  store_unaligned(memory, (uint64_t{second_word} << 32) | (type.index << header::class_shift));
  return Ref<Object>::at(memory);
}

Result<Ref<Object>> allocate_instance(Thread& thread, Class& type) {
  return allocate_object(thread, type, align_up(type.data_size, object_alignment), 0);
}

Result<void> register_finalizer(Thread& thread, Ref<Object> object) {
  if (!object->type().has_finalizer || !flags.finalization) return {};
  return call(thread, Finalizer::register_object, Rooted{thread, object});
}

Result<Ref<Array>> allocate_array(Thread& thread, Class& array_type, int32_t length) {
  if (length < 0) return thread.raise<NegativeArraySizeException>("{}", length);
  if (length > Array::max_length) return thread.raise_out_of_memory("Requested array size exceeds VM limit");
  size_t size = align_up(data_size_of(array_type, length), object_alignment);
  return TRY(allocate_object(thread, array_type, size, length)).as<Array>();
}

Result<Ref<Array>> allocate_primitive_array(Thread& thread, BasicType element_type, int32_t length) {
  return allocate_array(thread, primitive_array_class(element_type), length);
}

Result<Ref<ObjectArray>> allocate_object_array(Thread& thread, Class& element_type, int32_t length) {
  return TRY(allocate_array(thread, *TRY(array_class_of(thread, element_type)), length)).as<ObjectArray>();
}

Result<Ref<Array>> allocate_multi_array(Thread& thread, Class& array_type, std::span<const int32_t> lengths) {
  // A negative length counts even after a zero one, for which no inner array is made.
  for (int32_t length : lengths) {
    if (length < 0) return thread.raise<NegativeArraySizeException>("{}", length);
  }
  Rooted array{thread, TRY(allocate_array(thread, array_type, lengths[0]))};
  for (int32_t i = 0; lengths.size() > 1 && i < lengths[0]; i++) {
    Ref<Array> inner = TRY(allocate_multi_array(thread, *array_type.element, lengths.subspan(1)));
    heap::store_element(array.get().as<ObjectArray>(), i, inner);
  }
  return array.get();
}

Result<Ref<Object>> clone_object(Thread& thread, Handle<Object> object) {
  Class& type = object->type();
  if (!type.is_array() && (!type.is_cloneable || type.kind == ClassKind::reference)) {
    return thread.raise<CloneNotSupportedException>("{}", type.external_name());
  }
  Rooted copy{thread, TRY(allocate_object(thread, type, align_up(object->data_size(), object_alignment), 0))};
  copy_data(copy.get(), object.get());
  TRY(register_finalizer(thread, copy.get()));
  return copy.get();
}

int32_t identity_hash(Ref<Object> object) { return static_cast<int32_t>(java_heap->identity_hash(object)); }

}  // namespace carafe
