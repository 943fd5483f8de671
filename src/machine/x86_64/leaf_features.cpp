// Which of the extensions that leaves use this processor has, and the options allow.

#include "base/flags.h"
#include "machine/leaves.h"

namespace carafe {
namespace {

uint32_t find_features() {
  __builtin_cpu_init();
  const bool sse4 = __builtin_cpu_supports("sse4.2");
  const bool avx2 = flags.avx_level >= 2 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("fma");
  const bool avx512 =
      flags.avx_level >= 3 && avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw");
  const bool aes = flags.use_aes && sse4 && __builtin_cpu_supports("aes");
  const bool clmul = flags.use_carryless_multiplication && sse4 && __builtin_cpu_supports("pclmul");
  auto bit = [](CpuFeature feature, bool is_there) { return (is_there ? 1U : 0U) << static_cast<int>(feature); };
  return bit(CpuFeature::none, true) | bit(CpuFeature::avx2, avx2) | bit(CpuFeature::avx512, avx512) |
         bit(CpuFeature::aes, aes) | bit(CpuFeature::wide_aes, aes && avx512 && __builtin_cpu_supports("vaes")) |
         bit(CpuFeature::clmul, clmul) |
         bit(CpuFeature::wide_clmul, clmul && avx512 && __builtin_cpu_supports("vpclmulqdq")) |
         bit(CpuFeature::sha, flags.use_sha && sse4 && __builtin_cpu_supports("sha")) |
         bit(CpuFeature::byte_permutes, avx512 && __builtin_cpu_supports("avx512vbmi"));
}

}  // namespace

bool has_cpu_feature(CpuFeature feature) {
  static const uint32_t features = find_features();
  return ((features >> static_cast<int>(feature)) & 1) != 0;
}

}  // namespace carafe
