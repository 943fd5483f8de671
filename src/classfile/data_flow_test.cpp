// Control flow, liveness, frame maps and null messages, on code that is well typed but needs no stack map.
#include <gmock/gmock.h>

#include "classfile/class_builder_test.h"
#include "classfile/frame_map.h"
#include "classfile/liveness.h"
#include "classfile/null_message.h"
#include "classfile/stack_effect.h"

namespace carafe {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using enum Bytecode;

std::vector<size_t> members(const BitSet& set) {
  std::vector<size_t> result;
  set.for_each([&](size_t index) { result.push_back(index); });
  return result;
}

std::vector<uint32_t> starts(std::span<BasicBlock* const> blocks) {
  std::vector<uint32_t> result;
  for (const BasicBlock* block : blocks) result.push_back(block->start);
  return result;
}

// The method has four locals, so the operand stack starts at slot 4.
class DataFlow : public testing::Test {
 protected:
  Code define(std::string_view descriptor, const Body& body, int access = acc_static) {
    b.remove_methods();
    b.add_method(access, "m", descriptor, {b.code(body)});
    file = b.parse().value();
    return file.code(file.methods[0]);
  }
  std::vector<size_t> references_at(uint32_t bci, std::vector<uint64_t> slots = {}) {
    auto read = [&](uint32_t slot) { return slots.at(slot); };
    return members(compute_frame_map(file, file.methods[0], bci, read, b.arena).references);
  }
  // For the last instruction but one.
  std::string null_message(std::string_view descriptor, Body body, int access = acc_static) {
    uint32_t bci = 0;
    body.code += return_;
    Code code = define(descriptor, body, access);
    for (Instruction instruction : Instructions(code.instructions(), 0, code.length() - 1)) bci = instruction.bci();
    return describe_null_access(file, file.methods[0], bci).value_or("none");
  }

  ClassBuilder b;
  ClassFile file;
};

TEST(Shuffle, MovesSlotsAsSpecified) {
  for (auto [code, expected] : {std::pair{pop, "abc"},
                                {pop2, "ab"},
                                {dup, "abcdd"},
                                {dup_x1, "abdcd"},
                                {dup_x2, "adbcd"},
                                {dup2, "abcdcd"},
                                {dup2_x1, "acdbcd"},
                                {dup2_x2, "cdabcd"},
                                {swap, "abdc"}}) {
    std::string stack = "abcd..";
    stack.resize(shuffle_of(code).apply(stack.data(), 4));
    EXPECT_EQ(stack, expected);
  }
}

TEST_F(DataFlow, FindsBlocksLoopsAndHandlers) {
  Code code = define("(I)V", {.code = {nop, iload_0, ifeq, u2(9), iinc, 0, -1, goto_, u2(-7), return_, athrow, nop},
                              .handlers = {{5, 8, 12, 0}, {5, 8, 13, 0}}});
  ControlFlow flow(code, b.arena);
  EXPECT_THAT(starts(flow.blocks()), ElementsAre(0, 1, 5, 8, 11, 12, 13));
  EXPECT_THAT(starts(flow.reverse_post_order()), ElementsAre(0, 1, 5, 8, 12, 11));
  EXPECT_THAT(starts(flow.block_at(2).successors), ElementsAre(5, 11));
  EXPECT_TRUE(flow.block_at(1).is_loop_header);
  EXPECT_FALSE(flow.block_at(5).is_loop_header);
  EXPECT_EQ(flow.block_at(5).handlers.size(), 1);
  EXPECT_TRUE(flow.block_at(12).is_reachable);
  EXPECT_FALSE(flow.block_at(13).is_reachable);
  EXPECT_THAT(starts(ControlFlow(code, b.arena, 8).reverse_post_order()), ElementsAre(8, 1, 5, 12, 11));
}

TEST_F(DataFlow, KeepsLocalsLiveRoundALoop) {
  Code code = define("(JI)V", {.code = {lload_0, l2i, istore_3, iload_2, ifne, u2(-4), return_}});
  ControlFlow flow(code, b.arena);
  Liveness liveness(flow, b.arena);
  EXPECT_THAT(members(liveness.live_in(flow.block_at(4))), ElementsAre(0, 1, 2));
  EXPECT_THAT(members(liveness.live_in(flow.block_at(7))), IsEmpty());
}

TEST_F(DataFlow, MapsOperandsAndKeepsLocalsAfterTheirLastUse) {
  define("(LA;LA;)V", {.code = {aload_0, lconst_0, aload_1, dup_x2, return_}, .max_stack = 5});
  EXPECT_THAT(references_at(0), ElementsAre(0, 1));
  EXPECT_THAT(references_at(2), ElementsAre(0, 1, 4));
  EXPECT_THAT(references_at(4), ElementsAre(0, 1, 4, 5, 8));
}

TEST_F(DataFlow, MapsWhatAHandlerReadsEvenBeforeAStore) {
  define("(LA;)V", {.code = {iconst_0, istore_0, return_, aload_0, athrow}, .handlers = {{0, 2, 3, 0}}});
  EXPECT_THAT(references_at(1), ElementsAre(0));
  EXPECT_THAT(references_at(2), IsEmpty());
  EXPECT_THAT(references_at(3), ElementsAre(0, 4));
}

TEST_F(DataFlow, LeavesOutAnOperandThatIsAReferenceOnOnePathOnly) {
  define("(I)V", {.code = {iload_0, ifeq, u2(7), iconst_0, goto_, u2(4), aconst_null, return_}});
  EXPECT_THAT(references_at(9), IsEmpty());
}

TEST_F(DataFlow, MapsASubroutineByItsCallers) {
  Blob with_reference{aconst_null, astore_0, jsr, u2(13), aload_0, pop};
  Blob with_int{iconst_0, istore_0, jsr, u2(6), iload_0, pop, return_};
  Blob outer{astore_1, jsr, u2(5), ret, 1};
  Blob inner{astore_2, nop, ret, 2};
  EXPECT_TRUE(has_subroutines(define("()V", {.code = {with_reference, with_int, outer, inner}})));
  EXPECT_THAT(references_at(15, {0, 0, 0, 0, 5}), ElementsAre(0));
  EXPECT_THAT(references_at(15, {0, 5, 0, 0, 12}), IsEmpty());
  EXPECT_THAT(references_at(22, {0, 5, 19, 0}), ElementsAre(0));
  EXPECT_THAT(references_at(22, {0, 12, 19, 0}), IsEmpty());
}

TEST_F(DataFlow, NamesTheFailedActionAndTheLocal) {
  EXPECT_EQ(null_message("(J[B)V", {.code = {aload_2, iconst_0, iconst_0, bastore}}),
            "Cannot store to byte/boolean array because \"<parameter2>\" is null");
  EXPECT_EQ(null_message("([I)V", {.code = {aload_0, astore_0, aload_0, arraylength}}),
            "Cannot read the array length because \"<local0>\" is null");
  Blob variables = b.attribute("LocalVariableTable", counted({{u2(0), u2(1), b.utf8("lock"), b.utf8("LA;"), u2(0)}}));
  EXPECT_EQ(null_message("(LA;)V", {.code = {aload_0, monitorenter}, .attributes = {variables}}),
            "Cannot enter synchronized block because \"lock\" is null");
}

TEST_F(DataFlow, SpellsTheNullExpression) {
  Blob count{invokestatic, b.method("java/lang/String", "count", "()I")};
  EXPECT_EQ(null_message("()V",
                         {.code = {aload_0, getfield, b.field("T", "items", "[LA;"), count, aaload, checkcast,
                                   b.class_("B"), lconst_0, putfield, b.field("B", "size", "J")}},
                         acc_public),
            "Cannot assign field \"size\" because \"this.items[String.count()]\" is null");
  EXPECT_EQ(null_message("()V", {.code = {invokestatic, b.method("p/A", "make", "()LA;"), aconst_null, iconst_0,
                                          invokevirtual, b.method("A", "run", "([Ljava/lang/Object;I)V")}}),
            "Cannot invoke \"A.run(Object[], int)\" because the return value of \"p.A.make()\" is null");
}

TEST_F(DataFlow, SaysNoMoreThanItKnowsOfANull) {
  EXPECT_EQ(null_message("(ILA;)V", {.code = {iload_0, ifeq, u2(7), aload_1, goto_, u2(4), aconst_null, athrow}}),
            "Cannot throw exception");
  EXPECT_EQ(null_message("()V", {.code = {new_, b.class_("A"), invokespecial, b.method("A", "<init>", "()V")}}),
            "none");
}

}  // namespace
}  // namespace carafe
