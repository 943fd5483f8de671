// Verification types (JVMS 4.10.1.2). A type is one word, and equal types are equal words.
#pragma once

#include "base/hash_map.h"
#include "classfile/text_hash.h"
#include "classfile/verifier.h"

namespace carafe::verification {

class Type {
 public:
  enum Kind : uint8_t {
    top,
    int_,
    float_,
    long_,
    double_,
    long_second,  // The upper of the two slots.
    double_second,
    null,
    uninitialized_this,
    uninitialized,  // Holds the bci of its `new`.
    object,         // These two hold the number of their name.
    array,
    any_reference,  // Only ever wanted, never in a frame.
  };

  constexpr Type(Kind kind = top, uint32_t payload = 0) : bits_(kind | (payload << kind_bits)) {}
  constexpr bool operator==(const Type&) const = default;

  constexpr Kind kind() const { return static_cast<Kind>(bits_ & ((1 << kind_bits) - 1)); }
  constexpr uint32_t payload() const { return bits_ >> kind_bits; }

  constexpr bool is_reference() const { return kind() >= null; }
  constexpr bool has_name() const { return kind() == object || kind() == array; }
  constexpr bool is_one_slot() const { return kind() == int_ || kind() == float_ || is_reference(); }
  constexpr bool is_first_half() const { return kind() == long_ || kind() == double_; }
  constexpr bool is_second_half() const { return kind() == long_second || kind() == double_second; }
  constexpr Type second_half() const { return kind() == long_ ? long_second : double_second; }

  // For a letter of the bytecode table, or the first of a descriptor.
  static constexpr Type of_letter(char letter) {
    switch (basic_type_of(letter)) {
      case BasicType::float_: return float_;
      case BasicType::long_: return long_;
      case BasicType::double_: return double_;
      case BasicType::reference: return any_reference;
      case BasicType::void_: return top;
      default: return int_;
    }
  }

 private:
  static constexpr int kind_bits = 4;
  uint32_t bits_;
};

// A descriptor's types. A long or a double is one item.
struct Signature {
  std::span<const Type> parameters;
  uint32_t parameter_slots;
  Type result;  // Of a field, its type. `top` for void.
};

// The named types of one class file, and what is assignable to what.
class TypeTable {
 public:
  TypeTable(const ClassFile& file, ClassHierarchy& hierarchy);

  // `name` must outlive the table.
  Type named(std::string_view name);
  std::string_view name_of(Type type) const { return names_[type.payload()]; }
  Type of_class_constant(uint16_t index);
  const Signature& of_descriptor(uint16_t utf8_index);
  Type array_of(Type component);
  Type component_of(Type array) { return of_field_descriptor(name_of(array).substr(1)); }
  bool is_array_of_references(Type type) const;

  // Any object may be assigned to an interface, except that an Object may not pass the check of a protected member.
  Result<bool> is_assignable(Type from, Type to, bool to_protected_member = false) {
    if (from == to || to == Type::top) return true;
    if (to == Type::any_reference) return from.is_reference();
    if (!to.has_name()) return false;
    return from.has_name() ? is_assignable_by_name(from, to, to_protected_member) : from == Type::null;
  }

  std::string describe(Type type) const;

  Type this_class;
  Type object;
  Type string;
  Type throwable;

 private:
  Type of_field_descriptor(std::string_view descriptor);
  Result<bool> is_assignable_by_name(Type from, Type to, bool to_protected_member);
  Result<bool> ask_hierarchy(Type from, Type to, bool to_protected_member);

  const ClassFile& file_;
  ClassHierarchy& hierarchy_;
  Arena arena_;
  std::vector<std::string_view> names_;
  tsl::robin_map<std::string_view, Type, TextHash> types_by_name_;
  std::span<Type> classes_;                 // By constant, when first asked for.
  std::span<const Signature*> signatures_;  // Likewise.
  HashSet<uint64_t> assignable_pairs_;
  std::vector<Type> parameters_;  // Of the descriptor that is being read.
};

}  // namespace carafe::verification
