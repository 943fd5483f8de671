// Assembles class files for tests, malformed ones too.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/parser.h"

namespace carafe {

// Bytes, joined from opcodes, single bytes and other blobs.
struct Blob {
  Blob() = default;
  Blob(int byte) : bytes(1, static_cast<uint8_t>(byte)) {}
  Blob(Bytecode code) : Blob(static_cast<int>(code)) {}
  Blob(std::initializer_list<Blob> parts) {
    for (const Blob& part : parts) *this += part;
  }
  void operator+=(const Blob& more) { bytes.insert(bytes.end(), more.bytes.begin(), more.bytes.end()); }

  std::vector<uint8_t> bytes;
};

inline Blob u2(size_t value) { return {static_cast<int>(value >> 8), static_cast<int>(value)}; }
inline Blob u4(size_t value) { return {u2(value >> 16), u2(value)}; }

inline Blob counted(const std::vector<Blob>& rows) {
  Blob table = u2(rows.size());
  for (const Blob& row : rows) table += row;
  return table;
}

struct Body {
  Blob code;
  std::vector<ExceptionHandler> handlers;
  std::vector<Blob> frames;  // Of the StackMapTable.
  std::vector<Blob> attributes;
  size_t max_stack = 4;
  size_t max_locals = 4;
};

// Constants are returned as their two-byte index.
class ClassBuilder {
 public:
  Blob constant(ConstantTag tag, const Blob& operands) {
    Blob entry{static_cast<int>(tag), operands};
    auto [known, added] = indexes_.try_emplace(entry.bytes, constant_count_);
    if (added) {
      constants_ += entry;
      constant_count_ += tag == ConstantTag::long_ || tag == ConstantTag::double_ ? 2 : 1;
    }
    return u2(known->second);
  }
  Blob utf8(std::string_view text) {
    Blob operands = u2(text.size());
    for (char byte : text) operands += byte;
    return constant(ConstantTag::utf8, operands);
  }
  Blob class_(std::string_view class_name) { return constant(ConstantTag::class_, utf8(class_name)); }
  Blob member(ConstantTag tag, std::string_view holder, std::string_view member_name, std::string_view descriptor) {
    return constant(tag, {class_(holder), constant(ConstantTag::name_and_type, {utf8(member_name), utf8(descriptor)})});
  }
  Blob field(std::string_view holder, std::string_view field_name, std::string_view descriptor) {
    return member(ConstantTag::field, holder, field_name, descriptor);
  }
  Blob method(std::string_view holder, std::string_view method_name, std::string_view descriptor) {
    return member(ConstantTag::method, holder, method_name, descriptor);
  }

  Blob attribute(std::string_view attribute_name, const Blob& content) {
    return {utf8(attribute_name), u4(content.bytes.size()), content};
  }
  Blob code(Body body) {
    std::vector<Blob> rows;
    for (auto [start, end, handler, type] : body.handlers) rows.push_back({u2(start), u2(end), u2(handler), u2(type)});
    if (!body.frames.empty()) body.attributes.push_back(attribute("StackMapTable", counted(body.frames)));
    return attribute("Code", {u2(body.max_stack), u2(body.max_locals), u4(body.code.bytes.size()), body.code,
                              counted(rows), counted(body.attributes)});
  }
  void add_field(int flags, std::string_view field_name, std::string_view type, const std::vector<Blob>& table = {}) {
    fields_.push_back({u2(flags), utf8(field_name), utf8(type), counted(table)});
  }
  void add_method(int flags, std::string_view method_name, std::string_view type, const std::vector<Blob>& table = {}) {
    methods_.push_back({u2(flags), utf8(method_name), utf8(type), counted(table)});
  }
  void remove_methods() { methods_.clear(); }

  std::vector<uint8_t> build() {
    Blob types{class_(name), class_(super_name), counted(interfaces)};
    return Blob{u4(0xcafebabe), u2(minor_version), u2(major_version), u2(constant_count_), constants_, u2(access),
                types,          counted(fields_),  counted(methods_), counted(attributes)}
        .bytes;
  }
  // The result lives until the next call.
  Result<ClassFile> parse(const ParseOptions& options = {.expected_name = "T"}) {
    built_ = build();
    return parse_class_file(built_, options, arena, error);
  }

  std::string name = "T";
  std::string super_name = "java/lang/Object";
  uint16_t minor_version = 0;
  uint16_t major_version = highest_supported_version;
  int access = acc_public | acc_super;
  std::vector<Blob> interfaces;
  std::vector<Blob> attributes;
  Arena arena;
  ClassFileError error;

 private:
  std::map<std::vector<uint8_t>, size_t> indexes_;
  size_t constant_count_ = 1;
  Blob constants_;
  std::vector<Blob> fields_;
  std::vector<Blob> methods_;
  std::vector<uint8_t> built_;
};

inline uint16_t index_of(const Blob& constant) { return read_u2(constant.bytes.data()); }

}  // namespace carafe
