// Writes the parts of a CompiledCode that are the same on every CPU: its links, and the records of its sites.
#pragma once

#include "compiler/backend/machine_function.h"

namespace carafe::compiler {

class CodeRecords {
 public:
  CodeRecords(const MachineFunction& function, CompiledCode& code);

  // Each gives the link's index. Equal links are one.
  uint32_t link(Link::Kind kind, uint32_t subject);
  uint32_t link(ClassId id) { return link(Link::Kind::class_, static_cast<uint32_t>(id)); }
  uint32_t link(MethodId id) { return link(Link::Kind::method, static_cast<uint32_t>(id)); }
  uint32_t link(ObjectId id) { return link(Link::Kind::object, static_cast<uint32_t>(id)); }
  // The words of a new InlineCache.
  uint32_t add_inline_cache(const CallTarget& target);

  // Sets the site's `scope`. Neighbours share most of their scopes, so this is done in the order of the instructions.
  void add_scopes(MachineSite& site);
  void add_site(uint32_t offset, SiteKind kind, const MachineSite& site, uint32_t landing_pad);
  // See detour_after_fault() in execution/compiled/compiled_frame.h.
  void add_detour(uint32_t offset, uint32_t target);

 private:
  uint32_t add_record(const Scope& head, std::span<Node* const> slots, ArenaVector<uint32_t>& last, size_t index);
  uint32_t add_scope(const FrameState& state, size_t& depth);
  ValueSource source_of(const Node* node);

  const MachineFunction& function_;
  Arena& arena_;
  CompiledCode& code_;
  std::array<std::span<uint32_t>, Link::kind_count> links_;  // By kind and subject: one more than the index, or zero.
  ArenaVector<uint32_t> last_scopes_;                        // By the depth of inlining.
  ArenaVector<uint32_t> last_objects_;
  ArenaVector<ValueSource> values_;
  ArenaVector<int32_t> roots_;
};

}  // namespace carafe::compiler
