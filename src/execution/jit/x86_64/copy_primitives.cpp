// A copy in vectors of 64 bytes. None of them tears an aligned element.
#include <immintrin.h>

#include "execution/jit/array_functions.h"

namespace carafe::jit::functions {

[[gnu::target("avx512bw,bmi2"), clang::no_builtin("memmove", "memcpy")]] void copy_primitives(
    Ref<Array> source, int32_t source_index, Ref<Array> target, int32_t target_index, int32_t length, int32_t shift) {
  constexpr size_t step = sizeof(__m512i);
  // From here on, the C library's choice of instructions pays for its tests.
  constexpr size_t many_bytes = 2048;
  const char* from = source->raw_elements() + (static_cast<size_t>(source_index) << shift);
  char* to = target->raw_elements() + (static_cast<size_t>(target_index) << shift);
  const size_t size = static_cast<size_t>(length) << shift;
  if (size <= step) {
    const __mmask64 mask = _bzhi_u64(UINT64_MAX, size);
    return _mm512_mask_storeu_epi8(to, mask, _mm512_maskz_loadu_epi8(mask, from));
  }
  if (shift == 0 && size >= many_bytes) return void(std::memmove(to, from, size));
  // Both ends are read first, so the ranges may overlap.
  const __m512i first = _mm512_loadu_si512(from);
  const __m512i last = _mm512_loadu_si512(from + size - step);
  const bool rises = static_cast<size_t>(to - from) >= size;
  const size_t stride = rises ? step : -step;
  size_t at = rises ? step : size - (2 * step);
#pragma clang loop unroll(disable)
  for (size_t left = size; left > 2 * step; left -= step, at += stride)
    _mm512_storeu_si512(to + at, _mm512_loadu_si512(from + at));
  _mm512_storeu_si512(to, first);
  _mm512_storeu_si512(to + size - step, last);
}

}  // namespace carafe::jit::functions
