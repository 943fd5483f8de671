// Room for what an enhanced redefinition may add, so that no object and no Class ever has to grow.
//
//   an instance      | ... | primitives | references | subclasses' fields |    in the first class that has a reserve
//   a mirror         | static references, spare ones | static primitives, spare bytes |
//   a dispatch table | inherited slots | own slots, spare ones | ...
#pragma once

#include <algorithm>

#include "base/flags.h"
#include "runtime/loader.h"

namespace carafe {

inline bool is_redefinition_enhanced() { return flags.allow_enhanced_redefinition || flags.watch_classes; }

struct RedefinitionReserve {
  // The JDK's classes and generated ones have none.
  static RedefinitionReserve of(const Class& type) {
    bool has_any = is_redefinition_enhanced() && type.has_class_file() && !type.is_hidden &&
                   !type.loader->is_privileged() && !type.loader->is_reflection_loader();
    return {has_any ? static_cast<uint32_t>(align_up(std::min<int64_t>(flags.redefinition_reserve, 4096), 2)) : 0};
  }

  static bool is_in_instances_of(const Class& type) {
    return of(type).references != 0 && !type.is_interface() && of(*type.super).references == 0;
  }

  // What a spare slot holds: a method that no other can match.
  static Method& spare_slot() { return *JavaLangObject::java_class.get().find_declared_method("<init>", "()V"); }

  uint32_t primitive_bytes() const { return 4 * references; }
  uint32_t static_references() const { return 4 * references; }
  uint32_t static_bytes() const { return 4 * primitive_bytes(); }
  uint32_t dispatch_slots() const { return 4 * references; }

  uint32_t references;
};

}  // namespace carafe
