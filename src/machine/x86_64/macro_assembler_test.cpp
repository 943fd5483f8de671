// Runs the sequences, on a thread and a heap that are plain structures.
#include "machine/x86_64/macro_assembler.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "base/os.h"
#include "object/contended_classes.h"

namespace carafe::x86_64 {
namespace {

constexpr int64_t took_slow_path = -77;

class Sequence : public testing::Test {
 protected:
  // The sequence finds its arguments in rdx and xmm0, and leaves its result in rax.
  int64_t run(const std::function<void(MacroAssembler&, Label& slow)>& emit, int64_t integer, double real = 0) {
    static char* const page = os::reserve(os::page_size, os::Access::read_write_execute);
    MacroAssembler code{{reinterpret_cast<uint8_t*>(page), os::page_size}};
    Label slow;
    Label done;
    code.push(thread_register);
    code.push(heap_base_register);
    code.mov(qword, thread_register, rdi);
    code.mov(qword, heap_base_register, rsi);
    emit(code, slow);
    code.jmp(done);
    code.bind(slow);
    code.mov(qword, rax, took_slow_path);
    code.bind(done);
    code.pop(heap_base_register);
    code.pop(thread_register);
    code.ret();
    return reinterpret_cast<int64_t (*)(ThreadContext*, void*, int64_t, double)>(page)(&thread_, heap_, integer, real);
  }

  int64_t convert(Size to, double value) {
    return run(
        [=](MacroAssembler& code, Label&) {
          Label special;
          Label done;
          code.truncate_float(to, qword, rax, xmm0, special);
          code.jmp(done);
          code.bind(special);
          code.saturate_float(to, qword, rax, xmm0, done);
          code.bind(done);
        },
        0, value);
  }

  bool enter(int64_t object) {
    return run([](auto& code, Label& slow) { code.enter_monitor(rdx, rax, rcx, slow); }, object) != took_slow_path;
  }
  bool exit(int64_t object) {
    return run([](auto& code, Label& slow) { code.exit_monitor(rdx, rcx, slow); }, object) != took_slow_path;
  }

  ThreadContext thread_;
  char* const tables_ = os::reserve(os::page_size - contended_classes_offset, os::Access::read_write);
  uint64_t* const heap_ = reinterpret_cast<uint64_t*>(tables_ - contended_classes_offset);  // A reference is an index.
};

TEST_F(Sequence, ConvertsFloatsAsJavaDoes) {
  EXPECT_EQ(convert(qword, -2.9), -2);
  EXPECT_EQ(convert(qword, NAN), 0);
  EXPECT_EQ(convert(qword, 1e30), INT64_MAX);
  EXPECT_EQ(convert(qword, -1e30), INT64_MIN);
  EXPECT_EQ(convert(dword, 3e9), INT32_MAX);
  EXPECT_EQ(convert(dword, -3e9), 0x80000000) << "an int is zero-extended";
}

TEST_F(Sequence, AllocatesArraysUntilTheBufferIsFull) {
  thread_.allocation = {reinterpret_cast<char*>(heap_ + 1), reinterpret_cast<char*>(heap_ + 6)};
  auto chars = [](MacroAssembler& code, Label& slow) { code.allocate_array_bytes(rax, rdx, 1, rcx, slow); };
  EXPECT_EQ(run(chars, -1), took_slow_path);
  EXPECT_EQ(run(chars, 5), 1);
  EXPECT_EQ(heap_[1] >> 32, 5U);
  EXPECT_EQ(run(chars, 5), took_slow_path);
  EXPECT_EQ(run(chars, 4), 4);
  EXPECT_EQ(thread_.allocation.top, thread_.allocation.end);
}

TEST_F(Sequence, CountsAReenteredMonitor) {
  uint64_t entries[3]{};
  thread_.locks = {.entries = entries, .top = 0, .limit = 2};
  ASSERT_TRUE(enter(3) && enter(3));
  EXPECT_EQ(entries[2], 3 | LockStack::reentered);
  EXPECT_FALSE(enter(4)) << "the lock stack is full";
  ASSERT_TRUE(exit(3));
  EXPECT_EQ(heap_[3], header::locked);
  ASSERT_TRUE(exit(3));
  EXPECT_EQ(heap_[3], 0U);
  EXPECT_EQ(thread_.locks.top, 0U);
}

TEST_F(Sequence, UnlocksWhetherOrNotTheClassIsContended) {
  uint64_t entries[2]{};
  thread_.locks = {.entries = entries, .top = 0, .limit = 1};
  const uint64_t other_bits = (5 << header::class_shift) | header::hashed | header::age_mask;
  heap_[3] = other_bits;
  for (const bool is_contended : {false, true}) {
    tables_[5] = static_cast<char>(is_contended);
    ASSERT_TRUE(enter(3) && exit(3));
    EXPECT_EQ(heap_[3], other_bits);
  }
}

TEST_F(Sequence, LeavesContendedMonitorsToTheRuntime) {
  uint64_t entries[3]{};
  thread_.locks = {.entries = entries, .top = 0, .limit = 2};
  heap_[4] = header::locked;
  EXPECT_FALSE(enter(4));
  ASSERT_TRUE(enter(3));
  EXPECT_FALSE(exit(4)) << "it is not the newest";
  heap_[3] |= header::parked;
  EXPECT_FALSE(exit(3));
  EXPECT_EQ(thread_.locks.top, 1U);
}

}  // namespace
}  // namespace carafe::x86_64
