// The versions of a class that has been redefined. The Class itself is always the newest, and each earlier one is an
// obsolete copy with the same index, which has the class file and the resolved constants of its time.
//
// A class may be redefined at any safepoint. So an index into its constant pool is good only for the version that it
// was read from, and code that keeps one across a safepoint keeps a ClassVersion with it.
#pragma once

#include "base/result.h"
#include "object/class.h"

namespace carafe {

class Thread;

// The format checks, with the name that the class has. The result lives as long as the class.
Result<ClassFile> parse_new_version(Thread& thread, const Class& type, Bytes bytes);

inline Class& newest_version(Class& type) { return type.is_obsolete ? class_at(type.index) : type; }

// The version whose code a thread is verifying, while the class still has the one before.
inline thread_local Class* candidate_version = nullptr;

class ClassVersion {
 public:
  explicit ClassVersion(Class& type) : type_(type), number_(type.version) {}
  ClassVersion(Class& newest, uint8_t number) : type_(newest), number_(number) {}

  Class& operator*() const {
    Class* type = &type_;
    while (type->version != number_) type = type->previous_version;
    return *type;
  }
  Class* operator->() const { return &**this; }

 private:
  Class& type_;
  uint8_t number_;
};

// A reflected member's `slot` is its place in the newest version. Once it is removed, it names the last one to have it.
constexpr int32_t slot_of_removed_member(uint8_t version, uint16_t place) { return ~((version << 16) | place); }

template <typename M>
M& member_in_slot(Class& type, std::span<M> Class::* members, int32_t slot) {
  if (slot >= 0) return (type.*members)[slot];
  return (*ClassVersion(type, ~slot >> 16).*members)[~slot & UINT16_MAX];
}

}  // namespace carafe
