// A slot holds a reference if it was given one on every path from the method's entry. That keeps a local's object alive
// after its last use, as on HotSpot's interpreter, where programs come to rely on it.
//
// The hard case is a subroutine, where what the locals hold depends on who called. A block is therefore copied for each
// set of return addresses with which it is reached. In the graph of those variants every `ret` has one successor, and
// the addresses in the frame tell which variant is running.
#include "classfile/frame_map.h"

#include "classfile/liveness.h"
#include "classfile/stack_effect.h"

namespace carafe {
namespace {

// A return address is its bci, which is at least the length of a `jsr`.
using Slot = uint32_t;
constexpr Slot other_slot = 0;
constexpr Slot reference_slot = 1;
constexpr bool is_address(Slot slot) { return slot > reference_slot; }

struct Variant {
  const BasicBlock* original;
  Variant* sibling;       // Another of the same block.
  std::span<Slot> entry;  // Laid out as VariantGraph::slots_.
  bool queued;
};

class VariantGraph {
 public:
  VariantGraph(const ClassFile& file, const MethodInfo& method, Arena& arena)
      : file_(file),
        code_(file.code(method)),
        arena_(arena),
        flow_(code_, arena),
        local_count_(code_.max_locals()),
        slots_(arena.make_array<Slot>(local_count_ + code_.max_stack() + 1)),
        arrival_(arena.make_array<Slot>(slots_.size())),
        throughout_(arena.make_array<Slot>(local_count_ + 1)),
        variants_by_block_(arena.make_array<Variant*>(flow_.blocks().size())),
        queue_(arena) {
    if (flow_.has_subroutines()) possibly_live_.emplace(flow_, arena);
    uint32_t local = 0;
    if ((method.access & acc_static) == 0) slots_[local++] = reference_slot;
    for (std::string_view parameter : Parameters(file.utf8(method.descriptor_index))) {
      BasicType type = basic_type_of(parameter[0]);
      if (type == BasicType::reference) slots_[local] = reference_slot;
      local += slots_of(type);
    }
    arrive(flow_.block_at(0), slots_.first(local_count_));
    while (!queue_.empty()) {
      Variant& variant = *queue_.back();
      queue_.pop_back();
      variant.queued = false;
      propagate(variant);
    }
  }

  // Several variants may fit the frame, if they differ only in addresses that no `ret` will use. They then agree on
  // every reference that is still read, and merge before the frame could tell them apart.
  FrameMap map_at(uint32_t bci, SlotReader read) {
    FrameMap map{BitSet(arena_, code_.max_locals() + code_.max_stack()), 0};
    const Variant* first = variants_by_block_[flow_.block_at(bci).index];
    if (!first) fatal("a frame of {} is at bci {}, which no path reaches", file_.name(), bci);
    uint32_t fewest_misfits = UINT32_MAX;
    for (const Variant* variant = first; variant; variant = variant->sibling) {
      run(*variant, bci);
      uint32_t misfits = first->sibling ? count_misfits(read) : 0;
      if (misfits > fewest_misfits) continue;
      for (uint32_t i = 0; i < local_count_ + depth_; i++) {
        if (slots_[i] != reference_slot) {
          map.references.remove(i);
        } else if (misfits < fewest_misfits) {
          map.references.add(i);
        }
      }
      fewest_misfits = misfits;
      map.stack_depth = depth_;
    }
    return map;
  }

 private:
  // Leaves the state before `bci` in slots_ and depth_, and in throughout_ what a handler of the block can rely on.
  void run(const Variant& variant, uint32_t bci) {
    std::copy(variant.entry.begin(), variant.entry.end(), slots_.begin());
    std::copy(slots_.data(), slots_.data() + local_count_, throughout_.begin());
    depth_ = static_cast<uint32_t>(variant.entry.size()) - local_count_;
    Slot* stack = &slots_[local_count_];
    for (Instruction instruction : Instructions(code_.instructions(), variant.original->start, bci)) {
      depth_ = simulate(file_, instruction, stack, depth_, [&](BasicType type) {
        if (instruction.is_jsr()) return instruction.next_bci();
        return type == BasicType::reference ? reference_slot : other_slot;
      });
      if (!instruction.stores_local()) continue;
      for (int i = 0; i < slots_of(local_type(instruction)); i++) {
        uint32_t local = instruction.local_index() + i;
        slots_[local] = stack[depth_ + i];
        // No exception comes from the block after its last instruction has run.
        if (slots_[local] != throughout_[local] && instruction.bci() != variant.original->last) {
          throughout_[local] = other_slot;
        }
      }
    }
  }

  void propagate(Variant& variant) {
    const BasicBlock& block = *variant.original;
    run(variant, block.end);
    std::span<Slot> state = slots_.first(local_count_ + depth_);
    Instruction last(code_.instructions(), block.last);
    if (last.code() == Bytecode::ret) {
      Slot address = slots_[last.local_index()];
      if (is_address(address)) arrive(flow_.block_at(address), state);
    } else {
      for (const BasicBlock* successor : block.successors) arrive(*successor, state);
    }
    throughout_[local_count_] = reference_slot;
    for (const auto& handler : block.handlers) arrive(*handler.block, throughout_);
  }

  // Merges the state into the block's variant for its return addresses.
  void arrive(const BasicBlock& block, std::span<const Slot> incoming) {
    std::span<Slot> state = arrival_.first(incoming.size());
    std::copy(incoming.begin(), incoming.end(), state.begin());
    for (uint32_t i = 0; possibly_live_ && i < local_count_; i++) {
      if (is_address(state[i]) && !possibly_live_->live_in(block).contains(i)) state[i] = other_slot;
    }
    auto agree = [](Slot one, Slot other) { return one == other || (!is_address(one) && !is_address(other)); };
    Variant* variant = variants_by_block_[block.index];
    while (variant && !std::equal(state.begin(), state.end(), variant->entry.begin(), variant->entry.end(), agree)) {
      variant = variant->sibling;
    }
    if (!variant) {
      Variant*& first = variants_by_block_[block.index];
      enqueue(first = arena_.make<Variant>(Variant{&block, first, arena_.copy(state), false}));
      return;
    }
    for (size_t i = 0; i < state.size(); i++) {
      if (variant->entry[i] != reference_slot || state[i] == reference_slot) continue;
      variant->entry[i] = other_slot;
      enqueue(variant);
    }
  }

  void enqueue(Variant* variant) {
    if (!std::exchange(variant->queued, true)) queue_.push_back(variant);
  }

  uint32_t count_misfits(SlotReader read) const {
    uint32_t misfits = 0;
    for (uint32_t i = 0; i < local_count_ + depth_; i++) {
      if (is_address(slots_[i]) && static_cast<Slot>(read(i)) != slots_[i]) misfits++;
    }
    return misfits;
  }

  const ClassFile& file_;
  Code code_;
  Arena& arena_;
  ControlFlow flow_;
  std::optional<Liveness> possibly_live_;  // Forgetting dead addresses keeps the variants few.
  uint32_t local_count_;
  std::span<Slot> slots_;  // The locals, then the operand stack.
  uint32_t depth_ = 0;
  std::span<Slot> arrival_;
  std::span<Slot> throughout_;
  std::span<Variant*> variants_by_block_;
  ArenaVector<Variant*> queue_;
};

}  // namespace

bool has_subroutines(Code code) {
  for (Instruction instruction : Instructions(code.instructions())) {
    if (instruction.is_jsr()) return true;
  }
  return false;
}

FrameMap compute_frame_map(const ClassFile& file, const MethodInfo& method, uint32_t bci, SlotReader read,
                           Arena& arena) {
  return VariantGraph(file, method, arena).map_at(bci, read);
}

}  // namespace carafe
