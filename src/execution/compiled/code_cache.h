// Installed code: putting a CompiledCode into executable memory, finding it by pc, and invalidating it.
#pragma once

#include "machine/code_space.h"
#include "machine/compiled_code.h"
#include "runtime/engine.h"

namespace carafe {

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

// Stays where it is for as long as the VM runs.
class InstalledCode : public CodeBlob {
 public:
  // Null if the code cache is full. The calling thread is running, and reaches no safepoint here. Nothing calls the
  // code until its entry is stored in a Method. `owner` is the caller's own.
  static InstalledCode* install(const CodeView& code, LinkSubjects& subjects, void* owner);
  // Null unless `pc` is in installed code. May be called in a signal handler.
  static InstalledCode* at(const void* pc);

  // Makes each frame of the code deoptimise when it next continues. The world is stopped, and no Method has this entry
  // any longer. Code that is merely replaced, or that traps too often, needs no more than a new entry in its Method.
  void invalidate();
  bool is_valid() const { return is_valid_; }

  // Sets what code of tiers 2 and 3 may spend before it traps.
  void set_budget(int32_t amount) {
    if (budget_) *budget_ = static_cast<uint32_t>(amount);
  }

  const uint8_t* entry() const { return start; }
  uint32_t frame_size() const { return frame_size_; }
  void* owner() const { return owner_; }
  Method& method() const { return linked_method(0); }
  Method& linked_method(uint32_t link) const { return *std::bit_cast<Method*>(links_[link]); }
  uint64_t link_word(uint32_t link) const { return links_[link]; }
  const SiteTable& sites() const { return sites_; }

 private:
  explicit InstalledCode(SiteTable sites) : CodeBlob{.kind = CodeKind::compiled}, sites_(sites) {}

  void relocate(const Relocation& relocation, LinkSubjects& subjects);
  void call_deoptimizer_at(uint32_t offset);

  uint32_t frame_size_ = 0;
  uint64_t* links_ = nullptr;
  uint64_t* budget_ = nullptr;  // Among the links.
  SiteTable sites_;
  void* owner_ = nullptr;
  bool is_valid_ = true;
};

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
