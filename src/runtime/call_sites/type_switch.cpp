// A switch over patterns: gives the index of the first label that the value matches, starting at a given label.
#include "runtime/call_sites/site.h"
#include "runtime/release.h"
#include "runtime/resolution.h"

namespace carafe::call_sites {
namespace {

using enum Bytecode;

// Keeps the method far below the limit of its size.
constexpr size_t most_labels = 1000;

// Labels of other kinds are numbers and enum constants.
Result<bool> has_only_classes_and_strings(const Site& site) {
  for (size_t i = 0; i < site.arguments.size(); i++) {
    if (site.has_argument(i, ConstantTag::string)) continue;
    if (!site.has_argument(i, ConstantTag::class_)) return false;
    TRY(resolve_class(site.thread, *site.version, site.arguments[i]));
  }
  return true;
}

void return_index(CodeWriter& code, int index, std::initializer_list<CodeWriter::Branch> otherwise) {
  code.push(static_cast<int16_t>(index));
  code.emit(ireturn);
  if (otherwise.size() != 0) code.land(otherwise);
}

void test_label(CodeWriter& code, const ClassFile& file, uint16_t label) {
  if (file.tag(label) == ConstantTag::class_) {
    code.emit(aload_0);
    code.emit(instanceof, code.owner().class_(file.class_name(label)));
  } else {
    code.push(file.string_text(label));
    code.emit(aload_0);
    code.invoke(invokevirtual, "java/lang/String", {"equals", "(Ljava/lang/Object;)Z"});
  }
}

void write_switch(const Site& site, ClassWriter& writer) {
  auto count = static_cast<int16_t>(site.arguments.size());
  CodeWriter code(writer, 2, 2);
  code.emit(iload_1);
  code.push(static_cast<int16_t>(count + 1));
  code.invoke(invokestatic, "java/util/Objects", {"checkIndex", "(II)I"});
  code.emit(pop);
  code.emit(aload_0);
  return_index(code, -1, {code.branch(ifnonnull)});
  for (int16_t index = 0; index < count; index++) {
    code.emit(iload_1);
    code.push(index);
    CodeWriter::Branch passed = code.branch(if_icmpgt);
    test_label(code, site.version->file, site.arguments[index]);
    return_index(code, index, {passed, code.branch(ifeq)});
  }
  return_index(code, count, {});
  writer.add_method(acc_static, {"typeSwitch", "(Ljava/lang/Object;I)I"}, code);
}

}  // namespace

Linkage link_type_switch(const Site& site) {
  if (!jdk_has(Change::pattern_switches)) return {std::nullopt};
  const Signature& type = site.type;
  if (site.host.is_hidden || site.arguments.size() > most_labels || !TRY(has_only_classes_and_strings(site)) ||
      type.parameters.size() != 2 || type.parameters[0]->is_primitive() || !type.descriptor.ends_with(";I)I")) {
    return {std::nullopt};
  }
  return site.call_helper("$$TypeSwitch", "", [&](ClassWriter& writer) { write_switch(site, writer); });
}

}  // namespace carafe::call_sites
