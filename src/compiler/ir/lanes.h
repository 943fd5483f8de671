// Java's arithmetic on vectors of so many lanes of one type, made of the few `lanewise` nodes that a back end has.
//
// A mask is a vector whose lanes have all bits set, or none. What cannot be made is null.
#pragma once

#include "compiler/ir/emitter.h"

namespace carafe::compiler {

class Lanes {
 public:
  Lanes(Emitter& emit, BasicType type, int count) : emit_(emit), type_(type), count_(count) {}

  BasicType type() const { return type_; }
  int count() const { return count_; }
  int size() const { return size_of(type_); }
  int bytes() const { return count_ * size(); }
  bool is_floating() const { return compiler::is_floating(kind_of(type_)); }
  // As many lanes of another type.
  Lanes of(BasicType type) const { return {emit_, type, count_}; }
  Lanes integral() const;

  // Each lane gets the low bits of the number.
  Node* broadcast(Node* number) const;
  Node* constant(int64_t bits) const;
  // Zero, one, two and so on.
  Node* sequence() const;
  // A lane's bits as an i64, extended by their sign.
  Node* lane(Node* vector, int index) const;
  Node* with_lane(Node* vector, int index, Node* number) const;
  // Clears all that lies beyond the lanes.
  Node* trimmed(Node* vector) const;

  // The mask may be null. With one, a lane has 4 or 8 bytes.
  Node* load(Access access, Node* base, Node* index, Node* mask = nullptr) const;
  Node* store(Access access, Node* base, Node* index, Node* vector, Node* mask = nullptr) const;

  // From `add` to `bit_xor`. The extremes are Math's.
  Node* combine(VectorOp op, Node* a, Node* b) const;
  Node* unsigned_extreme(VectorOp op, Node* a, Node* b) const;
  Node* multiply_add(Node* a, Node* b, Node* addend) const { return step(VectorOp::multiply_add, {a, b, addend}); }
  Node* square_root(Node* vector) const { return step(VectorOp::square_root, {vector}); }
  Node* negate(Node* vector) const;
  Node* absolute(Node* vector) const;
  Node* count_bits(Node* vector) const;
  // The count is less than a lane's bits. It is an i32, or else a vector.
  Node* shift(VectorOp op, Node* vector, Node* count) const;
  Node* rotate(bool goes_left, Node* vector, Node* count) const;
  // All lanes combined, in any order; as lane() gives one.
  Node* reduce(VectorOp op, Node* vector) const;
  // The value that leaves the other input of that operation as it is.
  Node* identity(VectorOp op) const;

  // As Java's casts.
  Node* convert_from(BasicType from, Node* vector) const;
  Node* extend_unsigned_from(BasicType from, Node* vector) const;
  // The indexes are integers of a lane's size, and are taken modulo the count.
  Node* permute(Node* vector, Node* indexes) const;

  // The conditions that are unsigned are only for integers.
  Node* compare(Condition condition, Node* a, Node* b) const;
  Node* blend(Node* otherwise, Node* where_set, Node* mask) const;
  // Between a mask and an i64 with a bit for each lane, and a vector of bytes that are booleans.
  Node* bits_of(Node* mask) const;
  Node* mask_from_bits(Node* bits) const;
  Node* booleans_of(Node* mask) const;
  Node* mask_from_booleans(Node* booleans) const;

 private:
  // The same bytes as other lanes.
  Lanes as(BasicType type) const { return {emit_, type, std::max(bytes() / size_of(type), 1)}; }
  Lanes whole(BasicType type) const { return {emit_, type, vector_size / size_of(type)}; }
  int64_t sign_bit() const { return static_cast<int64_t>(uint64_t{1} << ((8 * size()) - 1)); }
  int64_t floating_bits(double value) const;

  Node* step(VectorOp op, std::initializer_list<Node*> inputs, int32_t number = 0) const;
  Node* step_from(BasicType from, VectorOp op, std::initializer_list<Node*> inputs, int32_t number = 0) const;
  Node* access(Op op, Access access, std::span<Node* const> inputs) const;
  Node* keep(Node* vector, int64_t bits) const { return step(VectorOp::bit_and, {vector, constant(bits)}); }
  Node* flip(Node* vector, int64_t bits) const { return step(VectorOp::bit_xor, {vector, constant(bits)}); }
  Node* shift(VectorOp op, Node* vector, int count) const { return shift(op, vector, emit_.graph.i32(count)); }
  Node* from_byte(Node* vector, int offset) const;

  Node* multiply(Node* a, Node* b) const;
  Node* extreme(VectorOp op, Node* a, Node* b) const;
  Node* halve(Node* vector) const;
  Node* truncate_to_ints(Node* vector) const;
  Node* convert_each(BasicType from, Node* vector) const;

  Emitter& emit_;
  BasicType type_;
  int count_;
};

}  // namespace carafe::compiler
