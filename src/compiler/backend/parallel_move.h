// Orders moves that are meant to happen all at once, so that none overwrites what another has still to read.
#pragma once

#include "compiler/backend/machine_function.h"

namespace carafe::compiler {

// A register, a stack slot or a constant.
struct Storage {
  Place place = home;
  int32_t slot = 0;
  const Node* constant = nullptr;

  static Storage of(const MachineValue& value, Place place) {
    return place != home ? Storage{.place = place} : Storage{.slot = value.slot, .constant = value.constant};
  }
  static Storage of(const MachineOperand& operand) { return of(*operand.value, operand.place); }

  bool is_register() const { return place != home; }
  bool operator==(const Storage&) const = default;
};

struct Transfer {
  Storage to;
  Storage from;
  Kind kind;
};

// No two transfers have one destination. A cycle is broken by `mover.exchange(a, b)` if that returns true, and else
// through `scratch`, which `mover.move(transfer)` must leave alone. Reorders and changes `transfers`.
template <typename Mover>
void move_in_parallel(std::span<Transfer> transfers, Storage scratch, Mover& mover) {
  auto is_read = [&](const Storage& storage) {
    return std::any_of(transfers.begin(), transfers.end(),
                       [&](const Transfer& other) { return other.from == storage; });
  };
  while (!transfers.empty()) {
    const size_t waiting = transfers.size();
    for (size_t i = transfers.size(); i-- > 0;) {
      if (transfers[i].to != transfers[i].from) {
        if (is_read(transfers[i].to)) continue;
        mover.move(transfers[i]);
      }
      transfers[i] = transfers.back();
      transfers = transfers.first(transfers.size() - 1);
    }
    if (transfers.size() < waiting) continue;

    // Only cycles are left, so each place is read just once.
    Transfer& first = transfers.front();
    if (mover.exchange(first.to, first.from)) {
      for (Transfer& other : transfers) {
        if (other.from == first.to) other.from = first.from;
      }
      transfers = transfers.subspan(1);
    } else {
      mover.move({.to = scratch, .from = first.from, .kind = first.kind});
      first.from = scratch;
    }
  }
}

}  // namespace carafe::compiler
