#include "classfile/parser.h"

#include <gmock/gmock.h>

#include "classfile/class_builder_test.h"

namespace carafe {
namespace {

using testing::StartsWith;
using Kind = ClassFileError::Kind;
using Builder = ClassBuilder;
using enum ConstantTag;

std::string refusal(Builder& builder) { return builder.parse().ok() ? "accepted" : builder.error.message; }

void add_code(Builder& b, Body body) {
  if (body.code.bytes.empty()) body.code = {Bytecode::nop, Bytecode::return_};
  b.add_method(acc_static, "m", "()V", {b.code(body)});
}

void add_attribute(Builder& b, std::string_view name, const Blob& content) {
  b.attributes.push_back(b.attribute(name, content));
}

Blob variable(Builder& b, std::string_view type, int slot) {
  return {u2(0), u2(2), b.utf8("v"), b.utf8(type), u2(slot)};
}
Blob nesting(Builder& b, const char* inner, const char* outer) { return {b.class_(inner), b.class_(outer), u4(0)}; }

// Each edit spoils a class that is otherwise empty.
#define EXPECT_REFUSED(message, ...)              \
  do {                                            \
    Builder b;                                    \
    __VA_ARGS__;                                  \
    EXPECT_THAT(refusal(b), StartsWith(message)); \
  } while (false)

TEST(Parser, IndexesMembersAndConstants) {
  Builder b;
  Blob value = b.constant(long_, {u4(1), u4(2)});
  b.add_field(acc_static, "f", "J", {b.attribute("ConstantValue", value), b.attribute("Synthetic", {})});
  add_code(b, {.attributes = {b.attribute("LineNumberTable", counted({{u2(1), u2(20)}})),
                              b.attribute("LineNumberTable", counted({{u2(0), u2(10)}}))}});
  ClassFile file = b.parse().value();
  EXPECT_EQ(file.name(), "T");
  EXPECT_EQ(file.bits64(file.fields[0].constant_value_index), 0x100000002);
  EXPECT_EQ(file.tag(index_of(value) + 1), unusable);
  EXPECT_EQ(file.fields[0].access, acc_static | acc_synthetic);
  EXPECT_EQ(file.methods[0].key, member_key("m", "()V"));
  EXPECT_EQ(file.line_number(file.methods[0], 0), 10);
  EXPECT_EQ(file.line_number(file.methods[0], 1), 20);
}

TEST(Parser, RefusesVersionsAndWrongNames) {
  EXPECT_REFUSED("T (class file version 44.0) was compiled with an invalid major version", b.major_version = 44);
  EXPECT_REFUSED("T has been compiled by a more recent version", b.major_version++);
  EXPECT_REFUSED("T (class file version 56.1) was compiled with an invalid non-zero minor", b.major_version = 56,
                 b.minor_version = 1);
  EXPECT_REFUSED("T (class file version 60.65535) was compiled with preview features", b.major_version = 60,
                 b.minor_version = 0xffff);
  EXPECT_REFUSED("T is not a class because access_flag ACC_MODULE is set", b.access = acc_module,
                 b.constant(module, b.utf8("m")));

  Builder b;
  b.minor_version = 0xffff;
  EXPECT_THAT(refusal(b), StartsWith("Preview features are not enabled for T"));
  EXPECT_EQ(b.error.kind, Kind::unsupported_class_version);
  EXPECT_FALSE(b.parse({.expected_name = "U", .preview_enabled = true}).ok());
  EXPECT_EQ(b.error.message, "U (wrong name: T)");
  EXPECT_EQ(b.error.kind, Kind::no_class_def_found);
}

TEST(Parser, RefusesBadConstants) {
  EXPECT_REFUSED("Unknown constant tag 2 in class file T", b.constant(ConstantTag{2}, u2(0)));
  EXPECT_REFUSED("Unknown constant tag 20", b.constant(package, b.utf8("p")));
  EXPECT_REFUSED("Class file version does not support constant tag 17", b.major_version = 54,
                 b.constant(dynamic, u4(0)));
  EXPECT_REFUSED("Invalid constant pool index 999", b.constant(string, u2(999)));
  EXPECT_REFUSED("Invalid constant pool index 1", b.constant(field, {b.utf8("x"), u2(1)}));
  EXPECT_REFUSED("Bad method handle kind", b.constant(method_handle, {10, b.method("A", "m", "()V")}));
  EXPECT_REFUSED("Invalid constant pool index 6 in class file T (not a field)",
                 b.constant(method_handle, {1, b.method("A", "m", "()V")}));
  EXPECT_REFUSED("Bad constructor name", b.constant(method_handle, {8, b.method("A", "m", "()V")}));
  EXPECT_REFUSED("Bad method name", b.method("A", "<clinit>", "()V"));
  EXPECT_REFUSED("Illegal zero length constant pool entry", b.field("A", "", "I"));
  EXPECT_REFUSED("Field \"f\" in class T has illegal signature \"()V\"", b.field("A", "f", "()V"));
  EXPECT_REFUSED("Missing BootstrapMethods attribute",
                 b.constant(dynamic, {u2(0), b.constant(name_and_type, {b.utf8("c"), b.utf8("I")})}));
}

TEST(Parser, ChecksModifiedUtf8) {
  using namespace std::string_view_literals;
  for (std::string_view text : {"\0"sv, "12345678\0"sv, "\x80"sv, "\xc2"sv, "\xc1\x81"sv, "\xf0\x9f\x98\x80"sv}) {
    EXPECT_REFUSED("Illegal UTF8 string", b.utf8(text));
  }
  Builder b;
  b.utf8("\xc0\x80 caf\xc3\xa9 \xed\xa0\xbd\xed\xb8\x80");
  EXPECT_EQ(refusal(b), "accepted");
  b.utf8("\xc1\x81");
  b.major_version = 47;
  EXPECT_EQ(refusal(b), "accepted");
}

TEST(Parser, RefusesBadNamesAndDescriptors) {
  for (const char* name : {"", "a.b", "a//b", "/a", "a/", "a;", "[V", "[La"}) {
    EXPECT_REFUSED("Illegal class name", b.class_(name));
  }
  for (const char* descriptor : {"", "(", "()", "(V)V", "()VV", "(La)V", "()[V"}) {
    EXPECT_REFUSED("Method \"m\" in class T has illegal signature", b.add_method(acc_native, "m", descriptor));
  }
  EXPECT_REFUSED("Array type descriptor has more than 255 dimensions", b.class_(std::string(256, '[') + "I"));
  EXPECT_REFUSED("Class name is empty or contains illegal character", b.add_field(0, "f", "L;"));
  EXPECT_REFUSED("Illegal field name \"a/b\" in class T", b.add_field(0, "a/b", "I"));
  EXPECT_REFUSED("Illegal field name \"a-b\"", b.major_version = 48, b.add_field(0, "a-b", "I"));
  EXPECT_REFUSED("Illegal method name \"a>\"", b.add_method(acc_native, "a>", "()V"));
  EXPECT_REFUSED("Method \"<init>\" in class T has illegal signature", b.add_method(0, "<init>", "()I"));
  EXPECT_REFUSED("Too many arguments", b.add_method(acc_native, "m", "(" + std::string(255, 'I') + ")V"));
}

TEST(Parser, RefusesBadTypesAndMembers) {
  constexpr int interface = acc_interface | acc_abstract;
  EXPECT_REFUSED("Illegal class modifiers in class T: 0x410", b.access = acc_abstract | acc_final);
  EXPECT_REFUSED("Illegal field modifiers in class T: 0x50", b.add_field(acc_final | acc_volatile, "f", "I"));
  EXPECT_REFUSED("Method m in class T has illegal modifiers: 0x408",
                 b.add_method(acc_abstract | acc_static, "m", "()V"));
  EXPECT_REFUSED("Method <clinit> is not static", b.add_method(0, "<clinit>", "()V"));
  EXPECT_REFUSED("Interface cannot have a method named <init>", b.access = interface,
                 b.add_method(acc_public, "<init>", "()V"));
  EXPECT_REFUSED("Interfaces must have java.lang.Object as superclass", b.access = interface, b.super_name = "A");
  EXPECT_REFUSED("Bad superclass name", b.super_name = "[I");
  EXPECT_REFUSED("Duplicate interface name \"I\"", b.interfaces = {b.class_("I"), b.class_("J"), b.class_("I")});
  EXPECT_REFUSED("Duplicate field name \"f\" with signature \"I\"", b.add_field(0, "f", "I"), b.add_field(0, "f", "I"));
  EXPECT_REFUSED("Duplicate method name \"m\"", add_code(b, {}), add_code(b, {}));
  EXPECT_REFUSED("Inconsistent constant value type",
                 b.add_field(acc_static, "f", "J", {b.attribute("ConstantValue", b.constant(integer, u4(1)))}));
}

TEST(Parser, RefusesBadCode) {
  EXPECT_REFUSED("Absent Code attribute", b.add_method(0, "m", "()V"));
  EXPECT_REFUSED("Code attribute in native or abstract methods", b.add_method(acc_native, "m", "()V", {b.code({})}));
  EXPECT_REFUSED("Invalid method Code length 0", b.add_method(0, "m", "()V", {b.code({})}));
  EXPECT_REFUSED("Arguments can't fit into locals", b.add_method(0, "m", "(JJ)V", {b.code({.code = 0})}));
  EXPECT_REFUSED("Illegal exception table range", add_code(b, {.handlers = {{0, 3, 0, 0}}}));
  EXPECT_REFUSED("Illegal exception table handler", add_code(b, {.handlers = {{0, 1, 2, 0}}}));
  EXPECT_REFUSED("Invalid pc in LineNumberTable",
                 add_code(b, {.attributes = {b.attribute("LineNumberTable", counted({{u2(2), u2(1)}}))}}));
  auto table = [](Builder& b, const std::vector<Blob>& rows) {
    return b.attribute("LocalVariableTable", counted(rows));
  };
  EXPECT_REFUSED("Invalid index 3 in LocalVariableTable",
                 add_code(b, {.attributes = {table(b, {variable(b, "J", 3)})}}));
  EXPECT_REFUSED("Duplicated LocalVariableTable attribute entry for 'v'",
                 add_code(b, {.attributes = {table(b, {variable(b, "I", 0)}), table(b, {variable(b, "F", 0)})}}));
  EXPECT_REFUSED(
      "LVTT entry for 'v' in class file T does not match",
      add_code(b, {.attributes = {table(b, {variable(b, "I", 0)}),
                                  b.attribute("LocalVariableTypeTable", counted({variable(b, "TT;", 1)}))}}));
}

TEST(Parser, RefusesBadAttributes) {
  EXPECT_REFUSED("Wrong SourceFile attribute length",
                 b.attributes.push_back({b.utf8("SourceFile"), u4(1 << 30), u4(0)}));
  EXPECT_REFUSED("Multiple Signature attributes for field",
                 b.add_field(0, "f", "I", std::vector<Blob>(2, b.attribute("Signature", b.utf8("I")))));
  EXPECT_REFUSED("Conflicting NestHost and NestMembers", add_attribute(b, "NestHost", b.class_("H")),
                 add_attribute(b, "NestMembers", u2(0)));
  EXPECT_REFUSED("Wrong NestMembers attribute length", add_attribute(b, "NestMembers", u4(0)));
  EXPECT_REFUSED("PermittedSubclasses attribute in final class file T", b.access = acc_final,
                 add_attribute(b, "PermittedSubclasses", u2(0)));
  EXPECT_REFUSED("Invalid class index in EnclosingMethod", add_attribute(b, "EnclosingMethod", u4(0)));
  EXPECT_REFUSED("Class is both outer and inner", add_attribute(b, "InnerClasses", counted({nesting(b, "A", "A")})));
  EXPECT_REFUSED("Duplicate entry in InnerClasses",
                 add_attribute(b, "InnerClasses", counted({nesting(b, "A", "B"), nesting(b, "A", "B")})));
  EXPECT_REFUSED("Field \"x\" in class T has illegal signature \"V\"",
                 add_attribute(b, "Record", counted({{b.utf8("x"), b.utf8("V"), u2(0)}})));
  EXPECT_REFUSED("bootstrap_method_index 0 has bad constant type",
                 add_attribute(b, "BootstrapMethods", counted({u4(0)})));
  EXPECT_REFUSED("Invalid MethodParameters method attribute length 1",
                 b.add_method(acc_native, "m", "()V", {b.attribute("MethodParameters", 1)}));
}

TEST(Parser, MendsWhatOldCompilersWrote) {
  Builder b;
  b.major_version = 49;
  b.access = acc_interface;
  b.add_method(acc_public, "<clinit>", "()V", {b.code({.code = Bytecode::return_})});
  add_attribute(b, "NestHost", 0);
  ClassFile file = b.parse().value();
  EXPECT_EQ(file.access, acc_interface | acc_abstract);
  EXPECT_EQ(file.methods[0].access, acc_static);
  EXPECT_FALSE(file.find_attribute(file.attributes, "NestHost"));
}

TEST(Parser, HidesInnerClassesOnlyIfTheyAreCircular) {
  for (bool circular : {false, true}) {
    Builder b;
    add_attribute(b, "InnerClasses", counted({nesting(b, "A", "B"), nesting(b, "B", circular ? "A" : "C")}));
    ClassFile file = b.parse().value();
    EXPECT_EQ(file.find_attribute(file.attributes, "InnerClasses").has_value(), !circular);
  }
}

TEST(Parser, IndexesATrustedFileAsACheckedOne) {
  Builder b;
  b.add_field(acc_static, "f", "J", {b.attribute("ConstantValue", b.constant(long_, {u4(1), u4(2)}))});
  add_code(b, {.attributes = {b.attribute("LineNumberTable", counted({{u2(0), u2(10)}}))}});
  add_attribute(b, "InnerClasses", counted({nesting(b, "A", "B")}));
  auto index_of = [](const ClassFile& file) {
    std::vector<uint32_t> words(file.constant_offsets.begin(), file.constant_offsets.end());
    words.insert(words.end(), {file.fields[0].key, file.fields[0].constant_value_index, file.methods[0].key,
                               file.methods[0].code_offset, static_cast<uint32_t>(file.attributes)});
    return words;
  };
  ClassFile checked = b.parse().value();
  EXPECT_EQ(index_of(parse_class_file(checked.bytes, {.trusted = true}, b.arena, b.error).value()), index_of(checked));
}

TEST(Parser, FindsHintsBeforeAMalformedAnnotation) {
  Builder b;
  Blob nested{b.utf8("LOther;"), u2(1), b.utf8("a"), '[', u2(2), 'e', u4(0), '@', u2(0), u2(0)};
  Blob contended{b.utf8("Ljdk/internal/vm/annotation/Contended;"), u2(1), b.utf8("value"), 's', b.utf8("group")};
  Blob stable{b.utf8("Ljdk/internal/vm/annotation/Stable;"), u2(0)};
  b.add_field(0, "f", "I", {b.attribute("RuntimeVisibleAnnotations", counted({nested, contended, stable, {9, 9, 9}}))});
  EXPECT_EQ(b.parse().value().fields[0].hints, hint_contended);
  ClassFile file = b.parse({.privileged = true}).value();
  EXPECT_EQ(file.fields[0].hints, hint_contended | hint_stable);
  EXPECT_EQ(file.utf8(file.fields[0].contended_group), "group");
}

}  // namespace
}  // namespace carafe
