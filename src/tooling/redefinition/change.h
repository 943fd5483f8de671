// One class's part in a redefinition, between its checks and the pause that makes it.
#pragma once

#include <optional>
#include <vector>

#include "tooling/redefinition/redefinition.h"

namespace carafe::redefinition {

// What becomes of a class's methods, or of its fields. In the new class file, those that stay come first, in their old
// order.
struct MemberChanges {
  static constexpr int removed = -1;

  bool removes_any() const { return kept_count != new_places.size(); }
  // The members then move to a new array.
  bool changes_set() const { return removes_any() || added_count != 0; }

  std::vector<int> new_places;
  size_t kept_count = 0;
  size_t added_count = 0;
};

struct Change {
  Class& type;
  // Has the new class file while that is verified, and becomes the obsolete version.
  Class& other;
  ClassFile file;
  MemberChanges methods;
  MemberChanges fields;
  std::vector<uint32_t> added_offsets;
  bool is_initialized_again = false;
  bool desires_assertions = false;  // Known only if it gains its first `assert`.
};

inline bool is_lambda_body(const Method& method) {
  return (method.access() & acc_synthetic) != 0 && method.name().starts_with("lambda$");
}

// Puts the members of `change.file` in order, and says what about it is not supported.
std::optional<Refusal> match_members(Change& change);

// Whether a frame of one method could as well be a frame of the other.
bool have_same_code(const ClassFile& file, const MethodInfo& method, const ClassFile& other_file,
                    const MethodInfo& other);

// The rest is for the pause, in which nothing is being compiled.

// Finds room for the members that are added. It changes no class.
std::optional<Refusal> find_room(std::span<Change> changes);
// After the swap: a field that has come back to its earlier place starts at zero like any other added one.
void clear_returning_fields(Thread& thread, const Change& change);
// After the swap of a class whose set of methods has changed: its own table, and those of its subtypes.
void update_dispatch_tables(const Change& change);

void swap_classes(std::span<Change> changes, std::span<Thread* const> threads);

// Reflected members name their Method by its place and hold annotations that name constants, and a MemberName holds a
// Method. This brings them up to date.
void update_reflection(Thread& thread, std::span<const Change> changes);

}  // namespace carafe::redefinition
