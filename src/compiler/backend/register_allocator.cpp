// Linear-scan allocation in the second-chance style: one walk over the instructions gives out registers as they are
// needed. When there is none, the value whose next use is farthest goes home, which splits its lifetime, and it gets
// another register when it is next needed.
//
// A block starts with the registers of a predecessor, not of whatever block came before it in the walk, so a call on
// one path costs the others nothing. A loop header chooses afresh, which keeps reloads and spills outside the loop.
// Moves on the edges then make up for the differences.
#include "compiler/backend/machine_function.h"

namespace carafe::compiler {
namespace {

using Role = MachineOperand::Role;

Place first_of(RegisterSet set) { return std::countr_zero(set); }

bool is_merge(const MachineBlock& block) { return block.ir.predecessors.size() > 1 || !block.ir.phis.empty(); }

class RegisterAllocator {
 public:
  RegisterAllocator(MachineFunction& function, const RegisterClasses& classes)
      : function_(function),
        classes_(classes),
        moves_(function.arena),
        references_(function.arena),
        candidates_(function.arena),
        loops_(function.arena) {}

  void run() {
    for (MachineBlock* block : function_.blocks) allocate(*block);
    for (MachineBlock* block : function_.blocks) {
      if (is_merge(*block)) connect_predecessors(*block);
    }
  }

 private:
  struct Loop {
    Position start;
    Position end;
    RegisterSet registers;  // Those that hold a value at the header.
  };

  // What the blocks of a loop do, but for the cold ones.
  struct LoopSummary {
    Position horizon;  // Where most rounds have made a call, or else the end.
    bool has_call = false;
    RegisterSet clobbers = 0;
    std::array<int, 2> pressure{};
  };

  // A value that may start a block in a register, and the register that it would come in.
  struct Candidate {
    MachineValue* value;
    Place arrival;
    bool is_phi;
  };

  void allocate(MachineBlock& block) {
    block_ = &block;
    position_ = block.start;
    enter(block);
    if (is_merge(block)) block.at_entry = snapshot();
    for (MachineInstruction* instruction = block.first; instruction; instruction = instruction->next) {
      position_++;
      allocate(*instruction);
    }
    for (MachineOperand& input : block.phi_inputs) {
      input.place = input.value->place;
      if (!input.value->constant) pass_use(input);
    }
    block.at_exit = snapshot();
    block.is_allocated = true;
    while (occupied_ != 0) vacate(first_of(occupied_));
  }

  // Registers.

  void occupy(Place place, MachineValue& value) {
    DCHECK(!contents_[place] && value.place == home);
    contents_[place] = &value;
    occupied_ |= set_of(place);
    value.place = place;
  }

  void vacate(Place place) {
    std::exchange(contents_[place], nullptr)->place = home;
    occupied_ &= ~set_of(place);
  }

  RegisterContents snapshot() const {
    MachineValue** values = function_.arena.make_array<MachineValue*>(std::popcount(occupied_)).data();
    MachineValue** next = values;
    for (RegisterSet rest = occupied_; rest != 0; rest &= rest - 1) *next++ = contents_[first_of(rest)];
    return {.occupied = occupied_, .values = values};
  }

  RegisterSet free_registers(const MachineValue& value, RegisterSet forbidden) const {
    return classes_[value.register_class()] & ~occupied_ & ~forbidden;
  }

  // Leaves the registers of the loop's own values for them to come back to.
  Place pick(RegisterSet free, std::initializer_list<Place> preferences) const {
    for (Place place : preferences) {
      if ((free & set_of(place)) != 0) return place;
    }
    const RegisterSet unwanted = loops_.empty() ? 0 : free & ~loops_.back().registers;
    return first_of(unwanted != 0 ? unwanted : free);
  }

  static Place phi_hint(const MachineValue& value) { return value.phi ? value.phi->hint : home; }

  Position next_call() {
    while (next_call_ < function_.calls.size() && function_.calls[next_call_] < position_) next_call_++;
    return next_call_ < function_.calls.size() ? function_.calls[next_call_] : never;
  }

  Position distance_to_use(const MachineValue& value) const {
    if (value.constant) return value.next_use;  // It costs no store, and little to make again.
    if (!loops_.empty()) {
      const Loop& loop = loops_.back();
      const bool is_used_next_round = value.defined_at < loop.start && value.last_use >= loop.start;
      if (is_used_next_round && value.next_use > loop.end)
        return (loop.end - position_) + (value.last_use - loop.start);
      if (value.next_use > loop.end) return value.next_use + (loop.end - loop.start);
    }
    return value.next_use - position_;
  }

  // Gives a set of free registers that is not empty.
  RegisterSet make_room(int register_class, RegisterSet forbidden) {
    const RegisterSet allowed = classes_[register_class] & ~forbidden;
    if ((allowed & ~occupied_) != 0) return allowed & ~occupied_;
    CHECK(allowed != 0);
    Place victim = first_of(allowed);
    Position farthest = 0;
    for (RegisterSet rest = allowed; rest != 0; rest &= rest - 1) {
      const Position distance = distance_to_use(*contents_[first_of(rest)]);
      if (distance <= farthest) continue;
      farthest = distance;
      victim = first_of(rest);
    }
    evict(victim);
    return set_of(victim);
  }

  void evict(Place place) {
    spill(*contents_[place], place, block_->frequency);
    vacate(place);
  }

  void spill(MachineValue& value, Place from, float frequency) {
    // Even a store that never runs takes room.
    constexpr float cost_of_code = 0.05F;
    if (value.constant || value.is_stored_at_definition) return;
    require_slot(value);
    value.store_cost += frequency + cost_of_code;
    add_move(value, home, from);
  }

  void require_slot(MachineValue& value) {
    if (!std::exchange(value.needs_slot, true)) function_.spilled.push_back(&value);
  }

  void add_move(MachineValue& value, Place to, Place from) {
    moves_.push_back({.to_value = &value, .from_value = &value, .to = to, .from = from});
  }

  std::span<Move> take_moves() {
    if (moves_.empty()) return {};
    const std::span<Move> moves = function_.arena.copy(moves_);
    moves_.clear();
    return moves;
  }

  // Lifetimes.

  void begin_life(MachineValue& value) {
    if (value.is_phi || value.phi) {
      if (!value.ranges || value.ranges->end != position_) {
        value.ranges = function_.arena.make<LiveRange>(position_, 0U, value.ranges);
      }
      value.ranges->end = block_->end + 1;
    }
    if (value.kind != Kind::ref) return;
    value.list_index = references_.size();
    references_.push_back(&value);
  }

  void end_life(MachineValue& value) {
    if (value.ranges) value.ranges->end = position_;
    if (value.place != home) vacate(value.place);
    if (value.kind != Kind::ref || value.constant) return;
    DCHECK(references_[value.list_index] == &value);
    references_.back()->list_index = value.list_index;
    references_[value.list_index] = references_.back();
    references_.pop_back();
  }

  void end_lives(std::span<MachineOperand> operands, Role role) {
    for (MachineOperand& operand : operands) {
      if (operand.is_last_use && operand.role == role) end_life(*operand.value);
    }
  }

  void pass_use(const MachineOperand& operand) const {
    MachineValue& value = *operand.value;
    value.last_use = position_;
    if (operand.next_use > position_) value.next_use = operand.next_use;
  }

  // Instructions.

  void allocate(MachineInstruction& instruction) {
    MachineSite* site = instruction.site;
    const bool is_state_late = site && instruction.is_state_late();
    const RegisterSet kept = place_operands(instruction);
    if (function_.graph.has_vectors) note_vector_registers(instruction);
    if (site && !is_state_late) record(*site);
    end_lives(instruction.operands, Role::input);
    MachineOperand* result = instruction.result;
    const bool is_in_frame = result && result->value->frame_references != 0;
    if (result && !is_in_frame) result->place = choose_result_register(instruction, kept);
    if (is_state_late) record(*site);
    end_lives(instruction.operands, Role::late_input);
    if (result && !result->is_last_use) {
      if (!is_in_frame) occupy(result->place, *result->value);
      begin_life(*result->value);
      if (MachineValue* phi = result->value->phi; phi && phi->hint == home) phi->hint = result->place;
    }
    instruction.moves_before = take_moves();
  }

  void note_vector_registers(MachineInstruction& instruction) {
    for (RegisterSet rest = occupied_; rest != 0; rest &= rest - 1) {
      if (contents_[first_of(rest)]->kind == Kind::vector) instruction.vector_registers |= set_of(first_of(rest));
    }
    function_.vector_registers |= instruction.vector_registers;
  }

  // Places the inputs and the temporaries. Returns the registers that the result must not take.
  RegisterSet place_operands(MachineInstruction& instruction) {
    RegisterSet in_use = instruction.clobbers;
    RegisterSet dying = 0;
    for (MachineOperand& operand : instruction.operands) {
      if (operand.role > Role::late_input) continue;
      in_use |= set_of(operand.value->place);
      if (operand.role == Role::late_input) continue;
      // A plain input may be read from a clobbered register, though its value has been moved to safety.
      operand.place = operand.value->place;
      if (operand.is_last_use) dying |= set_of(operand.place);
    }
    in_use |= evacuate(instruction.clobbers & occupied_ & ~dying, instruction);

    RegisterSet kept = 0;
    for (MachineOperand& operand : instruction.operands) {
      if (operand.role == Role::result) continue;
      if (operand.role == Role::temporary) {
        operand.place = pick(make_room(0, in_use), {});
      } else {
        if (operand.place == home) operand.place = place_input(operand, in_use);
        pass_use(operand);
      }
      in_use |= set_of(operand.place);
      if (operand.role != Role::input) kept |= set_of(operand.place);
    }
    return kept;
  }

  // Returns the registers to which late inputs went.
  RegisterSet evacuate(RegisterSet registers, const MachineInstruction& instruction) {
    RegisterSet taken = 0;
    for (; registers != 0; registers &= registers - 1) {
      const Place from = first_of(registers);
      MachineValue& value = *contents_[from];
      const RegisterSet free = free_registers(value, instruction.clobbers);
      if (free == 0 || value.constant) {
        evict(from);
        continue;
      }
      vacate(from);
      occupy(pick(free, {value.hint}), value);
      add_move(value, value.place, from);
      for (const MachineOperand& operand : instruction.operands) {
        if (operand.value == &value && operand.role == Role::late_input) taken |= set_of(value.place);
      }
    }
    return taken;
  }

  Place place_input(const MachineOperand& operand, RegisterSet in_use) {
    MachineValue& value = *operand.value;
    if (value.place != home || value.frame_references != 0) return value.place;
    if (!operand.needs_register) {
      // Loading pays only if the value is wanted again while it can stay in the register.
      const bool is_wanted_again = !operand.is_last_use && operand.next_use <= std::min(next_call(), block_->end);
      if (value.constant || !is_wanted_again || std::popcount(free_registers(value, in_use)) < 4) return home;
    }
    occupy(pick(make_room(value.register_class(), in_use), {value.hint, phi_hint(value)}), value);
    add_move(value, value.place, home);
    return value.place;
  }

  Place choose_result_register(const MachineInstruction& instruction, RegisterSet kept) {
    const MachineValue& value = *instruction.result->value;
    const Place natural = instruction.result->place;
    if (!instruction.is_call) kept |= instruction.clobbers & ~set_of(natural);
    const RegisterSet free = make_room(value.register_class(), kept);
    // Most instructions overwrite an input.
    Place reused = home;
    for (const MachineOperand& operand : instruction.operands) {
      if (reused == home && operand.role == Role::input && (free & set_of(operand.place)) != 0) reused = operand.place;
    }
    const bool is_for_next_call = value.next_use == next_call();
    return pick(free, {phi_hint(value), natural, is_for_next_call ? value.hint : home, reused, value.hint});
  }

  static void locate(std::span<MachineOperand> state) {
    for (MachineOperand& slot : state) slot.place = slot.value->place;
  }

  void record(MachineSite& site) {
    locate(site.state);
    if (site.needs_roots()) find_roots(site);
    end_lives(site.state, Role::input);
  }

  void find_roots(MachineSite& site) {
    site.roots = function_.arena.make_array<MachineOperand>(references_.size());
    for (size_t i = 0; i < references_.size(); i++) site.roots[i].value = references_[i];
    locate(site.roots);
    for (RegisterSet rest = occupied_; rest != 0; rest &= rest - 1) {
      if (contents_[first_of(rest)]->kind == Kind::ref) site.register_roots |= set_of(first_of(rest));
    }
  }

  // The start of a block.

  void enter(MachineBlock& block) {
    while (!loops_.empty() && loops_.back().end < block.start) loops_.pop_back();
    references_.clear();
    mark_live_in(block);
    for (MachineValue* value : block.live_in) begin_life(*value);
    if (block.ir.predecessors.empty()) {
      for (MachineOperand& argument : block.phis) {
        if (!argument.is_last_use && argument.place != home) occupy(argument.place, *argument.value);
      }
    } else if (block.loop_last) {
      enter_loop(block);
    } else {
      enter_from_predecessors(block);
    }
    for (MachineOperand& phi : block.phis) {
      if (phi.is_last_use) continue;
      MachineValue& value = *phi.value;
      begin_life(value);
      phi.place = value.hint = value.place;
      if (phi.place != home) continue;
      value.is_stored_at_definition = true;
      require_slot(value);
    }
  }

  void mark_live_in(const MachineBlock& block) {
    ++function_.last_mark;
    for (MachineValue* value : block.live_in) value->mark = function_.last_mark;
  }
  bool is_live_in(const MachineValue* value) const { return value && value->mark == function_.last_mark; }

  // Of those that have been allocated: the most frequent, and of equals one without a call.
  const MachineBlock& best_predecessor(const MachineBlock& block) const {
    const MachineBlock* best = nullptr;
    auto weight = [](const MachineBlock& from) { return from.frequency * (from.first_call == never ? 2.5F : 1); };
    for (const Block* predecessor : block.ir.predecessors) {
      const MachineBlock& from = function_.block_of(predecessor);
      if (from.is_allocated && (!best || weight(from) > weight(*best))) best = &from;
    }
    CHECK(best != nullptr);
    return *best;
  }

  bool is_in_register_on_all_edges(const MachineBlock& block, const MachineValue& value) const {
    return std::all_of(block.ir.predecessors.begin(), block.ir.predecessors.end(), [&](const Block* predecessor) {
      const MachineBlock& from = function_.block_of(predecessor);
      return !from.is_allocated || from.at_exit.place_of(value) != home;
    });
  }

  void enter_from_predecessors(MachineBlock& block) {
    const MachineBlock& from = best_predecessor(block);

    const Position horizon = next_call() <= block.end || loops_.empty() ? next_call() : never;
    MachineValue** held = from.at_exit.values;
    for (RegisterSet rest = from.at_exit.occupied; rest != 0; rest &= rest - 1) {
      MachineValue* value = *held++;
      if (!is_live_in(value)) continue;
      // The other edges should not load what a call would only push out again.
      if (is_merge(block) && value->next_use > horizon && !is_in_register_on_all_edges(block, *value)) continue;
      occupy(first_of(rest), *value);
    }
    candidates_.clear();
    add_phi_candidates(block, from);
    std::erase_if(candidates_,
                  [&](const Candidate& phi) { return phi.arrival == home && phi.value->next_use > horizon; });
    seat_candidates(0);
  }

  void add_phi_candidates(const MachineBlock& block, const MachineBlock& from) {
    for (size_t i = 0; i < block.phis.size(); i++) {
      if (block.phis[i].is_last_use) continue;
      candidates_.push_back({.value = block.phis[i].value, .arrival = from.phi_inputs[i].place, .is_phi = true});
    }
  }

  // Values that stay where they are come first, then phis that can take over their input's register.
  void seat_candidates(RegisterSet avoided) {
    for (bool is_phi : {false, true}) {
      for (const Candidate& candidate : candidates_) {
        const bool is_free = (free_registers(*candidate.value, avoided) & set_of(candidate.arrival)) != 0;
        if (candidate.is_phi == is_phi && is_free) occupy(candidate.arrival, *candidate.value);
      }
    }
    for (const Candidate& candidate : candidates_) {
      MachineValue& value = *candidate.value;
      const RegisterSet free = free_registers(value, avoided);
      if (value.place == home && free != 0) occupy(pick(free, {phi_hint(value), value.hint}), value);
    }
  }

  LoopSummary summarize_loop(const MachineBlock& header) const {
    LoopSummary loop{.horizon = header.loop_last->end};
    float calling = 0;
    for (uint32_t order = header.order; order <= header.loop_last->order; order++) {
      const MachineBlock& block = *function_.blocks[order];
      loop.clobbers |= block.clobbers;
      for (int i = 0; i < 2; i++) loop.pressure[i] = std::max(loop.pressure[i], block.pressure[i]);
      if (block.first_call == never) continue;
      loop.has_call = true;
      calling += block.frequency;
      if (calling >= 0.7F * header.frequency) loop.horizon = std::min(loop.horizon, block.first_call);
    }
    return loop;
  }

  void enter_loop(MachineBlock& header) {
    const MachineBlock& from = best_predecessor(header);
    const LoopSummary loop = summarize_loop(header);
    candidates_.clear();
    add_phi_candidates(header, from);
    for (MachineValue* value : header.live_in) {
      if (value->frame_references != 0) continue;
      candidates_.push_back({.value = value, .arrival = from.at_exit.place_of(*value), .is_phi = false});
    }

    // What a round needs for its own results is left free.
    std::array<int, 2> room{};
    for (int i = 0; i < 2; i++) {
      const auto carried = std::count_if(candidates_.begin(), candidates_.end(),
                                         [&](const Candidate& other) { return other.value->register_class() == i; });
      const int needed =
          std::max(loop.pressure[i] - static_cast<int>(carried), std::popcount(loop.clobbers & classes_[i]));
      room[i] = std::popcount(classes_[i]) - std::clamp(needed, 1, 4);
    }
    // A phi that is at home costs a store as well as a load.
    const Position end = header.loop_last->end;
    auto rank = [&](const Candidate& candidate) {
      return std::pair{candidate.is_phi && loop.horizon == end ? 0 : candidate.value->next_use,
                       candidate.value->defined_at};
    };
    std::sort(candidates_.begin(), candidates_.end(),
              [&](const Candidate& left, const Candidate& right) { return rank(left) < rank(right); });
    std::erase_if(candidates_, [&](const Candidate& candidate) {
      const bool is_used = rank(candidate).first <= loop.horizon;
      const bool may_stay = candidate.arrival != home && !loop.has_call;
      return !(is_used || may_stay) || room[candidate.value->register_class()]-- <= 0;
    });
    seat_candidates(loop.clobbers);
    for (const Candidate& candidate : candidates_) candidate.value->hint = candidate.value->place;
    loops_.push_back({.start = header.start, .end = end, .registers = occupied_});
  }

  // Edges.

  void connect_predecessors(const MachineBlock& block) {
    mark_live_in(block);
    for (const Block* predecessor : block.ir.predecessors) {
      CHECK(predecessor->successors.size() == 1);
      connect(function_.block_of(predecessor), block);
    }
  }

  void connect(MachineBlock& from, const MachineBlock& to) {
    for (RegisterSet rest = from.at_exit.occupied | to.at_entry.occupied; rest != 0; rest &= rest - 1) {
      const Place place = first_of(rest);
      MachineValue* leaving = from.at_exit.at(place);
      MachineValue* wanted = to.at_entry.at(place);
      if (leaving == wanted) continue;
      if (is_live_in(wanted)) add_move(*wanted, place, from.at_exit.place_of(*wanted));
      if (is_live_in(leaving) && to.at_entry.place_of(*leaving) == home) spill(*leaving, place, from.frequency);
    }
    for (size_t i = 0; i < to.phis.size(); i++) {
      const MachineOperand& phi = to.phis[i];
      const MachineOperand& input = from.phi_inputs[i];
      if (phi.is_last_use || (phi.place == input.place && (phi.place != home || phi.value == input.value))) continue;
      moves_.push_back({.to_value = phi.value, .from_value = input.value, .to = phi.place, .from = input.place});
    }
    from.exit_moves = take_moves();
  }

  MachineFunction& function_;
  const RegisterClasses classes_;
  const MachineBlock* block_ = nullptr;
  Position position_ = 0;
  size_t next_call_ = 0;
  std::array<MachineValue*, register_count> contents_{};
  RegisterSet occupied_ = 0;
  ArenaVector<Move> moves_;
  ArenaVector<MachineValue*> references_;  // Those that are live.
  ArenaVector<Candidate> candidates_;
  ArenaVector<Loop> loops_;  // Around the current block, the innermost last.
};

}  // namespace

void allocate_registers(MachineFunction& function, const RegisterClasses& classes) {
  RegisterAllocator{function, classes}.run();
}

}  // namespace carafe::compiler
