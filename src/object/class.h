// A class, interface, array or primitive type at run time. The layers above fill it in; all but `state` and the
// lazily made parts are fixed once the class is defined.
#pragma once

#include "base/digest.h"
#include "object/member.h"
#include "object/reference.h"

namespace carafe {

class Lifetime;
class Loader;
struct ClassMirror;
struct Package;
struct ThreadContext;

// The state only moves right, but for a redefined table of enum switches, and is published with a release store.
enum class ClassState : uint8_t { loaded, linked, initializing, erroneous, initialized };

enum class ClassKind : uint8_t {
  instance,   // Interfaces too.
  reference,  // java.lang.ref.Reference and its subclasses.
  mirror,     // java.lang.Class.
  primitive,
  primitive_array,
  object_array,
};

// Where the class file came from.
enum class ClassOrigin : uint8_t {
  generated,  // Or from a loader that does not say.
  file,       // A folder or an archive.
  jdk,        // The JDK's run-time image, unchanged.
};

enum class ReferenceStrength : uint8_t { strong, soft, weak, final, phantom };

// Adjacent reference fields.
struct ReferenceRun {
  uint32_t offset;
  uint32_t count;
};

// A supertype that is not in the display: an interface, or a deep superclass.
struct SecondarySuper {
  uint32_t class_index;
  uint32_t first_slot;  // Where the interface's methods start in the dispatch table.
};

struct Class {
  static constexpr int display_depth = 8;

  uint32_t index;      // As in an instance's header.
  uint32_t data_size;  // Of an instance; not aligned.
  ClassKind kind;
  ClassState state;
  uint8_t element_shift;   // Of an array.
  BasicType element_type;  // Of an array, or the primitive type itself.
  ReferenceStrength strength;
  // A reachable instance keeps some class from being unloaded: its own, a mirror's or a loader's.
  bool keeps_classes_alive;

  // S is a subtype of T if S.display[T.display_slot] is T's index. Interfaces, arrays and deep classes have the last
  // slot, where each class stands alone; for them a mismatch is settled by is_secondary_subtype_of().
  uint8_t display_slot;
  uint16_t access;
  std::span<const ReferenceRun> instance_references;  // Without a Reference's referent.
  uint32_t display[display_depth + 1];
  uint32_t secondary_count;
  const SecondarySuper* secondaries;
  uint64_t secondary_filter;  // Has the bit `index % 64` of each secondary.

  Ref<ClassMirror> mirror;
  ReferenceRun static_references;  // In the mirror.
  uint32_t mirror_size;

  uint32_t virtual_slot_count;
  uint16_t source_modifiers;  // What Class.getModifiers() gives, with acc_super set; zero until first asked.
  bool has_finalizer;
  bool is_hidden;
  bool is_unloaded;
  bool is_obsolete;
  uint8_t version;  // Counts redefinitions, and wraps.
  bool is_cloneable;
  bool declares_default_methods;
  ClassOrigin origin;

  std::string_view name;  // "java/lang/String", "[I", "int".
  Class* super;           // Object for interfaces and arrays.
  std::span<Class*> interfaces;
  Class* element;   // Of an array: its component type.
  Class* array_of;  // Once made.
  Loader* loader;
  Lifetime* lifetime;
  Package* package;  // Of an array: its innermost element's.

  // The loaded direct subclasses, and for an interface its only implementing class: null while there is none, and the
  // interface itself once there are several. Subclasses of an implementor do not count. Guarded by hierarchy_mutex().
  Class* first_subclass;
  Class* next_sibling;
  Class* implementor;

  ClassFile file;  // Empty for arrays and primitives.
  std::span<Field> fields;
  std::span<Method> methods;
  void** resolved;   // What each constant was resolved to; see runtime/resolution.h.
  Class* nest_host;  // Once known.
  ThreadContext* initializing_thread;
  // Zero until warm/classes/identity.h is asked, and again when the class is redefined.
  Digest content_digest;
  Digest fingerprint;
  // Redefinition changes the class in place. What it was before lives on as an obsolete copy with the same index, which
  // holds the methods that old frames run; see runtime/redefinition.h.
  Class* previous_version;

  // The table follows the Class: the virtual methods, then each interface's, which are null until first selected.
  Method** dispatch_table() { return reinterpret_cast<Method**>(this + 1); }

  bool is_array() const { return kind >= ClassKind::primitive_array; }
  bool is_primitive() const { return kind == ClassKind::primitive; }
  bool has_class_file() const { return kind < ClassKind::primitive; }
  bool is_interface() const { return (access & acc_interface) != 0; }
  bool is_abstract() const { return (access & acc_abstract) != 0; }
  bool is_final() const { return (access & acc_final) != 0; }
  bool is_public() const { return (access & acc_public) != 0; }
  bool is_record() const;
  bool is_linked() const { return load_acquire(state) >= ClassState::linked; }
  bool is_initialized() const { return load_acquire(state) == ClassState::initialized; }
  // How a value of this type is stored.
  BasicType basic_type() const { return is_primitive() ? element_type : BasicType::reference; }

  bool is_subtype_of(const Class& other) const {
    return display[other.display_slot] == other.index ||
           (other.display_slot == display_depth && is_secondary_subtype_of(other));
  }
  bool is_secondary_subtype_of(const Class& other) const;
  const SecondarySuper* find_secondary(const Class& other) const;
  // The class itself unless it is an array.
  Class& innermost_element();

  Field* find_declared_field(std::string_view name, std::string_view descriptor) const;
  Method* find_declared_method(std::string_view name, std::string_view descriptor) const {
    return find_declared_method(member_key(name, descriptor), name, descriptor);
  }
  Method* find_declared_method(uint32_t key, std::string_view name, std::string_view descriptor) const;
  // Here, in superinterfaces, then in superclasses (JVMS 5.4.3.2).
  Field* find_field(std::string_view name, std::string_view descriptor) const;
  // Here and in superclasses.
  Method* find_class_method(std::string_view name, std::string_view descriptor) const;

  // As Class.getName() gives it.
  std::string external_name() const;
  // "Ljava/lang/String;", "[I", "I".
  std::string descriptor() const;
};

inline Class** class_table() { return reinterpret_cast<Class**>(heap_base + class_table_offset); }
inline Class& class_at(uint32_t index) { return *class_table()[index]; }

// Gives the class its index and enters it in the table. Returns false if the table is full.
[[nodiscard]] bool register_class(Class& type);
// Every class that has an index, also those that are still being defined.
std::span<Class* const> registered_classes();

template <typename Info>
std::string_view Member<Info>::name() const {
  return holder->file.utf8(info->name_index);
}

inline std::string_view Field::descriptor() const { return holder->file.utf8(info->descriptor_index); }

inline std::string_view Method::descriptor() const {
  if (linker != Linker::none) return static_cast<const LinkerMethod*>(this)->call_descriptor;
  return holder->file.utf8(info->descriptor_index);
}

inline Code Method::code() const { return holder->file.code(*info); }

}  // namespace carafe
