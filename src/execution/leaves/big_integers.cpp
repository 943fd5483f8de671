// BigInteger's inner loops. Java keeps a magnitude as 32-bit words, the highest first. Products are made of 64-bit
// limbs, the lowest first, in copies on the stack, so a result may share an array with an operand.

#include <algorithm>

#include "execution/leaves/functions.h"

namespace carafe::leaves {
namespace {

// BigInteger splits larger operands, unless the other one is small.
constexpr int32_t max_words = 512;
// Up to so many products of words, compiled Java code is done before the limbs are copied.
constexpr int32_t few_products = 36;

// Two words of a magnitude are a limb with its halves exchanged.
uint64_t read_limb(const uint32_t* words) { return std::rotl(load_unaligned<uint64_t>(words), 32); }
void write_limb(uint32_t* words, uint64_t limb) { store_unaligned(words, std::rotl(limb, 32)); }

uint32_t* operand(Ints array, int32_t length) {
  return length > 0 && length <= max_words ? slice<uint32_t>(array, 0, length) : nullptr;
}

// Gives the carry.
uint32_t add_multiple(uint32_t* sum, const uint32_t* words, int64_t length, uint32_t factor) {
  uint64_t carry = 0;
  for (int64_t at = length - 2; at >= 0; at -= 2) {
    __uint128_t total = (__uint128_t{read_limb(words + at)} * factor) + read_limb(sum + at) + carry;
    write_limb(sum + at, total);
    carry = total >> 64;
  }
  if (length % 2 == 0) return carry;
  carry += (uint64_t{words[0]} * factor) + sum[0];
  sum[0] = carry;
  return carry >> 32;
}

struct Number {
  explicit Number(int64_t count) : count(count) {}
  Number(const uint32_t* words, int64_t length) : count((length + 1) / 2) {
    for (int64_t i = 0; i < length / 2; i++) limbs[i] = read_limb(words + length - (2 * i) - 2);
    if (length % 2 != 0) limbs[count - 1] = words[0];
  }

  // The lowest `length` words.
  void write(uint32_t* words, int64_t length) const {
    for (int64_t i = 0; i < length / 2; i++) write_limb(words + length - (2 * i) - 2, limbs[i]);
    if (length % 2 != 0) words[0] = limbs[length / 2];
  }

  int64_t count;
  uint64_t limbs[max_words];  // Room for a product.
};

// The sum of what falls on one limb of a result, with the carry from those below.
class Column {
 public:
  void add(__uint128_t value) { high_ += __builtin_add_overflow(low_, value, &low_); }
  void add(const Column& other) {
    add(other.low_);
    high_ += other.high_;
  }
  // Each a[i] * b[column - i], for i from `first` up to `end`.
  void add_products(const Number& a, const Number& b, int64_t column, int64_t first, int64_t end) {
#pragma clang loop unroll_count(2)
    for (int64_t i = first; i < end; i++) add(__uint128_t{a.limbs[i]} * b.limbs[column - i]);
  }

  uint64_t limb() const { return low_; }
  // Gives the limb, and keeps the carry.
  uint64_t finish() { return std::exchange(low_, low_ >> 64 | __uint128_t{std::exchange(high_, 0)} << 64); }

 private:
  __uint128_t low_ = 0;
  uint64_t high_ = 0;
};

Number multiply(const Number& a, const Number& b) {
  Number product(a.count + b.count);
  Column sum;
  for (int64_t column = 0; column < product.count; column++) {
    sum.add_products(a, b, column, std::max<int64_t>(0, column - b.count + 1), std::min(column + 1, a.count));
    product.limbs[column] = sum.finish();
  }
  return product;
}

// Each product of two different limbs occurs twice.
Number square(const Number& a) {
  Number product(2 * a.count);
  Column sum;
  for (int64_t column = 0; column < product.count; column++) {
    Column half;
    half.add_products(a, a, column, std::max<int64_t>(0, column - a.count + 1), (column + 1) / 2);
    sum.add(half);
    sum.add(half);
    if (column % 2 == 0) sum.add(__uint128_t{a.limbs[column / 2]} * a.limbs[column / 2]);
    product.limbs[column] = sum.finish();
  }
  return product;
}

// Montgomery's reduction of a product of two residues: adds the multiple of the modulus that clears the lower half, and
// keeps the upper. `inverse` is -1 / modulus, modulo 2^64.
Number reduce(const Number& product, const Number& modulus, uint64_t inverse) {
  const int64_t count = modulus.count;
  Number factor(count);
  Number result(count);
  Column sum;
  for (int64_t column = 0; column < count; column++) {
    sum.add(product.limbs[column]);
    sum.add_products(factor, modulus, column, 0, column);
    factor.limbs[column] = sum.limb() * inverse;
    sum.add(__uint128_t{factor.limbs[column]} * modulus.limbs[0]);
    sum.finish();
  }
  for (int64_t column = count; column < 2 * count; column++) {
    sum.add(product.limbs[column]);
    sum.add_products(factor, modulus, column, column - count + 1, count);
    result.limbs[column - count] = sum.finish();
  }
  // That is less than twice the modulus.
  int64_t top = count - 1;
  while (top > 0 && result.limbs[top] == modulus.limbs[top]) top--;
  if (sum.limb() != 0 || result.limbs[top] >= modulus.limbs[top]) {
    unsigned long borrow = 0;
    for (int64_t i = 0; i < count; i++)
      result.limbs[i] = __builtin_subcl(result.limbs[i], modulus.limbs[i], borrow, &borrow);
  }
  return result;
}

Ints write_reduced(const Number& product, Ints modulus, int32_t length, int64_t inverse, Ints result) {
  const uint32_t* divisor = operand(modulus, length);
  uint32_t* target = operand(result, length);
  if (!divisor || !target || length % 2 != 0) return nullptr;
  reduce(product, {divisor, length}, inverse).write(target, length);
  return result;
}

// The 32 bits that start `shift` bits into two words.
uint32_t straddle(const uint32_t* words, int shift) { return words[0] << shift | words[1] >> (32 - shift); }

}  // namespace

Ints big_multiply(Ints a, int32_t a_length, Ints b, int32_t b_length, Ints result) {
  const uint32_t* a_words = operand(a, a_length);
  const uint32_t* b_words = operand(b, b_length);
  if (!a_words || !b_words || a_length * b_length <= few_products) return nullptr;
  const int32_t length = a_length + b_length;
  if (!result || result->length() < length) result = try_to_allocate(BasicType::int_, length).as<IntArray>();
  if (result) multiply({a_words, a_length}, {b_words, b_length}).write(slice<uint32_t>(result, 0, length), length);
  return result;
}

Ints big_square(Ints a, int32_t length, Ints result, int32_t result_length) {
  const uint32_t* words = operand(a, length);
  auto* target = slice<uint32_t>(result, 0, result_length);
  if (!words || !target || result_length != 2 * length) return nullptr;
  square({words, length}).write(target, result_length);
  return result;
}

Ints montgomery_multiply(Ints a, Ints b, Ints modulus, int32_t length, int64_t inverse, Ints result) {
  const uint32_t* a_words = operand(a, length);
  const uint32_t* b_words = operand(b, length);
  if (!a_words || !b_words) return nullptr;
  return write_reduced(multiply({a_words, length}, {b_words, length}), modulus, length, inverse, result);
}

Ints montgomery_square(Ints a, Ints modulus, int32_t length, int64_t inverse, Ints result) {
  const uint32_t* words = operand(a, length);
  return words ? write_reduced(square({words, length}), modulus, length, inverse, result) : nullptr;
}

// Adds a multiple of `a` to the sum, `offset` words above its lowest, and gives the carry.
int64_t big_multiply_add(Ints sum, Ints a, int32_t offset, int32_t length, int32_t factor) {
  if (!sum || sum == a) return declined;
  const auto* from = slice<uint32_t>(a, 0, length);
  auto* to = slice<uint32_t>(sum, int64_t{sum->length()} - offset - length, length);
  return from && to ? static_cast<int32_t>(add_multiple(to, from, length, factor)) : declined;
}

// The shifts go in opposite directions, so that in place each reads a word before it writes it.
int64_t big_shift_left(Ints result, Ints a, int32_t start, int32_t shift, int32_t count) {
  const auto* from = slice<uint32_t>(a, 0, count + int64_t{1});
  auto* to = slice<uint32_t>(result, start, count);
  if (!from || !to || shift < 1 || shift > 31 || (result == a && start != 0)) return declined;
#pragma clang loop vectorize(assume_safety)
  for (int64_t i = 0; i < count; i++) to[i] = straddle(from + i, shift);
  return 0;
}

int64_t big_shift_right(Ints result, Ints a, int32_t start, int32_t shift, int32_t count) {
  const auto* from = slice<uint32_t>(a, 0, count + int64_t{1});
  auto* to = slice<uint32_t>(result, start, count);
  if (!from || !to || shift < 1 || shift > 31 || start > 1 || (result == a && start != 1)) return declined;
#pragma clang loop vectorize(assume_safety)
  for (int64_t i = count - 1; i >= 0; i--) to[i] = straddle(from + i, 32 - shift);
  return 0;
}

}  // namespace carafe::leaves
