#include "execution/interpreter/interpreted_frame.h"

#include <vector>

#include "classfile/frame_map.h"
#include "runtime/lifetime.h"

namespace carafe {

// One for each instruction at which a collection has found a frame of the method.
struct FrameMapCache {
  FrameMapCache* next;
  const QuickInstruction* instruction;
  std::vector<uint32_t> references;  // Slots, in ascending order.
};

namespace {

constexpr uint16_t largest_small_stack = 128;

std::vector<uint32_t> compute_references(const Method& method, uint32_t bci, SlotReader read) {
  Arena arena;
  FrameMap map = compute_frame_map(method.holder->file, *method.info, bci, read, arena);
  std::vector<uint32_t> references;
  map.references.for_each([&](size_t index) { references.push_back(index); });
  return references;
}

}  // namespace

const std::vector<uint32_t>* reference_slots_at(MethodState& state, const QuickInstruction& instruction) {
  std::atomic_ref newest{state.frame_maps};
  for (const FrameMapCache* each = newest; each; each = each->next) {
    if (each->instruction == &instruction) return &each->references;
  }
  const Method& method = *state.method;
  if (!newest.load() && has_subroutines(method.code())) return nullptr;
  auto never_read = [](uint32_t) { return uint64_t{0}; };
  auto* added = method.holder->lifetime->make<FrameMapCache>(
      newest.load(), &instruction, compute_references(method, bci_of(state, instruction), never_read));
  while (!newest.compare_exchange_weak(added->next, added)) {
  }
  return &added->references;
}

FrameShape FrameShape::of(const MethodState& state) {
  const Method& method = *state.method;
  Locking unless_synchronized = state.may_lock ? Locking::maybe : Locking::never;
  return {
      .argument_slots = method.argument_slots,
      .max_locals = method.code().max_locals(),
      .large_stack = method.code().max_stack() > largest_small_stack ? method.code().max_stack() : uint16_t{0},
      .locking = method.is_synchronized() ? Locking::synchronized : unless_synchronized,
  };
}

Value& InterpretedFrame::slot(uint32_t index) const {
  uint32_t max_locals = (fixed_->locals_offset - locals_offset_for(0)) / sizeof(Value);
  uint64_t* above = index < max_locals ? end() - index : empty_sp() - (index - max_locals);
  return reinterpret_cast<Value&>(above[-1]);
}

void InterpretedFrame::visit_roots(const uint64_t* sp, RootVisitor& visitor) const {
  auto visit_all = [&](const std::vector<uint32_t>& references) {
    for (uint32_t index : references) {
      auto* root = reinterpret_cast<uint64_t*>(&slot(index));
      if (root >= sp) visitor(*reinterpret_cast<Ref<Object>*>(root));
    }
  };
  auto read = [&](uint32_t index) { return slot(index).as<uint64_t>(); };
  const std::vector<uint32_t>* cached = reference_slots_at(state(), instruction());
  cached ? visit_all(*cached) : visit_all(compute_references(method(), bci(), read));
}

}  // namespace carafe
