#include "classfile/class_file.h"

#include "classfile/attributes.h"
#include "classfile/text_hash.h"

namespace carafe {

uint32_t member_key(std::string_view name, std::string_view descriptor) {
  TextHash hash;
  return static_cast<uint32_t>((hash(name) * 31) + hash(descriptor));
}

void ClassFile::for_each_attribute(Attributes table, std::string_view name, FunctionRef<void(Bytes)> visit) const {
  const uint8_t* at = bytes.data() + static_cast<uint32_t>(table);
  int count = read_u2(at);
  for (at += 2; count > 0; count--) {
    Bytes content{at + 6, read_u4(at + 2)};
    if (utf8(read_u2(at)) == name) {
      AttributeKind kind = attribute_kind(name);
      if (major_version < facts_of(kind).first_version) return;
      if (kind == AttributeKind::inner_classes && ignores_inner_classes) return;
      visit(content);
    }
    at = content.data() + content.size();
  }
}

std::optional<Bytes> ClassFile::find_attribute(Attributes table, std::string_view name) const {
  std::optional<Bytes> first;
  for_each_attribute(table, name, [&](Bytes content) { first = first.value_or(content); });
  return first;
}

int ClassFile::line_number(const MethodInfo& method, uint32_t bci) const {
  if (method.code_offset == 0) return -1;
  int line = -1;
  uint32_t line_start = 0;
  // The rows are in no order. Of several with one start, the first counts at that bci and the last after it.
  for_each_attribute(code(method).attributes(), "LineNumberTable", [&](Bytes table) {
    for (size_t row = 2; row < table.size(); row += 4) {
      uint32_t start = read_u2(&table[row]);
      if (start > bci || start < line_start || (line >= 0 && line_start == bci)) continue;
      line_start = start;
      line = read_u2(&table[row + 2]);
    }
  });
  return line;
}

}  // namespace carafe
