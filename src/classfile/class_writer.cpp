#include "classfile/class_writer.h"

namespace carafe {
namespace {

template <typename... Numbers>
void put_u2(std::string& bytes, Numbers... numbers) {
  for (auto number : {static_cast<uint16_t>(numbers)...}) {
    bytes += static_cast<char>(number >> 8);
    bytes += static_cast<char>(number);
  }
}

void put_u4(std::string& bytes, size_t number) { put_u2(bytes, number >> 16, number); }

template <typename... Numbers>
std::string u2(Numbers... numbers) {
  std::string bytes;
  put_u2(bytes, numbers...);
  return bytes;
}

}  // namespace

ClassWriter::ClassWriter(uint16_t access) : access_(access) {
  constexpr size_t usual_constant_count = 48;
  constant_starts_.reserve(usual_constant_count);
  pool_.reserve(usual_constant_count * 16);
  constant_starts_.push_back(0);
  class_("Unnamed");
  super_class_ = class_("java/lang/Object");
}

uint16_t ClassWriter::keep_or_share() {
  std::string_view pool = pool_;
  std::string_view added = pool.substr(constant_starts_.back());
  // The class's own constant is not shared, since it is going to have another name.
  for (size_t index = 1; index < constant_starts_.size(); index++) {
    uint32_t start = constant_starts_[index - 1];
    if (index != this_class && pool.substr(start, constant_starts_[index] - start) == added) {
      pool_.resize(constant_starts_.back());
      return index;
    }
  }
  constant_starts_.push_back(pool_.size());
  return constant_starts_.size() - 1;
}

uint16_t ClassWriter::utf8(std::string_view text) {
  pool_ += static_cast<char>(ConstantTag::utf8);
  put_u2(pool_, text.size());
  pool_ += text;
  return keep_or_share();
}

uint16_t ClassWriter::integer(uint32_t value) {
  pool_ += static_cast<char>(ConstantTag::integer);
  put_u4(pool_, value);
  return keep_or_share();
}

template <typename... Indexes>
uint16_t ClassWriter::compound(ConstantTag tag, Indexes... indexes) {
  pool_ += static_cast<char>(tag);
  put_u2(pool_, indexes...);
  return keep_or_share();
}

uint16_t ClassWriter::string(std::string_view text) { return compound(ConstantTag::string, utf8(text)); }

uint16_t ClassWriter::class_(std::string_view name) { return compound(ConstantTag::class_, utf8(name)); }

uint16_t ClassWriter::member(ConstantTag tag, uint16_t holder, NameAndType member) {
  uint16_t name = utf8(member.name);
  return compound(tag, holder, compound(ConstantTag::name_and_type, name, utf8(member.descriptor)));
}

void ClassWriter::add_interface(std::string_view name) {
  put_u2(interfaces_.bytes, class_(name));
  interfaces_.count++;
}

void ClassWriter::add_member(Table& table, uint16_t access, NameAndType member) {
  uint16_t name = utf8(member.name);
  put_u2(table.bytes, access, name, utf8(member.descriptor));
  table.count++;
}

void ClassWriter::add_field(uint16_t access, NameAndType field) {
  add_member(fields_, access, field);
  put_u2(fields_.bytes, 0);
}

void ClassWriter::put_attribute(std::string& bytes, std::string_view name, std::string_view content) {
  put_u2(bytes, utf8(name));
  put_u4(bytes, content.size());
  bytes += content;
}

std::string ClassWriter::code_attribute(const CodeWriter& code) {
  std::string content = u2(code.max_stack_, code.max_locals_);
  put_u4(content, code.bytes_.size());
  content += code.bytes_;
  put_u2(content, 0, !code.targets_.empty());
  if (code.targets_.empty()) return content;
  constexpr uint8_t same_frame_extended = 251;
  std::string frames = u2(code.targets_.size());
  int previous = -1;
  for (int target : code.targets_) {
    frames += static_cast<char>(same_frame_extended);
    put_u2(frames, target - previous - 1);
    previous = target;
  }
  put_attribute(content, "StackMapTable", frames);
  return content;
}

void ClassWriter::add_method(uint16_t access, NameAndType method, const CodeWriter& code, std::string_view annotation,
                             std::string_view exception) {
  add_member(methods_, access, method);
  std::string& bytes = methods_.bytes;
  put_u2(bytes, 1 + (annotation.empty() ? 0 : 1) + (exception.empty() ? 0 : 1));
  put_attribute(bytes, "Code", code_attribute(code));
  if (!annotation.empty()) put_attribute(bytes, "RuntimeVisibleAnnotations", u2(1, utf8(annotation), 0));
  if (!exception.empty()) put_attribute(bytes, "Exceptions", u2(1, class_(exception)));
}

void ClassWriter::add_native_method(uint16_t access, NameAndType method) {
  add_member(methods_, access | acc_native, method);
  put_u2(methods_.bytes, 0);
}

std::string ClassWriter::finish() const {
  std::string bytes = u2(0xcafe, 0xbabe, 0, version_of_java(17), constant_starts_.size());
  bytes.reserve(pool_.size() + fields_.bytes.size() + methods_.bytes.size() + 64);
  bytes += pool_;
  put_u2(bytes, access_, this_class, super_class_);
  for (const Table* table : {&interfaces_, &fields_, &methods_}) {
    put_u2(bytes, table->count);
    bytes += table->bytes;
  }
  put_u2(bytes, 0);
  return bytes;
}

void CodeWriter::emit(Bytecode code, uint16_t operand) {
  emit(code);
  put_u2(bytes_, operand);
}

// The forms of a typed instruction follow each other in this order.
void CodeWriter::emit_typed(Bytecode int_form, BasicType type) {
  size_t distance = std::string_view("IJFDLV").find(facts_of(type).letter);
  emit(static_cast<Bytecode>(static_cast<size_t>(int_form) + (distance == std::string_view::npos ? 0 : distance)));
}

void CodeWriter::load(BasicType type, int slot) {
  emit_typed(Bytecode::iload, type);
  bytes_ += static_cast<char>(slot);
}

void CodeWriter::store(BasicType type, int slot) {
  emit_typed(Bytecode::istore, type);
  bytes_ += static_cast<char>(slot);
}

void CodeWriter::return_value(BasicType type) { emit_typed(Bytecode::ireturn, type); }

void CodeWriter::access_field(Bytecode code, uint16_t holder, NameAndType field) {
  emit(code, owner_.member(ConstantTag::field, holder, field));
}

void CodeWriter::invoke(Bytecode code, uint16_t holder, NameAndType method, bool holder_is_interface) {
  emit(code, owner_.member(holder_is_interface ? ConstantTag::interface_method : ConstantTag::method, holder, method));
  if (code == Bytecode::invokeinterface) put_u2(bytes_, (parameter_slots(method.descriptor) + 1) << 8);
}

CodeWriter::Branch CodeWriter::branch(Bytecode code) {
  auto from = static_cast<Branch>(bytes_.size());
  emit(code, 0);
  return from;
}

void CodeWriter::land(std::span<const Branch> branches) {
  for (Branch from : branches) bytes_.replace(from + 1, 2, u2(bytes_.size() - from));
  targets_.push_back(bytes_.size());
}

}  // namespace carafe
