#include "classfile/verifier.h"

#include <gmock/gmock.h>

#include <random>

#include "classfile/class_builder_test.h"
#include "classfile/control_flow.h"
#include "classfile/frame_map.h"
#include "classfile/null_message.h"

namespace carafe {
namespace {

using testing::ElementsAre;
using testing::StartsWith;
using enum Bytecode;

constexpr int integer_item = 1;
constexpr int uninitialized_this_item = 6;
constexpr int object_item = 7;
constexpr int uninitialized_item = 8;
constexpr int full_frame = 255;

// T extends Base, whose members named "guarded" or "clone" and whose constructor from an int are protected.
class Hierarchy final : public ClassHierarchy {
 public:
  Result<bool> is_interface(std::string_view name) override {
    asked.emplace_back(name);
    if (name == "Missing") return Thrown{};
    return name == "Interface" || name == "java/lang/Cloneable";
  }
  Result<bool> is_subclass(std::string_view name, std::string_view ancestor) override {
    asked.emplace_back(name);
    return (name == "T" && ancestor == "Base") || (name == "Failure" && ancestor == "java/lang/Throwable");
  }
  bool is_superclass_of_verified(std::string_view name) override {
    return name == "Base" || name == "java/lang/Object";
  }
  Result<bool> is_protected_elsewhere(std::string_view, NameAndType member) override {
    return member.name == "guarded" || member.name == "clone" ||
           (member.name == "<init>" && member.descriptor == "(I)V");
  }

  std::vector<std::string> asked;
};

class Verifier : public testing::Test {
 protected:
  Verifier() { b.super_name = "Base"; }

  // The first line of the error. Any method but a constructor is static.
  std::string verify(std::string_view descriptor, const Body& body, std::string_view name = "m") {
    b.remove_methods();
    b.add_method(name == "m" ? acc_static : 0, name, descriptor, {b.code(body)});
    Result<ClassFile> file = b.parse();
    if (file.ok() && verify_by_type_checking(file.value(), hierarchy, b.error).ok()) return "accepted";
    return b.error.message.substr(0, b.error.message.find('\n'));
  }
  std::string verify(std::string_view descriptor, std::initializer_list<Blob> code) {
    return verify(descriptor, Body{.code = code});
  }
  std::string assign(std::string from, std::string to) { return verify("(" + from + ")" + to, {aload_0, areturn}); }
  std::string construct(const Body& body) { return verify("()V", body, "<init>"); }
  Blob call_constructor(std::string_view holder) { return {invokespecial, b.method(holder, "<init>", "()V")}; }
  Blob object(std::string_view name) { return {object_item, b.class_(name)}; }
  static Blob frame(int delta, const std::vector<Blob>& locals, const std::vector<Blob>& stack) {
    return {full_frame, u2(delta), counted(locals), counted(stack)};
  }

  ClassBuilder b;
  Hierarchy hierarchy;
};

TEST_F(Verifier, ExplainsAnError) {
  verify("(J)I", {lload_0, fconst_0, ireturn});
  EXPECT_EQ(b.error.kind, ClassFileError::Kind::verify);
  EXPECT_EQ(b.error.message, R"(Bad type on operand stack
Exception Details:
  Location:
    T.m(J)I @2: ireturn
  Reason:
    Type float (current frame, stack[2]) is not assignable to integer
  Current Frame:
    bci: @2
    flags: { }
    locals: { long, long_2nd }
    stack: { long, long_2nd, float }
)");
}

TEST_F(Verifier, ChecksTheLayoutOfCode) {
  EXPECT_EQ(verify("()V", {Blob(0xca)}), "Bad instruction");
  EXPECT_EQ(verify("()V", {sipush, 0}), "Bad instruction");
  EXPECT_EQ(verify("()V", {wide, nop, u2(0)}), "Bad instruction");
  EXPECT_EQ(verify("()V", {tableswitch, 0, 0, 0, u4(0), u4(0x80000000), u4(0x7fffffff)}), "Bad instruction");
  EXPECT_EQ(verify("()V", {tableswitch, 0, 0, 0, u4(0), u4(1), u4(0)}),
            "low must be less than or equal to high in tableswitch");
  EXPECT_EQ(verify("()V", {iconst_0, lookupswitch, 0, 0, u4(0), u4(2), u4(1), u4(0), u4(1), u4(0)}),
            "Bad lookupswitch instruction");
  EXPECT_EQ(verify("()V", {jsr, u2(3), return_}), "Bad instruction: a8");
  EXPECT_EQ(verify("()V", {nop, nop}), "Control flow falls through code end");
  EXPECT_EQ(verify("()V", Body{.code = {bipush, 0, return_}, .handlers = {{1, 2, 2, 0}}}),
            "Illegal exception table start_pc 1 in method 'void T.m()'");
}

TEST_F(Verifier, ChecksOperandsAndLocals) {
  EXPECT_EQ(verify("()V", {pop, return_}), "Operand stack underflow");
  EXPECT_EQ(verify("()V", {lconst_0, dup2, iconst_0}), "Operand stack overflow");
  EXPECT_EQ(verify("()V", {lconst_0, dup, return_}), "Bad type on operand stack");
  EXPECT_EQ(verify("()V", {lconst_0, iconst_0, pop2, return_}), "Bad type on operand stack");
  EXPECT_EQ(verify("()F", {lconst_0, fconst_0, dup_x2, pop, pop2, freturn}), "accepted");
  EXPECT_EQ(verify("(J)J", {iconst_0, istore_1, lload_0, lreturn}), "Bad local variable type");
  EXPECT_EQ(verify("(II)I", {lconst_0, lstore_0, iload_1, ireturn}), "Bad local variable type");
  EXPECT_EQ(verify("()V", {lconst_0, lstore_3}), "Local variable table overflow");
  EXPECT_EQ(verify("(F)V", {iinc, 0, 1, return_}), "Bad local variable type");
  EXPECT_EQ(verify("()I", {nop, return_}), "Method expects a return value");
  EXPECT_EQ(verify("()V", {iconst_0, ireturn}), "Method does not expect a return value");
  EXPECT_THAT(verify("()V", {ldc2_w, b.constant(ConstantTag::integer, u4(1))}), StartsWith("Illegal type at constant"));
  EXPECT_EQ(verify("()V", {checkcast, u2(999)}), "Illegal constant pool index 999 in class T");
}

TEST_F(Verifier, ChecksArrays) {
  EXPECT_EQ(verify("([Z)I", {aload_0, iconst_0, baload, ireturn}), "accepted");
  EXPECT_EQ(verify("([[I)[I", {aload_0, iconst_0, aaload, areturn}), "accepted");
  EXPECT_EQ(verify("()[[LA;", {iconst_0, anewarray, b.class_("[LA;"), areturn}), "accepted");
  EXPECT_EQ(verify("([S)I", {aload_0, iconst_0, caload}), "Bad type on operand stack in caload");
  EXPECT_EQ(verify("([I)V", {aload_0, iconst_0, aconst_null, aastore}), "Bad type on operand stack in aastore");
  EXPECT_EQ(verify("(LA;)V", {aload_0, arraylength}), "Bad type on operand stack in arraylength");
  EXPECT_EQ(verify("()V", {iconst_0, newarray, 12}), "Illegal newarray instruction");
  EXPECT_EQ(verify("()V", {multianewarray, b.class_("[I"), 2}), "Illegal dimension in multianewarray instruction: 2");
  EXPECT_THAT(verify("()V", {iconst_0, anewarray, b.class_(std::string(255, '[') + "I")}),
              StartsWith("Illegal anewarray instruction"));
}

TEST_F(Verifier, AssignsByTheHierarchy) {
  EXPECT_EQ(assign("[[LT;", "[[LBase;"), "accepted");
  EXPECT_EQ(assign("[[I", "[Ljava/lang/Cloneable;"), "accepted");
  EXPECT_EQ(assign("LBase;", "LT;"), "Bad return type");
  EXPECT_EQ(assign("[I", "LInterface;"), "Bad return type");
  EXPECT_EQ(assign("[I", "[Ljava/lang/Object;"), "Bad return type");
  EXPECT_EQ(assign("[B", "[Z"), "Bad return type");
}

TEST_F(Verifier, LoadsOnlyWhatItMust) {
  EXPECT_EQ(assign("LMissing;", "LMissing;"), "accepted");
  EXPECT_EQ(assign("LMissing;", "Ljava/lang/Object;"), "accepted");
  EXPECT_EQ(assign("LMissing;", "LInterface;"), "accepted");
  EXPECT_EQ(assign("LT;", "LBase;"), "accepted");
  EXPECT_THAT(hierarchy.asked, ElementsAre("Interface", "Base", "T"));
  EXPECT_NE(assign("LT;", "LMissing;"), "accepted");
  EXPECT_EQ(b.error.kind, ClassFileError::Kind::from_hierarchy);
}

TEST_F(Verifier, HoldsCodeToItsStackMap) {
  auto branch = [&](const std::vector<Blob>& frames) {
    return verify("(I)V", Body{.code = {iload_0, ifeq, u2(5), fconst_0, fstore_0, return_}, .frames = frames});
  };
  EXPECT_EQ(branch({frame(6, {}, {})}), "accepted");
  EXPECT_EQ(branch({}), "Expecting a stackmap frame at branch target 6");
  EXPECT_EQ(branch({frame(6, {integer_item}, {})}), "Instruction type does not match stack map");
  EXPECT_EQ(branch({frame(6, {}, {integer_item})}), "Inconsistent stackmap frames at branch target 6");
  EXPECT_EQ(branch({frame(2, {}, {})}), "StackMapTable error: bad offset");
  EXPECT_EQ(branch({{249, u2(6)}}), "StackMapTable format error: bad type array size");
  EXPECT_EQ(branch({{200, u2(6)}}), "StackMapTable format error: reserved frame type");
  EXPECT_EQ(branch({{6, 0}}), "StackMapTable format error: wrong attribute size");
  EXPECT_EQ(branch({frame(6, {{uninitialized_item, u2(0)}}, {})}),
            "StackMapTable format error: bad offset for Uninitialized");
  EXPECT_EQ(verify("()V", {return_, return_}), "Expecting a stack map frame");
}

TEST_F(Verifier, ChecksHandlersAgainstTheLocalsBeforeEachStore) {
  auto guard = [&](uint16_t end, const char* type) {
    return verify("(I)V", Body{.code = {fconst_0, fstore_0, return_, athrow},
                               .handlers = {{0, end, 3, index_of(b.class_(type))}},
                               .frames = {frame(3, {integer_item}, {object(type)})}});
  };
  EXPECT_EQ(guard(2, "Failure"), "accepted");
  EXPECT_EQ(guard(3, "Failure"), "Stack map does not match the one at exception handler 3");
  EXPECT_EQ(guard(2, "A"), "Catch type is not a subclass of Throwable in exception handler 3");
}

TEST_F(Verifier, TracksUninitializedObjects) {
  EXPECT_EQ(verify("()LA;", {new_, b.class_("A"), dup, call_constructor("A"), areturn}), "accepted");
  EXPECT_EQ(verify("()Ljava/lang/Object;", {new_, b.class_("A"), areturn}), "Bad return type");
  EXPECT_EQ(verify("()V", {new_, b.class_("A"), call_constructor("B")}), "Call to wrong <init> method");
  EXPECT_EQ(verify("(LA;)V", {aload_0, call_constructor("A")}), "Bad operand type when invoking <init>");
  EXPECT_EQ(verify("()V", {new_, b.class_("[I")}), "Illegal new instruction");

  b.add_field(0, "own", "I");
  auto set_early = [&](const char* field) {
    return construct(
        {.code = {aload_0, iconst_0, putfield, b.field("T", field, "I"), aload_0, call_constructor("Base"), return_}});
  };
  EXPECT_EQ(set_early("own"), "accepted");
  EXPECT_EQ(set_early("inherited"), "Bad type on operand stack in putfield");
  EXPECT_EQ(construct({.code = return_}), "Constructor must call super() or this() before return");
  EXPECT_EQ(construct({.code = {aload_0, call_constructor("A")}}), "Bad <init> method call");
}

TEST_F(Verifier, LetsNoHandlerRescueAFailedSuperConstructor) {
  for (const Blob& local : {Blob(0), Blob(uninitialized_this_item), object("T")}) {
    EXPECT_EQ(construct({.code = {aload_0, call_constructor("Base"), return_, return_},
                         .handlers = {{1, 4, 5, 0}},
                         .frames = {frame(5, {local}, {object("java/lang/Throwable")})}}),
              "Stack map does not match the one at exception handler 5");
  }
}

TEST_F(Verifier, GuardsProtectedMembers) {
  Blob guarded = b.field("Base", "guarded", "I");
  EXPECT_EQ(verify("(LT;)I", {aload_0, getfield, guarded, ireturn}), "accepted");
  EXPECT_EQ(verify("(LBase;)I", {aload_0, getfield, guarded, ireturn}), "Bad access to protected data in getfield");
  Blob clone{aload_0, invokevirtual, b.method("java/lang/Object", "clone", "()Ljava/lang/Object;"), return_};
  EXPECT_EQ(verify("([I)V", Body{.code = clone}), "accepted");
  EXPECT_EQ(verify("(LA;)V", Body{.code = clone}), "Bad access to protected data in invokevirtual");
  EXPECT_EQ(verify("()V", {new_, b.class_("Base"), iconst_0, invokespecial, b.method("Base", "<init>", "(I)V")}),
            "Bad access to protected <init> method");
}

TEST_F(Verifier, ChecksCalls) {
  Blob run = b.member(ConstantTag::interface_method, "Interface", "run", "(J)V");
  EXPECT_EQ(verify("(LA;)V", {aload_0, lconst_0, invokeinterface, run, 3, 0, return_}), "accepted");
  EXPECT_EQ(verify("()V", {invokeinterface, run, 2, 0}), "Inconsistent args count operand in invokeinterface");
  EXPECT_EQ(verify("()V", {invokestatic, b.method("A", "<init>", "()V")}), "Illegal call to internal method");
  EXPECT_THAT(verify("()V", {invokespecial, b.method("A", "m", "()V")}), testing::HasSubstr("isn't assignable"));
  EXPECT_THAT(verify("()V", {invokespecial, run}), testing::HasSubstr("indirect superinterface"));
  EXPECT_EQ(verify("(LBase;)V", {aload_0, invokespecial, b.method("Base", "m", "()V")}), "Bad type on operand stack");
}

// Under the sanitizers, these show that no byte outside the file is read.
class DamagedFile : public Verifier {
 protected:
  std::vector<uint8_t> sample() {
    Blob handle = b.constant(ConstantTag::method_handle, {6, b.method("A", "boot", "()V")});
    b.add_field(acc_static, "f", "J", {b.attribute("ConstantValue", b.constant(ConstantTag::long_, {u4(0), u4(1)}))});
    b.attributes = {
        b.attribute("BootstrapMethods", counted({{handle, counted({handle})}})),
        b.attribute("InnerClasses", counted({{b.class_("A"), b.class_("T"), u4(0)}})),
        b.attribute("Record", counted({{b.utf8("x"), b.utf8("I"), counted({b.attribute("Signature", b.utf8("I"))})}})),
        b.attribute("RuntimeVisibleAnnotations",
                    counted({{b.utf8("LA;"), u2(1), b.utf8("a"), '[', u2(1), 'I', u2(1)}}))};
    Blob choose{aload_0, arraylength, tableswitch, 0, u4(18), u4(0), u4(0), u4(30)};
    Blob allocate{new_, b.class_("A"), dup, call_constructor("A"), wide, astore, u2(1), nop};
    Blob variable{u2(0), u2(20), b.utf8("v"), b.utf8("[J"), u2(0)};
    Body body{.code = {choose, allocate, aload_0, iconst_0, laload, dup2, ladd, lstore_2, return_, athrow},
              .handlers = {{0, 32, 39, 0}},
              .frames = {20, frame(11, {object("[J")}, {}), {64 + 6, object("java/lang/Throwable")}},
              .attributes = {b.attribute("LocalVariableTable", counted({variable}))}};
    EXPECT_EQ(verify("([J)V", body), "accepted");
    return b.build();
  }
};

TEST_F(DamagedFile, IsRefusedAtEveryOtherLength) {
  std::vector<uint8_t> whole = sample();
  for (size_t length = 0; length < whole.size(); length++) {
    std::vector<uint8_t> part(whole.data(), whole.data() + length);
    ASSERT_FALSE(parse_class_file(part, {}, b.arena, b.error).ok());
    ASSERT_EQ(b.error.message, "Truncated class file") << length;
  }
  whole.push_back(0);
  EXPECT_FALSE(parse_class_file(whole, {}, b.arena, b.error).ok());
  EXPECT_EQ(b.error.message, "Extra bytes at the end of class file T");
}

void expect_analysable(const ClassFile& file, const MethodInfo& method, Arena& arena) {
  Code code = file.code(method);
  ControlFlow flow(code, arena);
  for (const BasicBlock* block : flow.reverse_post_order()) {
    FrameMap map = compute_frame_map(file, method, block->last, [](uint32_t) { return 0; }, arena);
    EXPECT_LE(map.stack_depth, code.max_stack());
    EXPECT_THAT(describe_null_access(file, method, block->last).value_or("Cannot"), StartsWith("Cannot"));
  }
}

TEST_F(DamagedFile, IsRefusedOrElseSafeToAnalyse) {
  const std::vector<uint8_t> whole = sample();
  std::mt19937 random(1);
  int accepted = 0;
  int ill_typed = 0;
  for (int round = 0; round < 100'000; round++) {
    std::vector<uint8_t> bytes = whole;
    for (int edits = 1 + (round % 3); edits > 0; edits--) {
      uint8_t& byte = bytes[random() % bytes.size()];
      byte = random() % 2 ? random() : byte + (random() % 5) - 2;
    }
    Arena arena;
    Result<ClassFile> file = parse_class_file(bytes, {}, arena, b.error);
    if (!file.ok()) continue;
    bool verified = verify_by_type_checking(file.value(), hierarchy, b.error).ok();
    (verified ? accepted : ill_typed)++;
    for (const MethodInfo& method : file.value().methods) {
      if (verified && method.code_offset != 0) expect_analysable(file.value(), method, arena);
    }
  }
  EXPECT_GT(accepted, 1000);
  EXPECT_GT(ill_typed, 1000);
}

}  // namespace
}  // namespace carafe
