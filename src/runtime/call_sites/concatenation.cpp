// String concatenation, by the class library's own helpers: they add up the length and the coder, make the array, and
// fill it from the end.
//
// All sites whose arguments have the same types share one class and its code. An instance of it is a site's appendix,
// and holds the site's constant text in final fields, which the compiler folds where it inlines the call.
#include "runtime/allocation.h"
#include "runtime/call_sites/site.h"
#include "runtime/field_access.h"
#include "runtime/release.h"
#include "runtime/strings.h"

namespace carafe::call_sites {
namespace {

using enum Bytecode;

constexpr std::string_view helper_name = "java/lang/StringConcatHelper";
constexpr NameAndType concatenate_two{"simpleConcat", "(Ljava/lang/Object;Ljava/lang/Object;)Ljava/lang/String;"};

struct Helper : Object {
  JAVA_CLASS(helper_name);
  JAVA_METHOD(new_string_of, "newStringOf", "(Ljava/lang/Object;)Ljava/lang/String;");
  JAVA_METHOD(concatenate, concatenate_two.name, concatenate_two.descriptor);
};

constexpr char argument_mark = '\1';
constexpr char constant_mark = '\2';
constexpr int most_slots = 200;

// A shape has a letter for each argument: a primitive type's, or one of these.
constexpr char any_object = 'L';
constexpr char a_string = 'T';
// The helpers' number holds a length in its low half and a coder in its high one.
constexpr NameAndType length_and_coder{"lengthAndCoder", "J"};

char shape_of(const Class& type) {
  if (!type.is_primitive()) return &type == &String::java_class.get() ? a_string : any_object;
  char letter = facts_of(type.basic_type()).letter;
  return letter == 'B' || letter == 'S' ? 'I' : letter;
}

std::string_view descriptor_of(const char& letter) {
  if (letter == a_string) return string_descriptor;
  return letter == any_object ? object_descriptor : std::string_view(&letter, 1);
}

std::string value_of_descriptor(char letter) { return format("({}){}", letter, string_descriptor); }

class ShapeWriter {
 public:
  ShapeWriter(ClassWriter& writer, std::string_view shape, bool has_suffix)
      : writer_(writer), has_suffix_(has_suffix), descriptor_("(") {
    for (const char& letter : shape) {
      BasicType type = basic_type_of(letter);
      bool is_direct = type != BasicType::reference && letter != 'F' && letter != 'D';
      arguments_.push_back({letter, is_direct ? descriptor_of(letter) : string_descriptor, appendix_slot_});
      appendix_slot_ += slots_of(type);
      descriptor_ += descriptor_of(letter);
    }
    descriptor_ += format("{}){}", object_descriptor, string_descriptor);
  }

  // The fields are the text before each argument, the text after the last, and the length and coder of all that.
  void write() {
    for (size_t i = 0; i <= arguments_.size(); i++) writer_.add_field(acc_final, {text_name(i), string_descriptor});
    writer_.add_field(acc_final, length_and_coder);
    constexpr int max_stack = 8;
    CodeWriter code(writer_, max_stack, array_slot() + 1);
    for (const Argument& argument : arguments_) turn_into_string(code, argument);
    code.load(BasicType::reference, appendix_slot_);
    code.emit(checkcast, ClassWriter::this_class);
    code.store(BasicType::reference, appendix_slot_);
    measure(code);
    make_array(code);
    fill(code);
    writer_.add_method(acc_static, {"concatenate", descriptor_}, code);
  }

 private:
  struct Argument {
    char letter;
    std::string_view measured;  // The type in which the helpers take it.
    int slot;
  };

  static std::string text_name(size_t index) { return format("text{}", index); }
  int array_slot() const { return appendix_slot_ + 1; }

  void load_field(CodeWriter& code, NameAndType field) const {
    code.load(BasicType::reference, appendix_slot_);
    code.access_field(getfield, ClassWriter::this_class, field);
  }

  static void turn_into_string(CodeWriter& code, const Argument& argument) {
    if (argument.measured != string_descriptor) return;
    BasicType type = basic_type_of(argument.letter);
    code.load(type, argument.slot);
    if (type == BasicType::reference) {
      code.invoke(invokestatic, helper_name, {"stringOf", "(Ljava/lang/Object;)Ljava/lang/String;"});
    } else {
      code.invoke(invokestatic, "java/lang/String", {"valueOf", value_of_descriptor(argument.letter)});
    }
    code.store(BasicType::reference, argument.slot);
  }

  // From here on the length and coder stay on the stack.
  void measure(CodeWriter& code) const {
    load_field(code, length_and_coder);
    for (const Argument& argument : arguments_) {
      code.load(basic_type_of(argument.measured[0]), argument.slot);
      code.invoke(invokestatic, helper_name, {"mix", format("(J{})J", argument.measured)});
    }
  }

  void make_array(CodeWriter& code) const {
    code.emit(dup2);
    if (has_suffix_) {
      load_field(code, {text_name(arguments_.size()), string_descriptor});
      code.emit(dup_x2);
      code.emit(pop);
      code.invoke(invokestatic, helper_name, {"newArrayWithSuffix", "(Ljava/lang/String;J)[B"});
    } else {
      code.invoke(invokestatic, helper_name, {"newArray", "(J)[B"});
    }
    code.store(BasicType::reference, array_slot());
  }

  void fill(CodeWriter& code) const {
    for (size_t i = arguments_.size(); i-- > 0;) {
      const Argument& argument = arguments_[i];
      code.load(BasicType::reference, array_slot());
      code.load(basic_type_of(argument.measured[0]), argument.slot);
      load_field(code, {text_name(i), string_descriptor});
      code.invoke(invokestatic, helper_name, {"prepend", format("(J[B{}{})J", argument.measured, string_descriptor)});
    }
    code.load(BasicType::reference, array_slot());
    code.emit(dup_x2);
    code.emit(pop);
    code.invoke(invokestatic, helper_name, {"newString", "([BJ)Ljava/lang/String;"});
    code.emit(areturn);
  }

  ClassWriter& writer_;
  bool has_suffix_;
  std::string descriptor_;
  std::vector<Argument> arguments_;
  int appendix_slot_ = 0;
};

Result<LinkedCall> link_by_shape(const Site& site, std::string_view shape, std::span<const std::string> texts) {
  Thread& thread = site.thread;
  bool has_suffix = !texts.back().empty();
  std::string name = format("java/lang/String$$Concatenation${}{}", shape, has_suffix ? "$" : "");
  Method* method =
      TRY(shared_method(thread, name, [&](ClassWriter& writer) { ShapeWriter(writer, shape, has_suffix).write(); }));
  std::span<Field> fields = method->holder->fields;
  Rooted<Object> constants{thread, TRY(allocate_instance(thread, *method->holder))};
  int64_t length = 0;
  int64_t coder = String::latin1;
  for (size_t i = 0; i < texts.size(); i++) {
    if (texts[i].empty() && !jdk_has(Change::concatenation_needs_prefixes)) continue;
    Ref<String> text = TRY(intern(thread, texts[i]));
    store_value(constants.get(), fields[i].offset, BasicType::reference, text);
    coder |= text->coder();
    // The helper that copies the suffix adds its length.
    if (i != texts.size() - 1) length += text->length();
  }
  store_value(constants.get(), fields.back().offset, BasicType::long_, (coder << 32) | length);
  return site.call_with_appendix(*method, constants.get());
}

Result<Method*> find_conversion(Thread& thread, char letter) {
  if (basic_type_of(letter) == BasicType::reference) return Helper::new_string_of.resolve(thread);
  return String::java_class.get().find_declared_method("valueOf", value_of_descriptor(letter));
}

// An appendix comes last, so a prefix needs the arguments of the helper turned round.
Result<Method*> find_prefixer(Thread& thread) {
  return shared_method(thread, "java/lang/String$$Prefix", [](ClassWriter& writer) {
    CodeWriter code(writer, 2, 2);
    code.emit(aload_1);
    code.emit(aload_0);
    code.invoke(invokestatic, helper_name, concatenate_two);
    code.emit(areturn);
    writer.add_method(acc_static, {"concatenate", concatenate_two.descriptor}, code, injected_annotation);
  });
}

// `texts` has what stands before each argument, and then what follows the last. One piece, or two that are objects,
// have helpers of their own.
Result<LinkedCall> link_pieces(const Site& site, std::span<const std::string> texts) {
  Thread& thread = site.thread;
  std::string shape;
  for (const Class* parameter : site.type.parameters) shape += shape_of(*parameter);
  size_t pieces = shape.size();
  for (const std::string& text : texts) pieces += text.empty() ? 0 : 1;
  if (pieces == 1) return LinkedCall{.method = TRY(find_conversion(thread, shape[0])), .dispatch = Dispatch::static_};
  constexpr char references[] = {any_object, a_string, '\0'};
  if (pieces > 2 || shape.find_first_not_of(references) != std::string::npos) return link_by_shape(site, shape, texts);
  Method* method = TRY(texts[0].empty() ? Helper::concatenate.resolve(thread) : find_prefixer(thread));
  if (shape.size() == 2) return LinkedCall{.method = method, .dispatch = Dispatch::static_};
  return site.call_with_appendix(*method, TRY(intern(thread, texts[0] + texts[1])));
}

Linkage link(const Site& site, std::span<const std::string> texts) {
  const Signature& type = site.type;
  if (type.parameters.empty() || texts.size() != type.parameters.size() + 1) return {std::nullopt};
  if (type.result != &String::java_class.get() || parameter_slots(type.descriptor) > most_slots) return {std::nullopt};
  return {TRY(link_pieces(site, texts))};
}

}  // namespace

Linkage link_plain_concatenation(const Site& site) {
  if (site.arguments.size() != 0) return {std::nullopt};
  return link(site, std::vector<std::string>(site.type.parameters.size() + 1));
}

Linkage link_concatenation_by_recipe(const Site& site) {
  if (!site.has_argument(0, ConstantTag::string)) return {std::nullopt};
  const ClassFile& file = site.version->file;
  std::vector<std::string> texts(1);
  size_t position = 1;
  for (char byte : file.string_text(site.arguments[0])) {
    if (byte == argument_mark) {
      texts.emplace_back();
    } else if (byte != constant_mark) {
      texts.back() += byte;
    } else if (site.has_argument(position, ConstantTag::string)) {
      texts.back() += file.string_text(site.arguments[position++]);
    } else {
      return {std::nullopt};
    }
  }
  if (position != site.arguments.size()) return {std::nullopt};
  return link(site, texts);
}

}  // namespace carafe::call_sites
