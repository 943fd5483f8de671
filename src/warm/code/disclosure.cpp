#include "warm/code/disclosure.h"

#include <mutex>

#include "base/hash_map.h"
#include "classfile/control_flow.h"
#include "classfile/stack_effect.h"
#include "runtime/loader.h"
#include "warm/classes/identity.h"

namespace carafe::warm {
namespace {

bool is_unsafe(std::string_view name) { return name == "jdk/internal/misc/Unsafe" || name == "sun/misc/Unsafe"; }

bool tells_layout(std::string_view owner, std::string_view method) {
  return is_unsafe(owner) && (method.ends_with("Offset") || method == "arrayIndexScale");
}

bool is_arithmetic(std::string_view owner, std::string_view descriptor) {
  constexpr std::string_view owners[] = {"java/lang/Math", "java/lang/Integer", "java/lang/Long", "java/lang/Float",
                                         "java/lang/Double"};
  return std::ranges::count(owners, owner) != 0 && descriptor[1] != ')' &&
         descriptor.find_first_of("L[") == std::string_view::npos;
}

// Finds the static fields that <clinit> computes from constants and the layout of objects alone. A slot, local or
// field is tainted once anything else flows into it, or if two instructions write it: a loop could count up to a
// secret.
class Taint {
 public:
  explicit Taint(const Class& type) : type_(type), fields_(type.fields.size()) {}

  std::vector<bool> find_determined_fields() {
    if (const Method* initializer = type_.find_declared_method("<clinit>", "()V")) analyze(initializer->code());
    std::vector<bool> determined;
    for (const Variable& field : fields_) determined.push_back(field.is_clean());
    return determined;
  }

 private:
  enum class State : uint8_t { clean, tainted };
  struct Variable {
    bool is_clean() const { return writer && !is_tainted; }

    std::optional<uint32_t> writer;
    bool is_tainted = false;
  };

  void analyze(Code code) {
    Arena arena;
    const ControlFlow flow(code, arena);
    locals_.resize(code.max_locals());
    // What a block finds on the stack is tainted, and lies below the middle.
    stack_.resize((2 * code.max_stack()) + 1);
    do {
      has_spread_ = false;
      for (const BasicBlock* block : flow.reverse_post_order()) {
        std::ranges::fill(stack_, State::tainted);
        depth_ = code.max_stack();
        for (Instruction instruction : Instructions(code.instructions(), block->start, block->end)) run(instruction);
      }
    } while (has_spread_);
  }

  Variable* own_field(Instruction instruction) {
    const ClassFile& file = type_.file;
    const NameAndType member = file.member(instruction.constant_index());
    const Field* field = type_.find_declared_field(member.name, member.descriptor);
    const bool is_own = field && field->is_final() && owner_of(instruction) == file.name();
    return is_own ? &fields_[field - type_.fields.data()] : nullptr;
  }

  std::string_view owner_of(Instruction instruction) const {
    return type_.file.class_name(type_.file.member_class_index(instruction.constant_index()));
  }

  void write(Variable& variable, Instruction instruction, bool is_clean) {
    if (!variable.writer) variable.writer = instruction.bci();
    if (!is_clean || variable.writer != instruction.bci()) has_spread_ |= !std::exchange(variable.is_tainted, true);
  }

  bool gives_clean(Instruction instruction, bool has_clean_operands) {
    const Bytecode code = instruction.code();
    if (code >= Bytecode::ldc && code <= Bytecode::ldc2_w) {
      return type_.file.tag(instruction.constant_index()) != ConstantTag::dynamic;
    }
    if (instruction.loads_local()) return locals_[instruction.local_index()].is_clean();
    if (code == Bytecode::getstatic) {
      const Variable* field = own_field(instruction);
      return field ? field->is_clean() : is_unsafe(owner_of(instruction));
    }
    if (code == Bytecode::invokevirtual || code == Bytecode::invokestatic) {
      const NameAndType method = type_.file.member(instruction.constant_index());
      return tells_layout(owner_of(instruction), method.name) ||
             (has_clean_operands && is_arithmetic(owner_of(instruction), method.descriptor));
    }
    const bool computes = code <= Bytecode::sipush || (code >= Bytecode::iadd && code <= Bytecode::dcmpg);
    return has_clean_operands && (computes || code == Bytecode::newarray || code == Bytecode::anewarray);
  }

  void run(Instruction instruction) {
    const std::span operands = std::span(stack_).first(depth_).last(operand_slots(type_.file, instruction));
    const bool are_clean = std::ranges::count(operands, State::tainted) == 0;
    if (instruction.stores_local() || instruction.code() == Bytecode::iinc) {
      write(locals_[instruction.local_index()], instruction, are_clean);
    }
    if (Variable* field = instruction.code() == Bytecode::putstatic ? own_field(instruction) : nullptr) {
      write(*field, instruction, are_clean);
    }
    depth_ = simulate(type_.file, instruction, stack_.data(), depth_,
                      [&](BasicType) { return gives_clean(instruction, are_clean) ? State::clean : State::tainted; });
  }

  const Class& type_;
  std::vector<Variable> fields_;
  std::vector<Variable> locals_;
  std::vector<State> stack_;
  uint32_t depth_ = 0;
  bool has_spread_ = false;
};

bool is_determined(const Field& field) {
  constexpr size_t most_remembered_classes = 4096;
  static std::mutex mutex;
  static auto& by_content = *new HashMap<uint64_t, std::vector<bool>>;
  Class& holder = *field.holder;
  const uint64_t key = content_digest(holder).low;
  std::scoped_lock lock(mutex);
  if (by_content.size() == most_remembered_classes) by_content.clear();
  auto found = by_content.find(key);
  if (found == by_content.end()) found = by_content.emplace(key, Taint(holder).find_determined_fields()).first;
  return found->second[&field - holder.fields.data()];
}

// The final fields of these describe classes and their members. A bound method handle's species holds a program's data.
bool describes_code(const Field& field) {
  const std::string_view name = field.holder->name;
  if (name.starts_with("java/lang/invoke/")) return !name.starts_with("java/lang/invoke/BoundMethodHandle$Species");
  return name == "java/lang/Class" || name == "java/lang/Enum" || name.starts_with("java/lang/reflect/") ||
         name.starts_with("jdk/internal/reflect/") ||
         (name.starts_with("java/util/concurrent/atomic/") && field.name() == "offset");
}

}  // namespace

Openness openness_of(const Field& field, Openness holder) {
  const bool is_jdk = field.holder->loader->is_bootstrap();
  // A boolean tells no more than the profile of the branch that tests it.
  if (field.type == BasicType::boolean) return Openness::sized;
  // These describe species and operators. A vector's lanes are in a field of another package.
  if (is_jdk && field.holder->name.starts_with("jdk/incubator/vector/")) return Openness::sized;
  if (!field.is_static()) {
    if (holder == Openness::literal) return holder;
    return is_jdk && describes_code(field) ? Openness::sized : Openness::closed;
  }
  const bool is_string = field.descriptor() == "Ljava/lang/String;";
  const bool is_array = field.descriptor().starts_with('[');
  if (field.type == BasicType::reference && !is_string && !is_array) return Openness::closed;
  if (is_array && is_jdk) return Openness::sized;
  if (field.info->constant_value_index == 0 && !is_determined(field)) return Openness::closed;
  return is_string ? Openness::literal : Openness::sized;
}

}  // namespace carafe::warm
