// Installed code: putting a CompiledCode into executable memory, finding it by pc, invalidating and freeing it.
#pragma once

#include <bitset>

#include "machine/code_space.h"
#include "machine/compiled_code.h"
#include "runtime/engine.h"
#include "runtime/lifetime.h"

namespace carafe {

struct InlineCache;

// Says what a compilation's links name. It must not reach a safepoint.
class LinkSubjects {
 public:
  virtual Class& class_of(uint32_t subject) = 0;
  virtual Method& method_of(uint32_t subject) = 0;
  virtual Ref<Object> object_of(uint32_t subject) = 0;
  virtual const void* function_of(uint32_t subject) = 0;
  virtual bool is_open(uint32_t /*gate*/) { return true; }

 protected:
  ~LinkSubjects() = default;
};

// Never moves. It may be freed in any pause, unless it has a frame. It keeps no class loaded, but goes with the first
// of those that it names.
class InstalledCode : public CodeBlob {
 public:
  // Null if the code cache is full. The calling thread is running, and reaches no safepoint here. Nothing calls the
  // code until its entry is stored in a Method. `owner` is the caller's own. The code also relies on the `consulted`
  // classes.
  static InstalledCode* install(const CodeView& code, LinkSubjects& subjects, void* owner,
                                std::span<Class* const> consulted = {});
  // Null unless `pc` is in installed code. May be called in a signal handler.
  static InstalledCode* at(const void* pc);
  // The world is stopped.
  static std::span<InstalledCode* const> all();

  // Makes each frame of the code deoptimise when it next continues. The world is stopped, and no Method has this entry
  // any longer. Code that is merely replaced, or that traps too often, needs no more than a new entry in its Method.
  void invalidate();
  bool is_valid() const { return is_valid_; }

  // In a pause: first each piece is condemned, then those who know of it forget it, then all are freed.
  void condemn() { is_condemned_ = true; }
  bool is_condemned() const { return is_condemned_; }
  static void free_condemned();

  void note_use() { is_used_ = true; }
  // Whether the code has been used, or installed, since this was last asked.
  bool take_use() { return std::exchange(is_used_, false); }

  // Those of the classes that it names and that might be unloaded; or else the permanent one.
  std::span<Lifetime* const> lifetimes() const { return roots_.owners; }
  // True if it names or consulted the class, and for a few others.
  bool may_rely_on(const Class& type) const { return classes_[type.index % classes_.size()]; }
  void replace_methods(FunctionRef<Method*(Method*)> replacement);
  void for_each_inline_cache(FunctionRef<void(InlineCache&)> visit);

  // Sets what code of tiers 2 and 3 may spend before it traps.
  void set_budget(int32_t amount) {
    if (budget_) *budget_ = static_cast<uint32_t>(amount);
  }

  bool has_llvm_code() const { return llvm_recovery_ != 0; }
  // Where a thread goes on whose fault at `pc` is in a loop from LLVM that may have one, or else null. The code does
  // without such loops from then on. May be called in a signal handler.
  const void* recover_from_llvm_fault(const void* pc) {
    if (!has_llvm_code() || pc < start + llvm_recovery_) return nullptr;
    set_budget(-1);
    return start + llvm_recovery_;
  }

  const uint8_t* entry() const { return start; }
  uint32_t frame_size() const { return frame_size_; }
  void* owner() const { return owner_; }
  Method& method() const { return linked_method(0); }
  Method& linked_method(uint32_t link) const { return *std::bit_cast<Method*>(links_[link]); }
  uint64_t link_word(uint32_t link) const { return links_[link]; }
  const SiteTable& sites() const { return sites_; }

 private:
  using ClassFilter = std::bitset<256>;

  explicit InstalledCode(SiteTable sites) : CodeBlob{.kind = CodeKind::compiled}, sites_(sites) {}

  bool place(const CodeView& code, LinkSubjects& subjects);
  void relocate(const Relocation& relocation, LinkSubjects& subjects);
  void call_deoptimizer_at(uint32_t offset);
  bool has_link(size_t index, Link::Kind kind) const { return link_kinds_[index] == static_cast<uint8_t>(kind); }

  uint32_t frame_size_ = 0;
  uint32_t data_size_ = 0;
  uint64_t* links_ = nullptr;
  uint64_t* budget_ = nullptr;  // Among the links.
  std::span<const uint8_t> link_kinds_;
  ClassFilter classes_;
  JointRoots roots_;
  SiteTable sites_;
  void* owner_ = nullptr;
  uint32_t llvm_recovery_ = 0;
  bool is_valid_ = true;
  bool is_used_ = true;
  bool is_condemned_ = false;
};

// Where compiled code last stopped at the poll of a loop.
inline std::atomic<const void*> last_polled_pc = nullptr;

struct TakenTrap {
  InstalledCode& code;
  Method& method;  // Of the innermost scope.
  uint32_t bci;
  uint8_t reason;
};

// Told of each trap, each fault and each exception for which valid code has no edge, before the frame is replaced. It
// must not reach a safepoint.
inline void (*trap_listener)(const TakenTrap& trap) = nullptr;

}  // namespace carafe
