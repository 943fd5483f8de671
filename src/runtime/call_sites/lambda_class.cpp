// The class of a lambda: a field for each captured value, and methods that adapt their arguments and call the target.
#include "runtime/boxing.h"
#include "runtime/call_sites/lambda.h"

namespace carafe::call_sites {
namespace {

using enum Bytecode;

constexpr uint16_t this_class = ClassWriter::this_class;
// Beyond a method's arguments: two references to a new object, and room to widen a result.
constexpr int spare_stack = 4;

void widen(CodeWriter& code, BasicType from, BasicType to) {
  if (!is_widening(from, to)) return;
  if (to == BasicType::long_) code.emit(i2l);
  if (to == BasicType::float_) code.emit(from == BasicType::long_ ? l2f : i2f);
  if (to == BasicType::double_ && from == BasicType::float_) return code.emit(f2d);
  if (to == BasicType::double_) code.emit(from == BasicType::long_ ? l2d : i2d);
}

void box(CodeWriter& code, BasicType type) {
  std::string_view wrapper = wrapper_class(type).name();
  code.invoke(invokestatic, wrapper, {"valueOf", format("({})L{};", facts_of(type).letter, wrapper)});
}

void cast(CodeWriter& code, std::string_view from, std::string_view to) {
  if (to != from && to != "java/lang/Object") code.emit(checkcast, code.owner().class_(to));
}

void unbox(CodeWriter& code, const Class& from, BasicType to) {
  auto is_number = [](BasicType type) { return type != BasicType::boolean && type != BasicType::char_; };
  std::string_view holder = from.name;
  BasicType boxed = boxed_type(from);
  if (boxed == BasicType::reference) {
    holder = is_number(to) ? "java/lang/Number" : wrapper_class(to).name();
    cast(code, from.name, holder);
  }
  // A number converts itself.
  BasicType taken = is_number(boxed) ? to : boxed;
  code.invoke(invokevirtual, holder, {format("{}Value", facts_of(taken).name), format("(){}", facts_of(taken).letter)});
  widen(code, taken, to);
}

// Converts the value on the stack. A reference is first cast to `checked`.
void adapt(CodeWriter& code, const Class& from, const Class& checked, const Class& to) {
  if (from.basic_type() == BasicType::void_ || to.basic_type() == BasicType::void_) return;
  if (from.is_primitive() && to.is_primitive()) return widen(code, from.basic_type(), to.basic_type());
  if (from.is_primitive()) {
    BasicType boxed = boxed_type(to) != BasicType::reference ? boxed_type(to) : from.basic_type();
    widen(code, from.basic_type(), boxed);
    box(code, boxed);
    return cast(code, wrapper_class(boxed).name(), to.name);
  }
  const Class& known = checked.is_primitive() ? from : checked;
  cast(code, from.name, known.name);
  if (to.is_primitive()) return unbox(code, known, to.basic_type());
  cast(code, known.name, to.name);
}

class LambdaWriter {
 public:
  LambdaWriter(const Lambda& lambda, ClassWriter& writer) : lambda_(lambda), site_(lambda.site), writer_(writer) {
    for (std::string_view descriptor : Parameters(site_.type.descriptor)) {
      captures_.push_back({format("arg${}", captures_.size() + 1), descriptor, capture_slots_});
      capture_slots_ += slots_of(captures_.back().type());
    }
    std::string_view type = site_.type.descriptor;
    constructor_descriptor_ = format("{}V", type.substr(0, type.size() - result_of(type).size()));
  }

  void write() {
    for (const Class* interface : lambda_.interfaces) writer_.add_interface(interface->name);
    for (const Capture& capture : captures_) writer_.add_field(acc_private | acc_final, capture.field());
    write_constructor();
    for (const Signature& method : lambda_.methods) write_forwarder(method);
    if (lambda_.is_serializable) {
      write_replacement();
    } else if (lambda_.has_serializable_interface()) {
      write_refusal({"writeObject", "(Ljava/io/ObjectOutputStream;)V"});
      write_refusal({"readObject", "(Ljava/io/ObjectInputStream;)V"});
    }
    if (!captures_.empty()) write_factory();
  }

 private:
  struct Capture {
    std::string name;
    std::string_view descriptor;
    int slot;

    NameAndType field() const { return {name, descriptor}; }
    BasicType type() const { return basic_type_of(descriptor[0]); }
  };

  static void load_capture(CodeWriter& code, const Capture& capture) {
    code.emit(aload_0);
    code.access_field(getfield, this_class, capture.field());
  }

  static void allocate(CodeWriter& code, uint16_t type) {
    code.emit(new_, type);
    code.emit(dup);
  }

  void write_constructor() {
    CodeWriter code(writer_, spare_stack, 1 + capture_slots_);
    code.emit(aload_0);
    code.invoke(invokespecial, "java/lang/Object", {"<init>", "()V"});
    for (const Capture& capture : captures_) {
      code.emit(aload_0);
      code.load(capture.type(), 1 + capture.slot);
      code.access_field(putfield, this_class, capture.field());
    }
    code.emit(return_);
    writer_.add_method(acc_private, {"<init>", constructor_descriptor_}, code);
  }

  void write_factory() {
    CodeWriter code(writer_, 2 + capture_slots_, capture_slots_);
    allocate(code, this_class);
    for (const Capture& capture : captures_) code.load(capture.type(), capture.slot);
    code.invoke(invokespecial, this_class, {"<init>", constructor_descriptor_});
    code.emit(areturn);
    writer_.add_method(acc_private | acc_static, {"new$Lambda", site_.type.descriptor}, code, injected_annotation);
  }

  Bytecode target_instruction() const {
    if (lambda_.constructs()) return invokespecial;
    if (!lambda_.has_receiver()) return invokestatic;
    return lambda_.target_class().is_interface() ? invokeinterface : invokevirtual;
  }

  void write_forwarder(const Signature& method) {
    const Method& target = *lambda_.target.method;
    const Class& holder = lambda_.target_class();
    CodeWriter code(writer_, target.argument_slots + spare_stack, 1 + parameter_slots(method.descriptor));
    if (lambda_.constructs()) allocate(code, writer_.class_(holder.name));
    for (const Capture& capture : captures_) load_capture(code, capture);
    int slot = 1;
    for (size_t i = 0; i < method.parameters.size(); i++) {
      const Class& parameter = *method.parameters[i];
      code.load(parameter.basic_type(), slot);
      slot += slots_of(parameter.basic_type());
      adapt(code, parameter, *lambda_.dynamic.parameters[i], *lambda_.implementation.parameters[captures_.size() + i]);
    }
    code.invoke(target_instruction(), holder.name, {target.name(), target.descriptor()}, holder.is_interface());
    adapt(code, *lambda_.implementation.result, *method.result, *method.result);
    code.return_value(method.result->basic_type());
    writer_.add_method(acc_public, {site_.name, method.descriptor}, code);
  }

  void push_captured_array(CodeWriter& code) {
    code.push(static_cast<int16_t>(captures_.size()));
    code.emit(anewarray, writer_.class_("java/lang/Object"));
    int16_t index = 0;
    for (const Capture& capture : captures_) {
      code.emit(dup);
      code.push(index++);
      load_capture(code, capture);
      if (capture.type() != BasicType::reference) box(code, capture.type());
      code.emit(aastore);
    }
  }

  void write_replacement() {
    constexpr std::string_view form = "java/lang/invoke/SerializedLambda";
    constexpr std::string_view constructor =
        "(Ljava/lang/Class;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;ILjava/lang/String;Ljava/lang/String;"
        "Ljava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V";
    const Method& target = *lambda_.target.method;
    CodeWriter code(writer_, 2 + parameter_slots(constructor) + spare_stack, 1);
    allocate(code, writer_.class_(form));
    code.emit(ldc_w, writer_.class_(site_.host.name));
    for (std::string_view text : {site_.type.result->name, site_.name, lambda_.methods[0].descriptor}) code.push(text);
    code.push(static_cast<int16_t>(lambda_.target.kind));
    for (std::string_view text :
         {target.holder->name, target.name(), target.descriptor(), lambda_.dynamic.descriptor}) {
      code.push(text);
    }
    push_captured_array(code);
    code.invoke(invokespecial, form, {"<init>", constructor});
    code.emit(areturn);
    writer_.add_method(acc_private | acc_final, {"writeReplace", "()Ljava/lang/Object;"}, code);
  }

  // For a lambda that is Serializable only because an interface has come to be so since it was compiled.
  void write_refusal(NameAndType method) {
    constexpr std::string_view exception = "java/io/NotSerializableException";
    CodeWriter code(writer_, spare_stack, 2);
    allocate(code, writer_.class_(exception));
    code.push("Non-serializable lambda");
    code.invoke(invokespecial, exception, {"<init>", "(Ljava/lang/String;)V"});
    code.emit(athrow);
    writer_.add_method(acc_private | acc_final, method, code, "", exception);
  }

  const Lambda& lambda_;
  const Site& site_;
  ClassWriter& writer_;
  std::vector<Capture> captures_;
  int capture_slots_ = 0;
  std::string constructor_descriptor_;
};

}  // namespace

void write_lambda_class(const Lambda& lambda, ClassWriter& writer) { LambdaWriter(lambda, writer).write(); }

std::string facts_beyond_host(const Lambda& lambda) {
  return format("{};{};{};{}", lambda.target.method->holder->name, lambda.target_class().is_interface(),
                lambda.interfaces.size(), lambda.has_serializable_interface());
}

}  // namespace carafe::call_sites
