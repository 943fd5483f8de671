// The objects of jdk.incubator.vector: vectors, masks and shuffles. Each has one field, an array with its lanes, which
// never changes. They are value-based, so compiled code keeps the lanes alone and makes an object where it needs one.
#pragma once

#include "compiler/ir/lanes.h"

namespace carafe::compiler {

inline constexpr std::string_view vector_package = "jdk/incubator/vector/";

struct VectorClass {
  enum class Sort : uint8_t { vector, mask, shuffle };

  // Nothing for any other class, or if the lanes do not fit a register. A shuffle's lanes are taken to be as wide as
  // those of its vectors.
  static std::optional<VectorClass> named(const VmQuery& vm, ClassId type);
  // If the value is known to be a vector or a mask of one class, and not null.
  static std::optional<VectorClass> of(const VmQuery& vm, Node* value);
  static VectorClass of_box(const Node& box);

  Lanes lanes(Emitter& emit) const { return {emit, lane, count}; }
  bool is_mask() const { return sort == Sort::mask; }
  BasicType element() const { return is_mask() ? BasicType::boolean : lane; }

  // Adds a `vector_box`.
  Node* box(Emitter& emit, Node* vector) const;
  // In memory, a mask is booleans.
  Lanes stored_lanes(Emitter& emit) const { return {emit, is_mask() ? BasicType::byte : lane, count}; }
  Node* to_stored(Emitter& emit, Node* vector) const { return is_mask() ? lanes(emit).booleans_of(vector) : vector; }
  Node* from_stored(Emitter& emit, Node* stored) const {
    return is_mask() ? lanes(emit).mask_from_booleans(stored) : stored;
  }

  ClassId type;
  Sort sort;
  BasicType lane;  // An integer, but for a vector.
  int count;
};

// The field that has the array.
FieldFacts payload_field(VmQuery& vm);

}  // namespace carafe::compiler
