// Turns one activation's bytecode into nodes, by running it on SSA values. An inlined call has a parser of its own.
//
// Blocks are parsed in reverse post-order, and only those that control can still reach once branches are folded. So
// when a block's turn comes all its forward edges are known, and it needs a phi only where they differ. A loop's
// header gets phis for the locals that the loop writes. The hard case is a loop with two entries, where that is not
// enough: it is noticed at the offending edge, and the build starts over with phis everywhere in that method.
#pragma once

#include "compiler/builder/graph_builder.h"
#include "compiler/builder/method_analysis.h"
#include "compiler/builder/scope_profile.h"

namespace carafe::compiler {

struct Intrinsic;
struct VectorClass;

// A local or operand in which a loop carries objects of one class of the Vector API.
struct CarriedVector {
  uint32_t header_bci;
  uint32_t slot;
  ClassId type;
  const CarriedVector* next;
};

// What a build has learnt about a method. It outlasts a restart.
struct MethodNotes {
  const MethodAnalysis* analysis;
  const Intrinsic* intrinsic;
  bool is_looked_up;  // Among the intrinsics.
  bool has_irregular_loops;
  bool compares_vectors;  // By identity, here or in what is inlined. Its loops then carry the objects.
  const CarriedVector* carried_vectors;
  std::string_view refusal;  // Why it cannot be parsed.
};

// What the parsers of one attempt share.
struct Build {
  MethodNotes& notes_on(MethodId method);

  Emitter emit;
  const CompileTask& task;
  Limits& limits;
  ArenaVector<MethodNotes*>& notes;
  uint32_t parsed_bytes = 0;
  uint32_t forced_bytes = 0;  // Those among them that the class library wants inlined, as in method handles.
  bool lacks_profile = false;
  bool is_abandoned = false;  // The notes say why.
};

using Arguments = std::span<Node* const>;

class Parser {
 public:
  Parser(Build& build, MethodId method, const MethodAnalysis& analysis, Parser* caller, float frequency);

  // For the outermost method.
  void parse_from_start();
  void parse_from_loop(uint32_t bci, uint32_t lock_count);

  // The rest of this part is for intrinsics.
  Emitter& emit;
  Graph& graph;
  VmQuery& vm;

  bool has_trapped(Reason reason) const { return vm.has_trapped(method_, bci_, reason); }
  // Each leaves the current instruction to the interpreter, unless all is well.
  void trap(Reason reason);
  void guard(Test test, Reason reason);
  // Throws, or lets the interpreter throw, if the value is null. Gives it as one that is not.
  Node* null_checked(Node* value);
  // What is known of `value` once it has passed for an instance of `bound`.
  Node* cast(Node* value, ClassId bound);
  // The length has been checked.
  Node* allocate(ClassId type, Node* length = nullptr);
  // Stands for all of the current instruction, whose operands have been popped.
  Node* call_runtime(Function function, Type type, std::initializer_list<Node*> arguments);
  Node* call_java(Op op, CallTarget target, Arguments arguments);
  // Builds a faster way for when the test holds and a way that always works, as far as the profile calls for each.
  void take_shortcut(Test applies, FunctionRef<void()> shortcut, FunctionRef<void()> general);
  bool has_profile() const { return build_.task.tier >= Tier::profiling; }
  FrameState* state_before();
  // The lanes of what should be an object of that class. If it is not, the code goes on in the interpreter, at `state`.
  Node* unbox_vector(Node* object, const VectorClass& expected, FrameState* state);
  // A place at which the vectors that have been boxed so far can be allocated.
  void checkpoint_vectors(FrameState* state);
  // The method that called this one, if this one was inlined.
  const MethodFacts* caller() const { return caller_ ? &caller_->facts_ : nullptr; }
  const MethodFacts& method() const { return facts_; }

 private:
  struct Frame {
    std::span<Node*> slots;  // The locals, then the stack; as in FrameState.
    uint32_t top;            // The first free slot.
    uint32_t lock_count;
    Node* newest_lock;  // If it is known.
  };
  struct Edge {
    Block* block;  // Not yet ended.
    Frame frame;
  };
  enum class Stage : uint8_t { waiting, peeling, peeled, parsed };
  struct Target {
    explicit Target(Arena& arena) : edges(arena) {}

    ArenaVector<Edge> edges;
    Stage stage = Stage::waiting;
    Block* header = nullptr;  // If it takes edges after it has been parsed,
    Frame header_frame{};     // with these values.
  };

  // parser.cpp: blocks and edges.
  Node* parse_inlined(Arguments arguments);
  void enter(Arguments arguments);
  void parse_blocks();
  void parse_up_to(uint32_t last_order);
  void peel_loop(const BasicBlock& header, Target& target);
  void parse_block(const BasicBlock& block);
  void merge(std::span<const Edge> edges);
  void open_loop(const BasicBlock& block, Target& target);
  void close_loop(const BasicBlock& block, Target& target);
  void flow_to(const BasicBlock& block);
  void flow_along(Block* from, const BasicBlock& block);

  void parse_switch(const Instruction& instruction);
  void parse_return(Node* value);
  Node* leave();
  void checkpoint(uint32_t bci);
  void poll(const BasicBlock& header);
  void refuse(std::string_view why);
  Frame copy_of(const Frame& frame) const;
  Target& target_of(const BasicBlock& block);
  FrameState* make_state(uint32_t bci, uint32_t top, Resume resume);

  FrameState* state_after();

  // parse_values.cpp: locals, the stack and arithmetic.
  void parse_instruction(const Instruction& instruction);
  void push(Node* value);
  Node* pop(Kind kind);
  void access_local(const Instruction& instruction);
  void duplicate(uint32_t count, uint32_t under);
  void parse_arithmetic(const Instruction& instruction);
  void parse_three_way_compare(const Instruction& instruction);
  void parse_conditional(const Instruction& instruction);
  Node* constant(Constant constant);

  // parse_objects.cpp: fields, arrays, types and allocation.
  // Gives false if the code after it cannot be reached.
  bool require_initialized(ClassId type);
  Node* load_field(Node* object, const FieldFacts& field);
  void access_field(const Instruction& instruction);
  void load_element(BasicType type);
  void store_element(BasicType type);
  Node* check_index(Node* array, Node* index);
  void check_store(Node* array, Node* value);
  void test_type(const Instruction& instruction);
  void new_instance(const Instruction& instruction);
  void new_array(ClassId type);
  void new_small_matrix(ClassId type);
  void new_multi_array(const Instruction& instruction);

  // parse_exceptions.cpp: checks, handlers and monitors.
  void check(Test test, Reason reason, std::initializer_list<Node*> details = {});
  Node* refine_everywhere(Node* value, Type type);
  bool is_covered() const;
  Node* add_call(Node* call, FrameState* state);
  Node* add_safepoint(Node* node, FrameState* state);
  void parse_throw(Node* exception);
  void throw_here(Node* exception);
  void dispatch_exceptions();
  void throw_in_interpreter(Node* exception, FrameState* state);
  void enter_monitor(Node* object, uint32_t next_bci);
  void exit_monitor(Node* object);

  // parse_calls.cpp: calls.
  void parse_invoke();
  Node* invoke(CallFacts call, std::span<Node*> arguments);
  MethodId devirtualize(const CallFacts& call, Node*& receiver);
  void construct_object(Node* object);
  // `share` is the part of the instruction's runs that this call stands for.
  Node* invoke_directly(MethodId method, std::span<Node*> arguments, float share = 1);

  Type declared_type(MethodId method, std::string_view descriptor);

  // parse_vectors.cpp: the Vector API's objects where control flow meets.
  std::optional<VectorClass> unbox_arrivals(std::span<Emitter::Arrival> arrivals);
  void merge_with_vectors(std::span<const Edge> edges, const BasicBlock& block);
  Node* join_returns_with_vectors();
  // These give the slots of the loop's phis that are to be vectors, and box those again.
  std::span<const VectorClass*> unbox_before_loop(const BasicBlock& header, const BitSet& written);
  void box_slots(std::span<const VectorClass* const> classes, uint32_t bci);
  // Gives false if the build must start over, as the loop carries a vector that its header did not expect.
  bool unbox_for_next_round(const BasicBlock& header, const Target& target);
  // Gives false if the build must start over, as one of the two may be a loop's copy of the other.
  bool may_compare_identities(Node* left, Node* right);

  // parse_gates.cpp
  // Where a gate goes if what follows it gets a doubtful answer.
  struct GatePlace {
    Block* block;
    size_t position;
    FrameState* state;  // Null once the gate is there,
    uint32_t gate;      // with this number.
  };
  GatePlace* first_gate_place() const;
  bool needs_gate_place() const { return gate_place_ && emit.is_reachable() && emit.block != gate_place_->block; }
  void place_gate(FrameState* state);
  void fill_gate();

  // parse_inlining.cpp
  std::optional<Node*> try_to_inline(MethodId method, Arguments arguments, float share);
  std::string_view judge_inlining(MethodId method, Arguments arguments, float frequency);
  std::string_view weigh_inlining(MethodId method, uint32_t size, Arguments arguments, float frequency,
                                  bool is_in_loop);
  bool is_other_way_to_result(MethodId method) const;
  void report_inlining(MethodId method, std::string_view verdict) const;

  // parse_profiled.cpp
  struct SeenClass {
    ClassId type;
    float share;
  };
  struct SeenClasses {
    SeenClass rows[counted_classes];
    size_t count = 0;
    bool is_complete = false;  // The code may trap for any other.
  };
  void count_entry();
  void spend_budget(uint32_t bci, int32_t amount);
  std::optional<uint32_t> test_before_unseen_loop(const BasicBlock& header) const;
  void count_round(const BasicBlock& header);
  void count_down_stress(uint32_t bci);
  bool may_prune(uint64_t evidence) const;
  void settle_flag_for_trap(const Test& test);
  void branch(Test test);
  void leave_switch(Block& from, std::span<const BasicBlock* const> targets);
  SeenClasses seen_classes(Node* object);
  Node* speculate_on_class(Node* object, ClassId wanted);
  Node* invoke_by_profile(const CallFacts& call, std::span<Node*> arguments);

  Build& build_;
  Parser* const caller_;
  const MethodId method_;
  const MethodFacts& facts_;
  const MethodAnalysis& analysis_;
  const uint32_t local_count_;
  const uint32_t depth_;  // Of inlining, without the levels that were forced.

  const ScopeProfile profile_;
  GatePlace* gate_place_ = first_gate_place();  // It dominates what is being parsed.

  Frame frame_;
  const BasicBlock* block_ = nullptr;
  uint32_t bci_ = 0;
  uint32_t next_bci_ = 0;
  uint32_t top_before_ = 0;  // Popping leaves a slot as it is, so the state before the instruction can still be had.
  FrameState* state_before_ = nullptr;
  FrameState* state_after_ = nullptr;

  std::span<Target*> targets_;  // By order.
  BitSet pending_;              // The orders of the blocks that have been reached and not parsed.
  ArenaVector<Edge> thrown_;    // In the current block; the exception is alone on the stack.
  uint32_t thrown_bci_ = 0;
  ArenaVector<Emitter::Arrival> returns_;
  uint32_t return_bci_ = 0;  // Of any one of them.
  ArenaVector<Emitter::Arrival> unwinds_;
};

}  // namespace carafe::compiler
