// Writes the small class files that the VM makes itself. The same calls always give the same bytes.
//
// It checks nothing: the caller keeps within the format's limits, and the parser and the verifier have the last word.
#pragma once

#include <string>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"

namespace carafe {

class CodeWriter;

// A class that extends Object. Its own name is a placeholder, which a hidden class's definition replaces.
class ClassWriter {
 public:
  static constexpr uint16_t this_class = 2;

  explicit ClassWriter(uint16_t access);

  // Each gives the index of the constant, which is added unless it is there.
  uint16_t utf8(std::string_view text);
  uint16_t integer(uint32_t value);
  uint16_t string(std::string_view text);
  uint16_t class_(std::string_view name);
  uint16_t member(ConstantTag tag, uint16_t holder, NameAndType member);

  void add_interface(std::string_view name);
  void add_field(uint16_t access, NameAndType field);
  // `annotation` and `exception` may be empty.
  void add_method(uint16_t access, NameAndType method, const CodeWriter& code, std::string_view annotation = "",
                  std::string_view exception = "");
  void add_native_method(uint16_t access, NameAndType method);

  std::string finish() const;

 private:
  struct Table {
    std::string bytes;
    uint16_t count = 0;
  };

  // For the constant that has just been appended to the pool.
  uint16_t keep_or_share();
  template <typename... Indexes>
  uint16_t compound(ConstantTag tag, Indexes... indexes);
  void add_member(Table& table, uint16_t access, NameAndType member);
  void put_attribute(std::string& bytes, std::string_view name, std::string_view content);
  std::string code_attribute(const CodeWriter& code);

  std::string pool_;
  std::vector<uint32_t> constant_starts_;  // And where the next one would start.
  uint16_t access_;
  uint16_t super_class_;
  Table interfaces_, fields_, methods_;
};

// The body of one method. It has no handlers, and a branch goes forwards to where the frame is as on entry.
class CodeWriter {
 public:
  using Branch = uint16_t;

  CodeWriter(ClassWriter& owner, int max_stack, int max_locals)
      : owner_(owner), max_stack_(max_stack), max_locals_(max_locals) {}

  ClassWriter& owner() const { return owner_; }

  void emit(Bytecode code) { bytes_ += static_cast<char>(code); }
  void emit(Bytecode code, uint16_t operand);
  void push(int16_t number) { emit(Bytecode::sipush, number); }
  void push(std::string_view text) { emit(Bytecode::ldc_w, owner_.string(text)); }
  // The slot is below 256.
  void load(BasicType type, int slot);
  void store(BasicType type, int slot);
  void return_value(BasicType type);
  void access_field(Bytecode code, uint16_t holder, NameAndType field);
  void invoke(Bytecode code, uint16_t holder, NameAndType method, bool holder_is_interface = false);
  void invoke(Bytecode code, std::string_view holder, NameAndType method, bool holder_is_interface = false) {
    invoke(code, owner_.class_(holder), method, holder_is_interface);
  }

  Branch branch(Bytecode code);
  // The branches go to the next instruction.
  void land(std::span<const Branch> branches);

 private:
  friend class ClassWriter;

  void emit_typed(Bytecode int_form, BasicType type);

  ClassWriter& owner_;
  int max_stack_;
  int max_locals_;
  std::string bytes_;
  std::vector<uint16_t> targets_;
};

}  // namespace carafe
