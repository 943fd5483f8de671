#include "warm/image/object_graph.h"

#include "heap/objects.h"
#include "runtime/allocation.h"

namespace carafe::image {
namespace {

// With no age and no lock, and with the hash stored if there is one.
uint32_t header_of_copy(Ref<Object> object) {
  uint32_t hash_bits = (object->header & header::hashed) != 0 ? header::hashed | header::hash_stored : 0;
  return (object->class_index() << header::class_shift) | hash_bits;
}

template <typename Visit>
void for_each_slot(Ref<Object> object, Visit visit) {
  heap::for_each_run_and_referent<NarrowReference>(
      object, ReferenceObject::referent_field.offset(),
      [&](NarrowReference* begin, NarrowReference* end) { std::for_each(begin, end, visit); });
}

}  // namespace

void ObjectGraph::add(Ref<Object> object) {
  if (!object || !places_.try_emplace(object.bits(), size_).second) return;
  objects_.push_back(object);
  size_ += heap::object_size(header_of_copy(object), object->data_size());
}

void ObjectGraph::close() {
  for (; closed_count_ < objects_.size(); closed_count_++) {
    Ref<Object> object = objects_[closed_count_];
    if (mirrors_ == Mirrors::not_followed && object->type().kind == ClassKind::mirror) continue;
    for_each_slot(object, [&](NarrowReference slot) { add(Ref<Object>::from_bits(slot)); });
  }
}

Ref<Object> ObjectGraph::place_of(Ref<Object> object) const {
  if (!object) return nullptr;
  CHECK(contains(object));
  return Ref<Object>::at(heap_base + null_guard_size + places_.find(object.bits())->second);
}

std::vector<uint8_t> ObjectGraph::copy(FunctionRef<void(Ref<Object>, Object&)> adjust) const {
  std::vector<uint8_t> bytes(size_);
  for (Ref<Object> object : objects_) {
    auto& copy = reinterpret_cast<Object&>(bytes[places_.find(object.bits())->second]);
    std::memcpy(&copy, object.address(), object->data_size());
    copy.header = header_of_copy(object);
    if ((copy.header & header::hashed) != 0) {
      copy.at<int32_t>(heap::hash_offset(object->data_size())) = identity_hash(object);
    }
    for_each_slot(object, [&](NarrowReference& slot) {
      copy.at<NarrowReference>(reinterpret_cast<char*>(&slot) - object.address()) =
          place_of(Ref<Object>::from_bits(slot)).bits();
    });
    adjust(object, copy);
  }
  return bytes;
}

}  // namespace carafe::image
