// The result of a compilation, as data that holds no address: bytes, the symbolic links that they read, and a record
// for each site, which is a place where the VM may find the code stopped.
#pragma once

#include <span>
#include <vector>

#include "base/function_ref.h"
#include "classfile/descriptor.h"

namespace carafe {

// One word of the table that installed code reads.
struct Link {
  enum class Kind : uint32_t {  // NOLINT(performance-enum-size): links are stored, so they have no padding.
    class_,                     // The Class*.
    method,                     // The Method*.
    object,                     // A reference, which the collector updates.
    stub,                       // Its address.
    function,                   // The address of a C++ function.
    budget,                     // What tiers 2 and 3 count down.
    zero,                       // A word that the code may change.
  };
  static constexpr int kind_count = static_cast<int>(Kind::zero) + 1;

  Kind kind;
  // A stub's or a function's number, or the number by which this compilation's queries know the class, method or
  // object.
  uint32_t subject;
};

// Installing adds a number to the four bytes at `offset`.
struct Relocation {
  enum class Kind : uint8_t {
    link_word,     // The distance from the field's end to the link's word in the table.
    stub_code,     // The distance from the field's end to the stub.
    class_index,   // The class's index.
    class_header,  // The header of a new instance of the class.
    gate,          // Nothing if the gate with the number `link` is open. Otherwise the field ends a call that traps.
    llvm_loops,    // Nothing. LLVM made some of the code, and a loop that faults after `offset` goes on there.
  };

  uint32_t offset;
  uint32_t link : 24;
  Kind kind : 8;
};

// Where a frame keeps the content of one local variable or operand slot, in the form of object/value.h.
struct ValueSource {
  enum class Kind : uint8_t {
    dead,
    register_,       // General registers have their own numbers, and floating-point ones follow them.
    stack,           // In words from the frame pointer.
    constant,        // The bits themselves.
    object,          // The index of a link.
    virtual_object,  // Counted from the first of the site's.
  };

  Kind kind = Kind::dead;
  int64_t number = 0;

  bool operator==(const ValueSource&) const = default;
};

enum class SiteKind : uint8_t {
  call,       // The return address of a call that keeps no register.
  slow_path,  // The return address of a call that keeps all registers.
  trap,       // The return address of a call that deoptimises at once.
  fault,      // Like a trap, for an instruction that may fault. Its offset is one past the instruction's start.
};

inline constexpr uint32_t no_scope = 0;

struct Site {
  // In place of a landing pad: an exception is to be thrown in the interpreter.
  static constexpr uint32_t deoptimizes_on_throw = 1;

  SiteKind kind;
  // Whether the innermost instruction is done but for pushing its result. Otherwise it has not begun.
  bool resumes_after = false;
  uint8_t reason = 0;                   // Of a trap or a fault; the compiler gives it its meaning.
  BasicType result = BasicType::void_;  // Of a call.
  uint32_t scope = no_scope;            // The innermost.
  uint32_t virtual_objects = no_scope;  // The last; see Scope. With these, a trap or a fault has roots too.
  uint32_t landing_pad = 0;             // Where a call's exception is taken, or zero; or where a detour leads.
  uint32_t register_roots = 0;          // A bit for each general register that holds a reference.
};

// One activation at a site. For a caller, `bci` is that of the invoke instruction, whose operands are off the stack.
//
// An object that deoptimisation is to build has the same record. `caller` is then the object before it, `method` is the
// link of its class, and `bci` is an array's length. Its locals are the offset, BasicType and value of each field.
struct Scope {
  uint32_t caller = no_scope;
  uint32_t method;  // The index of a link.
  uint32_t bci;
  uint32_t lock_count;  // The monitors that this activation has in the lock stack.
  uint32_t local_count;
  uint32_t stack_depth;
  // If not zero, the activation's monitors: a dead value for each in the lock stack, or else a virtual object.
  uint32_t lock_slot_count;
};

// Reads what SiteTableWriter wrote: a sorted index of the sites, then records of variable-length numbers.
class SiteTable {
 public:
  struct Entry {
    uint32_t offset;  // In the code.
    uint32_t record;
  };

  SiteTable(std::span<const Entry> entries, std::span<const uint8_t> records) : entries_(entries), records_(records) {}

  std::span<const Entry> entries() const { return entries_; }
  // Null unless there is a site at that offset. May be called in a signal handler.
  const Entry* find(uint32_t offset) const;
  Site site(const Entry& entry) const;
  // Gives each stack slot that holds a reference, in words from the frame pointer.
  void for_each_stack_root(const Entry& entry, FunctionRef<void(int32_t)> visit) const;

  Scope scope(uint32_t scope) const;
  // The locals, then the operands from the bottom, then the lock slots.
  void for_each_value(uint32_t scope, FunctionRef<void(ValueSource)> visit) const;

 private:
  std::span<const Entry> entries_;
  std::span<const uint8_t> records_;
};

class SiteTableWriter {
 public:
  // Returns the number by which sites and callees name the scope. It is `likely_equal` if that scope is the same.
  uint32_t add_scope(const Scope& scope, std::span<const ValueSource> values, uint32_t likely_equal = no_scope);
  // Offsets must ascend.
  void add_site(uint32_t offset, const Site& site, std::span<const int32_t> stack_roots);

  SiteTable table() const { return {entries_, records()}; }
  std::span<const uint8_t> records() const { return {records_.data(), size_}; }

 private:
  uint8_t* reserve(size_t numbers);

  std::vector<SiteTable::Entry> entries_;
  std::vector<uint8_t> records_ = {0};  // No record has the number no_scope.
  size_t size_ = 1;
};

// A CompiledCode, or one that an earlier run stored.
struct CodeView {
  std::span<const uint8_t> bytes;
  std::span<const Link> links;
  std::span<const Relocation> relocations;
  std::span<const SiteTable::Entry> site_entries;
  std::span<const uint8_t> site_records;
  uint32_t frame_size;
  bool outlives_vm;  // The sites may then be used where they lie.
};

struct CompiledCode {
  // Invalidation overwrites this many bytes at each call and slow-path site, so no two of them are closer.
  static constexpr uint32_t patch_size = 5;
  static constexpr uint32_t alignment = 32;

  CodeView view() const {
    return {bytes, links, relocations, sites.table().entries(), sites.records(), frame_size, false};
  }

  std::vector<uint8_t> bytes;  // Entered at the start.
  std::vector<Link> links;     // The first is the method that was compiled.
  std::vector<Relocation> relocations;
  SiteTableWriter sites;
  uint32_t frame_size = 0;  // In bytes, from the frame pointer down to the stack pointer.
};

}  // namespace carafe
