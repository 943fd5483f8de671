// A class file that has passed the format checks (JVMS 4.8): its bytes, and an index into them.
//
// The index holds offsets, never addresses, and names are views of the bytes, so there is no symbol table and a parsed
// class can be mapped from a file. Rarely used attributes are checked by the parser and decoded when asked for.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "base/bits.h"
#include "base/function_ref.h"
#include "classfile/descriptor.h"

namespace carafe {

using Bytes = std::span<const uint8_t>;

// The major version of the class files that came with a release of Java.
constexpr uint16_t version_of_java(int release) { return static_cast<uint16_t>(44 + release); }

inline constexpr uint16_t lowest_supported_version = version_of_java(1);
// That of the JDK which the VM runs in, from before any class is parsed.
inline uint16_t highest_supported_version = version_of_java(17);

enum AccessFlag : uint16_t {
  acc_public = 0x0001,
  acc_private = 0x0002,
  acc_protected = 0x0004,
  acc_static = 0x0008,
  acc_final = 0x0010,
  acc_super = 0x0020,
  acc_synchronized = 0x0020,
  acc_volatile = 0x0040,
  acc_bridge = 0x0040,
  acc_transient = 0x0080,
  acc_varargs = 0x0080,
  acc_native = 0x0100,
  acc_interface = 0x0200,
  acc_abstract = 0x0400,
  acc_strict = 0x0800,
  acc_synthetic = 0x1000,
  acc_annotation = 0x2000,
  acc_enum = 0x4000,
  acc_module = 0x8000,
};

// The JDK's annotations that direct the VM. Apart from `contended`, only privileged classes get them.
enum Hint : uint16_t {
  hint_caller_sensitive = 1 << 0,
  hint_force_inline = 1 << 1,
  hint_dont_inline = 1 << 2,
  hint_hidden = 1 << 3,
  hint_compiled_lambda_form = 1 << 4,
  hint_intrinsic_candidate = 1 << 5,
  hint_stable = 1 << 6,
  hint_contended = 1 << 7,
  hint_reserved_stack_access = 1 << 8,
  hint_scoped = 1 << 9,
  hint_injected = 1 << 10,  // The VM added the method for its own use, and reflection does not show it.
};

inline constexpr std::string_view injected_annotation = "Lcarafe/Injected;";

enum class ConstantTag : uint8_t {
  unusable = 0,
  utf8 = 1,
  integer = 3,
  float_ = 4,
  long_ = 5,
  double_ = 6,
  class_ = 7,
  string = 8,
  field = 9,
  method = 10,
  interface_method = 11,
  name_and_type = 12,
  method_handle = 15,
  method_type = 16,
  dynamic = 17,
  invoke_dynamic = 18,
  module = 19,
  package = 20,
};

// JVMS 5.4.3.5.
enum class ReferenceKind : uint8_t {
  none,
  get_field,
  get_static,
  put_field,
  put_static,
  invoke_virtual,
  invoke_static,
  invoke_special,
  new_invoke_special,
  invoke_interface,
};

struct NameAndType {
  std::string_view name;
  std::string_view descriptor;
};

// Equal for members of the same name and descriptor, and seldom otherwise.
uint32_t member_key(std::string_view name, std::string_view descriptor);

// The offset of an attribute table's count.
enum class Attributes : uint32_t {};

struct MemberInfo {
  uint32_t key;
  Attributes attributes;
  uint16_t access;
  uint16_t name_index;
  uint16_t descriptor_index;
  uint16_t hints;
};

struct FieldInfo : MemberInfo {
  uint16_t constant_value_index;  // Zero unless the field is static and has a ConstantValue.
  uint16_t contended_group;       // The index of the group's name; zero for a group of its own.
};

struct MethodInfo : MemberInfo {
  uint32_t code_offset;  // Of the first instruction; zero without a Code attribute.
};

struct ExceptionHandler {
  uint16_t start;
  uint16_t end;
  uint16_t handler;
  uint16_t catch_type;  // Zero catches everything.
};

// A view of a Code attribute.
class Code {
 public:
  Code(const uint8_t* file_start, uint32_t code_offset) : start_(file_start + code_offset), offset_(code_offset) {}

  uint16_t max_stack() const { return read_u2(start_ - 8); }
  uint16_t max_locals() const { return read_u2(start_ - 6); }
  uint32_t length() const { return read_u4(start_ - 4); }
  Bytes instructions() const { return {start_, length()}; }

  int handler_count() const { return read_u2(start_ + length()); }
  ExceptionHandler handler(int index) const {
    const uint8_t* row = start_ + length() + 2 + (static_cast<ptrdiff_t>(index) * 8);
    return {
        .start = read_u2(row), .end = read_u2(row + 2), .handler = read_u2(row + 4), .catch_type = read_u2(row + 6)};
  }
  Attributes attributes() const { return Attributes{offset_ + length() + 2 + (handler_count() * 8)}; }

 private:
  const uint8_t* start_;
  uint32_t offset_;
};

// A view of a table of two-byte constant-pool indexes.
class IndexList {
 public:
  IndexList() = default;
  explicit IndexList(const uint8_t* count) : items_(count + 2), size_(read_u2(count)) {}

  size_t size() const { return size_; }
  uint16_t operator[](size_t index) const { return read_u2(items_ + (index * 2)); }

 private:
  const uint8_t* items_ = nullptr;
  size_t size_ = 0;
};

struct BootstrapMethod {
  uint16_t method_handle_index;
  IndexList arguments;
};

struct ClassFile {
  Bytes bytes;
  std::span<const uint32_t> constant_offsets;  // Of each constant's tag; zero for an unusable index.
  std::span<const FieldInfo> fields;
  std::span<const MethodInfo> methods;
  std::span<const uint32_t> bootstrap_offsets;
  uint32_t interfaces_offset;  // Of their count.
  Attributes attributes;
  uint16_t minor_version;
  uint16_t major_version;
  uint16_t access;
  uint16_t hints;
  uint16_t this_index;
  uint16_t super_index;  // Zero for Object.
  // The InnerClasses attribute is circular or contradicts itself, and find_attribute() does not find it.
  bool ignores_inner_classes;

  std::string_view name() const { return class_name(this_index); }
  IndexList interfaces() const { return IndexList(bytes.data() + interfaces_offset); }
  Code code(const MethodInfo& method) const { return {bytes.data(), method.code_offset}; }

  size_t constant_count() const { return constant_offsets.size(); }
  // Any index may be asked for its tag. The other accessors expect a constant of the right kind.
  ConstantTag tag(size_t index) const {
    if (index >= constant_count() || constant_offsets[index] == 0) return ConstantTag::unusable;
    return ConstantTag{bytes[constant_offsets[index]]};
  }
  // In modified UTF-8.
  std::string_view utf8(size_t index) const {
    return {reinterpret_cast<const char*>(operands(index) + 2), first_operand(index)};
  }
  uint32_t bits32(size_t index) const { return read_u4(operands(index)); }
  uint64_t bits64(size_t index) const { return read_u8(operands(index)); }
  std::string_view class_name(size_t index) const { return utf8(first_operand(index)); }
  std::string_view string_text(size_t index) const { return utf8(first_operand(index)); }
  std::string_view method_type_descriptor(size_t index) const { return utf8(first_operand(index)); }
  NameAndType name_and_type(size_t index) const {
    return {.name = utf8(first_operand(index)), .descriptor = utf8(second_operand(index))};
  }
  uint16_t member_class_index(size_t index) const { return first_operand(index); }
  // Of a field, a method, a dynamic constant or a call site.
  NameAndType member(size_t index) const { return name_and_type(second_operand(index)); }
  ReferenceKind method_handle_kind(size_t index) const { return ReferenceKind{operands(index)[0]}; }
  uint16_t method_handle_member_index(size_t index) const { return read_u2(operands(index) + 1); }
  // Of a dynamic constant or a call site.
  BootstrapMethod bootstrap_method(size_t index) const {
    const uint8_t* entry = bytes.data() + bootstrap_offsets[first_operand(index)];
    return {.method_handle_index = read_u2(entry), .arguments = IndexList(entry + 2)};
  }

  // The content of the first attribute of that name. One that the file's version does not define is not found.
  std::optional<Bytes> find_attribute(Attributes table, std::string_view name) const;
  // Visits the content of every attribute of that name, for those that may be repeated.
  void for_each_attribute(Attributes table, std::string_view name, FunctionRef<void(Bytes)> visit) const;
  // -1 if unknown.
  int line_number(const MethodInfo& method, uint32_t bci) const;

  const uint8_t* operands(size_t index) const { return bytes.data() + constant_offsets[index] + 1; }
  uint16_t first_operand(size_t index) const { return read_u2(operands(index)); }
  uint16_t second_operand(size_t index) const { return read_u2(operands(index) + 2); }
};

}  // namespace carafe
