// The VM's half of java.lang.invoke: member names and linkers.
#pragma once

#include "object/linked_call.h"
#include "runtime/thread.h"

namespace carafe {

// The bits of MemberName.flags above the access flags.
enum MemberFlag : int32_t {
  member_is_method = 0x00010000,
  member_is_constructor = 0x00020000,
  member_is_field = 0x00040000,
  member_is_caller_sensitive = 0x00100000,
  member_is_trusted_final = 0x00200000,
  member_is_hidden = 0x00400000,  // Only in what the stack walker gives.
};
inline constexpr int member_kind_shift = 24;

inline ReferenceKind reference_kind_of(Ref<MemberName> member) {
  return static_cast<ReferenceKind>((member->flags() >> member_kind_shift) & 0xf);
}

// Resolves `member` to the method, as named through `referenced`. With `dispatches`, an overridable method is selected
// by the receiver. For link_to_interface the receiver must implement the member's `holder`.
void fill_member_name(Ref<MemberName> member, Method& method, Class& referenced, bool dispatches);
void fill_member_name(Ref<MemberName> member, Field& field, bool is_setter);

// JVMS 2.9.3.
bool is_signature_polymorphic(const Method& method);
Method* find_signature_polymorphic(const Class& type, std::string_view name);
// The linker for calls of a signature-polymorphic method with that descriptor. Null if the class library links them.
Result<Method*> find_linker(Thread& thread, Method& declared, std::string_view descriptor);

// The method that a linker calls: `first` is its first argument and `last` its last. It reaches a safepoint only when
// it throws. A static target's class has been initialised by the class library.
Result<Method*> linker_target(Thread& thread, Linker linker, Ref<Object> first, Ref<Object> last);

}  // namespace carafe
