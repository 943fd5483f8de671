// Makes a CompiledCode of a method that LLVM has compiled. Its instructions cannot move, so no jump is shortened.
//
//   | stack check | LLVM's code, with its holes filled, and its constants | slow paths | constants | loops |
#include "compiler/llvm/messages.h"
#include "compiler/x86_64/hole_selector.h"

namespace carafe::x86_64 {
namespace {

using compiler::Graph;
using compiler::Hole;
using compiler::HollowCode;
using compiler::MappedValue;
using compiler::StackMap;

constexpr int32_t word_size = 8;
constexpr Register dwarf_registers[] = {rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8, r9, r10, r11, r12, r13};
// A statepoint's map has so many constants of LLVM's own, then the state, and then each reference twice.
constexpr size_t statepoint_head = 3;

void move_stack_arrays(Graph& graph, int32_t words) {
  for (const Block* block : graph.blocks) {
    for (const Node* node : block->nodes) {
      if (node->op != Op::stack_array) continue;
      node->inputs.back() = graph.i32(static_cast<int32_t>(node->inputs.back()->bits) + words);
    }
  }
}

// LLVM does not know what an array in the frame holds, so one counts as live at each safepoint that it dominates.
bool may_be_live(const Node& array, const MachineSite& site) {
  if (!site.is_safepoint()) return std::ranges::count(site.virtual_objects, &array) != 0;
  const ArenaVector<Node*>& nodes = array.block->nodes;
  if (array.block != site.node->block) return array.block->dominates(*site.node->block);
  return std::ranges::find(nodes, &array) < std::ranges::find(nodes, site.node);
}

class HoleEmitter : public CodeEmitter {
 public:
  HoleEmitter(HoleSelector& selector, CompiledCode& code) : CodeEmitter(selector.function(), selector.needs(), code) {}

  void begin() {
    emit_stack_check();
    align(compiler::ObjectCode::alignment);
    start_ = offset();
  }

  // These take offsets in LLVM's code.
  bool copy_up_to(std::string_view bytes, size_t end) {
    if (end > bytes.size() || start_ + end < offset()) return false;
    for (const char next : bytes.substr(0, end).substr(offset() - start_)) data(byte, next);
    return true;
  }
  void link_word(uint32_t field, const Node& constant) {
    const uint32_t link = constant.op == Op::object ? records_.link(constant.object) : records_.link(constant.class_id);
    code_.relocations.push_back({.offset = start_ + field, .link = link, .kind = Relocation::Kind::link_word});
  }

  // Pads to that size, and gives the size that it takes. A landing pad is the hole's end, where the exception is in the
  // first register of the pair.
  uint32_t fill(const SelectedHole& selected, uint32_t size) {
    const uint32_t start = offset();
    Label& end = new_label();
    if (selected.hole.has_exception_edge()) landing_pad_ = &end;
    for (const MachineInstruction* each = selected.first; each; each = each->next) emit_instruction(*each);
    if (selected.hole.has_exception_edge()) {
      const Kind kind = selected.hole.node->kind();
      if (kind != Kind::none)
        move({.to = {.place = place_of(rdx)}, .from = {.place = result_place(kind)}, .kind = kind});
      xor_(dword, result_register, result_register);
    }
    if (offset() - start < size) nop(start + size - offset());
    bind(end);
    return offset() - start;
  }

  void end() {
    emit_slow_paths_and_constants();
    finish();
  }

 private:
  uint32_t start_ = 0;
};

class HoleFiller {
 public:
  HoleFiller(Graph& graph, const HollowCode& hollow)
      : graph_(graph), hollow_(hollow), frame_size_(static_cast<int32_t>(hollow.stack_maps.stack_size) - word_size) {}

  bool run(CompiledCode& code) {
    const std::span<const StackMap> all_maps = hollow_.stack_maps.maps;
    if (all_maps.empty() || all_maps[0].values.size() != 1) return false;
    move_stack_arrays(graph_, slot_at(all_maps[0].values[0]) + words_of_stack_arrays(graph_));
    const std::span<const StackMap> maps = all_maps.subspan(1);
    // The stack check needs to know of them all.
    HoleSelector selector(graph_, frame_size_ / word_size);
    std::vector<SelectedHole> holes;
    for (const StackMap& map : maps) {
      if (map.id >= hollow_.holes.size()) return false;
      holes.push_back(selector.select(*hollow_.holes[map.id].node));
    }

    const std::string_view bytes = hollow_.object.bytes;
    HoleEmitter emitter(selector, code);
    emitter.begin();
    for (size_t i = 0; i < maps.size(); i++) {
      const Hole& planned = hollow_.holes[maps[i].id];
      if (holes[i].site) describe(holes[i], maps[i], selector);
      const uint32_t start = maps[i].offset - (planned.is_statepoint() ? planned.size : 0);
      if (!is_sound_ || !emitter.copy_up_to(bytes, start)) return false;
      CHECK(emitter.fill(holes[i], planned.size) == planned.size);
    }
    is_sound_ &= emitter.copy_up_to(bytes, bytes.size());
    for (const auto& [field, word] : hollow_.object.word_uses) {
      if (word >= hollow_.words.size() || field + sizeof(uint32_t) > bytes.size()) return false;
      emitter.link_word(field, *hollow_.words[word]);
    }
    emitter.end();
    append_llvm_loops(graph_, code);
    return is_sound_ && (holes.empty() || std::cmp_equal(code.frame_size, frame_size_));
  }

 private:
  Register register_of(const MappedValue& value) {
    is_sound_ &= value.dwarf_register < std::size(dwarf_registers);
    return is_sound_ ? dwarf_registers[value.dwarf_register] : rbp;
  }

  int32_t slot_at(const MappedValue& value) {
    const Register base = register_of(value);
    is_sound_ &= (base == rbp || base == rsp) && value.number % word_size == 0;
    return static_cast<int32_t>(value.number - (base == rsp ? frame_size_ : 0)) / word_size;
  }

  Storage storage_of(const MappedValue& value, const MachineSite& site) {
    if (value.kind == MappedValue::Kind::constant) return {.constant = graph_.i64(value.number)};
    if (value.kind == MappedValue::Kind::memory) return {.slot = slot_at(value)};
    is_sound_ &= value.kind == MappedValue::Kind::register_ && site.kind != SiteKind::call;
    return {.place = place_of(register_of(value))};
  }

  // Says in the site what the allocator would have said.
  void describe(const SelectedHole& selected, const StackMap& map, HoleSelector& selector) {
    const Hole& hole = selected.hole;
    MachineSite& site = *selected.site;
    is_sound_ &= map.values.size() >= statepoint_head + hole.state.size();
    if (!is_sound_) return;
    std::vector<Storage> roots;
    auto is_new_root = [&](const Storage& root) { return !root.constant && std::ranges::count(roots, root) == 0; };
    for (const MappedValue& reference : std::span(map.values).subspan(statepoint_head + hole.state.size())) {
      if (const Storage root = storage_of(reference, site); is_new_root(root)) roots.push_back(root);
    }
    site.state = graph_.arena.make_array<MachineOperand>(hole.state.size());
    for (size_t i = 0; i < hole.state.size(); i++) {
      const Storage storage = storage_of(map.values[statepoint_head + i], site);
      MachineValue& value = *selector.function().values[hole.state[i]->id];
      value.constant = storage.constant;
      value.slot = storage.slot;
      site.state[i] = {.value = &value, .place = storage.place};
      if (value.kind != Kind::ref || !is_new_root(storage)) continue;
      // Nothing but the state outlives a trap. Elsewhere LLVM may count on a copy that it has not listed to stay.
      is_sound_ &= !hole.needs_lasting_state();
      roots.push_back(storage);
    }
    if (site.needs_roots()) set_roots(site, roots, selector);
  }

  void set_roots(MachineSite& site, std::span<const Storage> roots, HoleSelector& selector) {
    ArenaVector<MachineOperand> operands(graph_.arena);
    for (const Storage& root : roots) {
      if (root.is_register()) {
        site.register_roots |= compiler::set_of(root.place);
      } else {
        operands.push_back({.value = graph_.arena.make<MachineValue>(MachineValue{.slot = root.slot})});
      }
    }
    for (const Node* array : selector.reference_arrays()) {
      if (may_be_live(*array, site)) operands.push_back({.value = selector.function().values[array->id]});
    }
    site.roots = graph_.arena.copy(operands);
  }

  Graph& graph_;
  const HollowCode& hollow_;
  const int32_t frame_size_;
  bool is_sound_ = true;
};

}  // namespace
}  // namespace carafe::x86_64

namespace carafe::compiler {

// Each is assembled for trial, in a frame so large that no displacement is short.
std::vector<Hole> plan_holes(Graph& graph, std::span<const Node* const> nodes) {
  constexpr int32_t far_words = 1 << 20;
  x86_64::move_stack_arrays(graph, -far_words);
  x86_64::HoleSelector selector(graph, 2 * far_words);
  CompiledCode discarded;
  x86_64::HoleEmitter emitter(selector, discarded);
  std::vector<Hole> holes;
  for (const Node* node : nodes) {
    x86_64::SelectedHole selected = selector.select(*node);
    selected.hole.size = emitter.fill(selected, 0);
    holes.push_back(std::move(selected.hole));
  }
  x86_64::move_stack_arrays(graph, far_words);
  return holes;
}

bool fill_holes(Graph& graph, const HollowCode& hollow, CompiledCode& code) {
  return x86_64::HoleFiller(graph, hollow).run(code);
}

}  // namespace carafe::compiler
