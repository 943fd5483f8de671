// The objects that some roots lead to, and their copy in the image. Nothing is allocated or moved meanwhile.
#pragma once

#include <vector>

#include "base/hash_map.h"
#include "runtime/thread.h"

namespace carafe::image {

// Whether the objects of a graph lead on from a mirror, to its module and its class's static fields.
enum class Mirrors : uint8_t { followed, not_followed };

class ObjectGraph {
 public:
  explicit ObjectGraph(Mirrors mirrors) : mirrors_(mirrors) {}

  // Gives the object the next place in the copy, unless it has one. Null is ignored.
  void add(Ref<Object> object);
  // Adds all that the added objects lead to.
  void close();

  std::span<const Ref<Object>> objects() const { return objects_; }
  bool contains(Ref<Object> object) const { return places_.contains(object.bits()); }
  // What the reference is when the copy lies at the bottom of the heap.
  Ref<Object> place_of(Ref<Object> object) const;

  // The objects keep their identity hashes. `adjust` is shown each object and its copy, for what points outside the
  // heap.
  std::vector<uint8_t> copy(FunctionRef<void(Ref<Object>, Object&)> adjust) const;

 private:
  Mirrors mirrors_;
  std::vector<Ref<Object>> objects_;
  HashMap<uintptr_t, size_t> places_;  // From a reference to an offset in the copy.
  size_t closed_count_ = 0;
  size_t size_ = 0;
};

}  // namespace carafe::image
