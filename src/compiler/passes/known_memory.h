// What memory is known to hold, for a walk that meets each block after those that lead forward to it.
#pragma once

#include "compiler/ir/graph.h"

namespace carafe::compiler {

// Whether it is a load or a store of a known location, which may be merged with others or dropped.
bool is_plain_access(const Node& node);
// Of two such.
bool is_same_place(const Node& a, const Node& b);
bool may_overlap(const Node& a, const Node& b);

// A set of locations, perhaps too large.
class LocationSet {
 public:
  static LocationSet written_by(const Node& node);
  // By the id of a natural loop's header: all that the loop writes.
  static std::span<LocationSet> written_in_loops(Graph& graph);

  bool is_empty() const { return bits_ == 0; }
  bool contains(Location location) const { return !is_immutable(location) && (bits_ & bit_of(location)) != 0; }

 private:
  static uint64_t bit_of(Location location) {
    return location == Location::any ? UINT64_MAX : uint64_t{1} << (static_cast<uint32_t>(location) % 64);
  }

  uint64_t bits_ = 0;
};

class KnownMemory {
 public:
  explicit KnownMemory(Graph& graph);

  void enter(const Block& block);
  // Gives the value of a load if that is known, or else null.
  Node* visit(Node& node);
  void leave(const Block& block);

 private:
  // The last load or store of a place, which says where it is and what it holds.
  using Accesses = std::span<Node*>;

  void forget(LocationSet written);

  Arena& arena_;
  std::span<LocationSet> written_in_loop_;
  std::span<Accesses> at_end_;  // By block.
  ArenaVector<Node*> known_;
};

}  // namespace carafe::compiler
