// The hash codes of strings and arrays: a polynomial in 31, with the elements as its coefficients.
//
// Lane i of a vector sums every eighth element from the i-th on, in powers of 31^8. Weighting the lanes at the end
// makes the whole.

#include "execution/leaves/functions.h"

#pragma clang attribute push([[gnu::target("avx2")]], apply_to = function)

namespace carafe::leaves {
namespace {

constexpr int lanes = 8;
template <typename T>
using Vector [[gnu::vector_size(lanes * sizeof(T))]] = T;
using Sums = Vector<uint32_t>;

template <int exponent>
constexpr uint32_t power = 31 * power<exponent - 1>;
template <>
constexpr uint32_t power<0> = 1;
constexpr Sums weights = {power<7>, power<6>, power<5>, power<4>, power<3>, power<2>, power<1>, power<0>};

template <typename Item>
Sums take(const Item*& next) {
  Vector<Item> items;
  std::memcpy(&items, std::exchange(next, next + lanes), sizeof items);
  return __builtin_convertvector(items, Sums);
}

template <typename Item>
uint32_t evaluate(uint32_t hash, const Item* next, const Item* end) {
  if (end - next >= lanes) {
    Sums sums = {0, 0, 0, 0, 0, 0, 0, hash};
    if (constexpr int chains = 4; end - next >= 2 * chains * lanes) {
      Sums parts[chains] = {{}, {}, {}, sums};
      while (end - next >= chains * lanes) {
        for (Sums& part : parts) part = (power<chains * lanes> * part) + take(next);
      }
      sums = Sums{};
      for (Sums part : parts) sums = (power<lanes> * sums) + part;
    }
    while (end - next >= lanes) sums = (power<lanes> * sums) + take(next);
    hash = __builtin_reduce_add(sums * weights);
  }
  // A loop over the few that are left would mispredict its end. This reads back into the array's header, if need be.
  if constexpr (sizeof(Vector<Item>) <= Array::elements_offset) {
    static constexpr uint32_t powers[] = {power<0>, power<1>, power<2>, power<3>,
                                          power<4>, power<5>, power<6>, power<7>};
    const auto left = static_cast<int32_t>(end - next);
    const Item* last = end - lanes;
    const Sums is_left = __builtin_convertvector(Vector<int32_t>{7, 6, 5, 4, 3, 2, 1, 0} < left, Sums);
    return (powers[left] * hash) + __builtin_reduce_add((take(last) & is_left) * weights);
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (; next != end; next++) hash = (31 * hash) + *next;
  return hash;
}

template <typename Item>
int64_t hash(uint32_t initial, auto array) {
  if (!array || length_in<Item>(array) > max_items<Item>) return declined;
  const auto* first = reinterpret_cast<const Item*>(array->raw_elements());
  return static_cast<int32_t>(evaluate(initial, first, first + length_in<Item>(array)));
}

}  // namespace

int64_t hash_latin1(Bytes text) { return hash<uint8_t>(0, text); }
int64_t hash_utf16(Bytes text) { return hash<uint16_t>(0, text); }
int64_t hash_bytes(Bytes array) { return array ? hash<int8_t>(1, array) : 0; }
int64_t hash_chars(Chars array) { return array ? hash<uint16_t>(1, array) : 0; }
int64_t hash_shorts(Ref<ShortArray> array) { return array ? hash<int16_t>(1, array) : 0; }
int64_t hash_ints(Ints array) { return array ? hash<int32_t>(1, array) : 0; }

}  // namespace carafe::leaves

#pragma clang attribute pop
