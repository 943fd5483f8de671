// Translates the body of a counted loop into vector steps, if it can.
#pragma once

#include "base/bit_set.h"
#include "compiler/passes/loops.h"

namespace carafe::compiler {

class VectorBuilder {
 public:
  // An i32 gets a lane of `int_type`. With one narrower than an int, only operations that need no upper bits will do.
  VectorBuilder(Graph& graph, const Loop& loop, const Counter& counter, BasicType int_type, int lanes);

  // Each gives false if it is impossible. The accesses come in their order.
  bool add_access(Node& access);
  bool add_reduction(Node& phi, const BitSet& carried);
  // Null if that is impossible.
  const VectorSteps* finish();

  // The node's inputs, but that the first is missing and that some are as they are inside the loop.
  std::span<Node* const> inputs() const { return inputs_; }

 private:
  using Value = uint8_t;  // The number of the step that gives it.

  Value add(VectorStep step);
  Value add(VectorOp op, Value a, Value b = VectorStep::unused, int32_t number = 0);
  // Such a step leaves its result where `a` was.
  void update(VectorOp op, Value a, Value b);
  Value fail();
  Value from_input(VectorOp op, Node* input);
  BasicType lane_type(const Node& node) const;
  bool is_narrow() const { return int_type_ != BasicType::int_; }

  Value value_of(Node* node);
  Value translate(Node& node);
  Value converted(Value value, BasicType type);
  Value translate_shift(const Node& node, VectorOp by_number, VectorOp by_vector);
  Value translate_rotation(const Node& node);
  Value translate_sign(Op op, Kind kind, Value value);
  Value translate_float_extreme(const Node& node);
  Value translate_multiply_add(const Node& node);
  Value translate_reinterpretation(const Node& node);
  Value translate_narrow(const Node& node);
  Value translate_choice(const Node& node);
  bool assign_registers();

  Graph& graph_;
  const Loop& loop_;
  const Counter& counter_;
  const BasicType int_type_;
  const int lanes_;
  bool has_failed_ = false;
  bool may_fault_ = false;
  size_t stream_count_ = 0;
  ArenaVector<VectorStep> steps_;
  ArenaVector<Node*> inputs_;
  ArenaVector<std::pair<const Node*, Value>> values_;
};

}  // namespace carafe::compiler
