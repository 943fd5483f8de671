// In verified code a local holds a reference if some path reads it as one, so the locals need only liveness. The
// operand stack is followed forwards from the method's entry.
//
// The hard case is a subroutine, where what is read later depends on who called. The forward pass therefore copies a
// block for each set of return addresses with which it is reached. In the graph of those variants every `ret` has one
// successor, so liveness is exact, and the addresses in the frame tell which variant is running.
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

struct Variant : BasicBlock {
  const BasicBlock* original;
  Variant* sibling;       // Another of the same block.
  std::span<Slot> entry;  // Laid out as VariantGraph::slots_.
  bool queued;
};

class VariantGraph {
 public:
  VariantGraph(const ClassFile& file, Code code, Arena& arena)
      : file_(file),
        code_(code),
        arena_(arena),
        flow_(code, arena),
        local_count_(flow_.has_subroutines() ? code.max_locals() : 0),
        slots_(arena.make_array<Slot>(local_count_ + code.max_stack() + 1)),
        arrival_(arena.make_array<Slot>(slots_.size())),
        variants_by_block_(arena.make_array<Variant*>(flow_.blocks().size())),
        variants_(arena),
        queue_(arena) {
    if (flow_.has_subroutines()) possibly_live_.emplace(flow_, arena);
    arrive(flow_.block_at(0), slots_.first(local_count_));
    while (!queue_.empty()) {
      Variant& variant = *queue_.back();
      queue_.pop_back();
      variant.queued = false;
      propagate(variant);
    }
  }

  FrameMap map_at(uint32_t bci, SlotReader read) {
    const Variant& variant = running_variant(bci, read);
    run(variant, bci);
    FrameMap map{BitSet(arena_, code_.max_locals() + code_.max_stack()), depth_};
    BitSet locals(arena_, code_.max_locals());
    Liveness(code_, variants_, Liveness::Reads::of_references, arena_).find_live_before(variant, bci, locals);
    map.references.assign(locals);
    for (uint32_t i = 0; i < depth_; i++) {
      if (slots_[local_count_ + i] == reference_slot) map.references.add(code_.max_locals() + i);
    }
    return map;
  }

 private:
  // Leaves the state before `bci` in slots_ and depth_.
  void run(const Variant& variant, uint32_t bci) {
    std::copy(variant.entry.begin(), variant.entry.end(), slots_.begin());
    depth_ = static_cast<uint32_t>(variant.entry.size()) - local_count_;
    Slot* stack = &slots_[local_count_];
    for (Instruction instruction : Instructions(code_.instructions(), variant.start, bci)) {
      depth_ = simulate(file_, instruction, stack, depth_, [&](BasicType type) {
        if (instruction.is_jsr()) return instruction.next_bci();
        return type == BasicType::reference ? reference_slot : other_slot;
      });
      if (local_count_ == 0 || !instruction.stores_local()) continue;
      Slot stored = is_address(stack[depth_]) ? stack[depth_] : other_slot;
      std::fill_n(&slots_[instruction.local_index()], slots_of(local_type(instruction)), stored);
    }
  }

  void propagate(Variant& variant) {
    const BasicBlock& block = *variant.original;
    run(variant, block.end);
    std::span<Slot> state = slots_.first(local_count_ + depth_);
    Instruction last(code_.instructions(), block.last);
    if (last.code() == Bytecode::ret) {
      Slot address = slots_[last.local_index()];
      variant.successors = variant.successors.first(is_address(address) ? 1 : 0);
      if (is_address(address)) variant.successors[0] = arrive(flow_.block_at(address), state);
    } else {
      for (size_t i = 0; i < block.successors.size(); i++) variant.successors[i] = arrive(*block.successors[i], state);
    }

    // A handler can rely only on the addresses that stay in place throughout the block.
    for (uint32_t i = 0; i < local_count_; i++) {
      if (slots_[i] != variant.entry[i]) slots_[i] = other_slot;
    }
    slots_[local_count_] = reference_slot;
    for (size_t i = 0; i < block.handlers.size(); i++) {
      variant.handlers[i].block = arrive(*block.handlers[i].block, slots_.first(local_count_ + 1));
    }
  }

  // Merges the state into the block's variant for its return addresses.
  Variant* arrive(const BasicBlock& block, std::span<const Slot> incoming) {
    std::span<Slot> state = arrival_.first(incoming.size());
    std::copy(incoming.begin(), incoming.end(), state.begin());
    for (uint32_t i = 0; i < local_count_; i++) {
      if (!possibly_live_->live_in(block).contains(i)) state[i] = other_slot;
    }
    auto agree = [](Slot one, Slot other) { return one == other || (!is_address(one) && !is_address(other)); };
    Variant* variant = variants_by_block_[block.index];
    while (variant && !std::equal(state.begin(), state.end(), variant->entry.begin(), variant->entry.end(), agree)) {
      variant = variant->sibling;
    }
    if (!variant) return enqueue(add_variant(block, state));
    for (size_t i = local_count_; i < state.size(); i++) {
      if (variant->entry[i] != reference_slot || state[i] == reference_slot) continue;
      variant->entry[i] = other_slot;
      enqueue(variant);
    }
    return variant;
  }

  Variant* add_variant(const BasicBlock& block, std::span<Slot> state) {
    auto* variant =
        arena_.make<Variant>(Variant{block, &block, variants_by_block_[block.index], arena_.copy(state), {}});
    variant->index = static_cast<uint32_t>(variants_.size());
    variant->successors = arena_.copy(block.successors);
    variant->handlers = arena_.copy(block.handlers);
    variants_.push_back(variant);
    return variants_by_block_[block.index] = variant;
  }

  Variant* enqueue(Variant* variant) {
    if (!std::exchange(variant->queued, true)) queue_.push_back(variant);
    return variant;
  }

  // Variants that fit equally well differ only in addresses that no `ret` will use, and so have the same map.
  const Variant& running_variant(uint32_t bci, SlotReader read) {
    const Variant* best = variants_by_block_[flow_.block_at(bci).index];
    if (!best) fatal("a frame of {} is at bci {}, which no path reaches", file_.name(), bci);
    if (!best->sibling) return *best;
    uint32_t fewest_misfits = UINT32_MAX;
    for (const Variant* variant = best; variant; variant = variant->sibling) {
      run(*variant, bci);
      uint32_t misfits = 0;
      for (uint32_t i = 0; i < local_count_ + depth_; i++) {
        if (is_address(slots_[i]) && static_cast<Slot>(read(i)) != slots_[i]) misfits++;
      }
      if (misfits < fewest_misfits) best = variant;
      fewest_misfits = std::min(fewest_misfits, misfits);
    }
    return *best;
  }

  const ClassFile& file_;
  Code code_;
  Arena& arena_;
  ControlFlow flow_;
  std::optional<Liveness> possibly_live_;  // Forgetting dead addresses keeps the variants few.
  uint32_t local_count_;                   // Locals are followed only for the return addresses in them.
  std::span<Slot> slots_;                  // Those locals, then the operand stack.
  uint32_t depth_ = 0;
  std::span<Slot> arrival_;
  std::span<Variant*> variants_by_block_;
  ArenaVector<BasicBlock*> variants_;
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
  return VariantGraph(file, file.code(method), arena).map_at(bci, read);
}

}  // namespace carafe
