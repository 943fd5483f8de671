// A method as machine instructions whose values have no registers yet. It is still in SSA form.
//
// An instruction is a list of operands, which is all that the allocator sees, and a closure that assembles it once the
// operands have their places. A value is either in one register or at home: in its stack slot, or for a constant
// nowhere, since that can be made again.
#pragma once

#include <array>

#include "compiler/ir/graph.h"
#include "machine/compiled_code.h"

namespace carafe::compiler {

// Registers are numbered as in ValueSource.
using Place = uint8_t;
using RegisterSet = uint32_t;
inline constexpr Place register_count = 32;
inline constexpr Place home = register_count;

constexpr RegisterSet set_of(Place place) { return static_cast<RegisterSet>(uint64_t{1} << place); }

inline constexpr int32_t vector_words = vector_size / sizeof(uint64_t);

// Instructions are counted from one, in the order of allocation.
using Position = uint32_t;
inline constexpr Position never = UINT32_MAX / 2;

struct MachineBlock;

// From a definition or a block's start, up to but not including a last use or the next block's start.
struct LiveRange {
  Position start;
  Position end;
  LiveRange* earlier;
};

struct MachineValue {
  const Node* constant = nullptr;
  MachineValue* phi = nullptr;  // One that takes this value.
  Kind kind = Kind::none;
  bool is_phi = false;
  // Of an array of references in the frame: its length. The value is never in a register, and `slot` is its first word.
  uint8_t frame_references = 0;
  Place hint = home;  // A register in which the value would save a move.

  // The allocator's results. A value with a slot is stored either once, where it is defined, or whenever it leaves a
  // register.
  bool needs_slot = false;
  bool is_stored_at_definition = false;
  int32_t slot =
      0;  // In words from the frame pointer; a vector's lowest. Preset for an argument that arrives on the stack.

  LiveRange* ranges = nullptr;         // The latest first. Only of a phi, or of what a phi takes.
  MachineValue* slot_owner = nullptr;  // Another value whose slot this one shares.

  // From liveness. The value lives only between these positions.
  MachineBlock* block = nullptr;
  Position defined_at = 0;
  Position live_until = 0;

  // Scratch, which changes as the passes walk the code.
  Place place = home;
  Position next_use = never;  // Frame states do not count as uses.
  Position last_use = 0;
  uint32_t mark = 0;
  uint32_t list_index = 0;
  float store_cost = 0;

  int register_class() const { return static_cast<int>(is_floating(kind) || kind == Kind::vector); }
};

struct MachineOperand {
  enum class Role : uint8_t {
    input,       // Read before the instruction writes anything but temporaries, so the result may take its register.
    late_input,  // Intact until the instruction is over.
    temporary,   // A general register.
    result,
  };

  MachineValue* value = nullptr;
  Position next_use = never;  // Of the value, after this one.
  Role role = Role::input;
  bool needs_register = false;
  bool is_last_use = false;
  // Set by the allocator. Before that, a result may name the register in which the instruction leaves it.
  Place place = home;
};

struct Move {
  MachineValue* to_value;  // Differs from `from_value` only for a phi.
  MachineValue* from_value;
  Place to;
  Place from;
};

// What the VM must know if it finds the code stopped at an instruction.
struct MachineSite {
  const Node* node;  // Has the state.
  SiteKind kind;
  bool checks_null = false;         // Of a trap whose instruction may also fault, with the same state.
  std::span<MachineOperand> state;  // The values in all its frames, once each, but for constants.
  std::span<const Node*> virtual_objects;
  std::span<MachineOperand> roots;  // The live references, but for constants.
  RegisterSet register_roots = 0;
  uint32_t scope = no_scope;
  uint32_t last_virtual_object = no_scope;

  bool is_safepoint() const { return kind < SiteKind::trap; }
  // Building the virtual objects may collect.
  bool needs_roots() const { return is_safepoint() || !virtual_objects.empty(); }
};

struct MachineInstruction {
  // The second argument is the CPU's emitter.
  using Assemble = void (*)(const MachineInstruction& instruction, void* emitter);

  Assemble assemble = nullptr;
  MachineInstruction* next = nullptr;
  MachineInstruction* previous = nullptr;
  std::span<MachineOperand> operands;
  MachineOperand* result = nullptr;  // One of the operands.
  MachineSite* site = nullptr;
  const Node* origin = nullptr;  // For the Explainer.
  std::span<Move> moves_before;  // One after the other.
  // Destroyed once the plain inputs have been read. A trap or a fault must come before the result is written.
  RegisterSet clobbers = 0;
  RegisterSet vector_registers = 0;  // Those that hold a vector as it begins. No stub keeps more than a word of them.
  bool is_call = false;

  bool is_state_late() const { return site->is_safepoint() || clobbers != 0; }
};

// What the registers hold at one point.
struct RegisterContents {
  MachineValue* at(Place place) const {
    return (occupied & set_of(place)) == 0 ? nullptr : values[std::popcount(occupied & (set_of(place) - 1))];
  }
  Place place_of(const MachineValue& value) const {
    RegisterSet rest = occupied;
    for (MachineValue** held = values; rest != 0 && *held != &value; held++) rest &= rest - 1;
    return std::countr_zero(rest);
  }

  RegisterSet occupied = 0;
  MachineValue** values = nullptr;  // In the order of their registers.
};

struct MachineBlock {
  MachineBlock(Arena& arena, Block& block) : ir(block), live_in(arena) {}

  Block& ir;
  // The values that the block starts with, and where: its phis, or the method's arguments.
  std::span<MachineOperand> phis;
  MachineInstruction* first = nullptr;
  MachineInstruction* last = nullptr;
  // What the block gives to the phis of its only successor.
  std::span<MachineOperand> phi_inputs;
  std::span<Move> exit_moves;  // All at once, before the last instruction.

  uint32_t order = 0;  // Its index in MachineFunction::blocks.
  bool is_cold = false;
  float frequency = 0;                // An estimate, relative to the entry's.
  float successor_weight = 0;         // The sum over its edges.
  MachineBlock* loop_last = nullptr;  // Of a loop header: the last block that returns to it and is no colder.

  // From liveness.
  Position start = 0;  // Of the phis; the instructions follow.
  Position end = 0;    // Of the last instruction.
  Position first_call = never;
  RegisterSet clobbers = 0;            // Not counting calls.
  std::array<int, 2> pressure{};       // The most values that are live at once, by register class.
  ArenaVector<MachineValue*> live_in;  // Without its phis, and without constants.
  uint32_t mark = 0;

  bool is_allocated = false;
  RegisterContents at_entry;
  RegisterContents at_exit;
};

struct MachineFunction {
  // Makes the blocks, with no instructions yet.
  explicit MachineFunction(Graph& graph);

  MachineBlock& block_of(const Block* block) const { return *blocks_by_id[block->id]; }
  // Where a vector that is in a register waits while a stub runs.
  int32_t save_slot(Place place) const {
    return first_save_slot + (vector_words * std::popcount(vector_registers & (set_of(place) - 1)));
  }

  Graph& graph;
  Arena& arena;
  std::span<MachineValue*> values;  // By node id.
  std::span<MachineBlock*> blocks_by_id;
  // In the order of allocation: reverse postorder, but with the cold blocks at the end.
  ArenaVector<MachineBlock*> blocks;
  ArenaVector<Position> calls;         // Ascending.
  ArenaVector<MachineValue*> spilled;  // The values that need a slot.
  uint32_t slot_count = 0;             // The words of the `stack_array`s come first.
  RegisterSet vector_registers = 0;    // Those of all instructions.
  int32_t first_save_slot = 0;
  uint32_t last_mark = 0;
};

// The registers that may be allocated, by register class.
using RegisterClasses = std::array<RegisterSet, 2>;

// Sets each block's frequency and temperature.
void estimate_frequencies(const MachineFunction& function);
// How likely the edge is, once its source has been reached.
float probability_of(const MachineFunction& function, const Block& from, const Block& to);

// The passes, in their order. Instruction selection comes before them, and assembly after.
void analyze_liveness(MachineFunction& function);
void allocate_registers(MachineFunction& function, const RegisterClasses& classes);
void assign_spill_slots(MachineFunction& function);
// The blocks as they are to lie in the code, without those that would only jump on.
ArenaVector<MachineBlock*> lay_out_blocks(MachineFunction& function);

// Where a jump to the block may go instead. Only after slots are assigned.
MachineBlock& jump_target(const MachineFunction& function, const Block* block);

}  // namespace carafe::compiler
