#include "machine/cpu_features.h"

#include <utility>

#include "base/flags.h"

namespace carafe {
namespace {

thread_local CpuFeatureSet granted = 0;

constexpr CpuFeatureSet bit(CpuFeature feature, bool is_there) {
  return (is_there ? 1U : 0U) << static_cast<int>(feature);
}

// The C++ runtime has asked already, and under a hypervisor each cpuid takes tens of microseconds.
CpuFeatureSet detect_features() {
  using enum CpuFeature;
  __builtin_cpu_init();
  const bool has_sse4 = __builtin_cpu_supports("sse4.2");
  // BMI and FMA share AVX's encoding.
  const bool allows_avx = flags.avx_level >= 1;
  const bool has_bmi2 = allows_avx && __builtin_cpu_supports("bmi2");
  const bool has_fma = allows_avx && __builtin_cpu_supports("fma");
  const bool has_avx2 = flags.avx_level >= 2 && has_bmi2 && has_fma && __builtin_cpu_supports("avx2");
  // VBMI2 came with the first processors that keep their clock rate.
  const bool has_avx512 = flags.avx_level >= 3 && has_avx2 && __builtin_cpu_supports("avx512vbmi2") &&
                          __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                          __builtin_cpu_supports("avx512vpopcntdq");
  const bool has_aes = flags.use_aes && has_sse4 && __builtin_cpu_supports("aes");
  const bool has_clmul = flags.use_carryless_multiplication && has_sse4 && __builtin_cpu_supports("pclmul");
  return bit(none, true) | bit(sse4_1, __builtin_cpu_supports("sse4.1")) |
         bit(popcnt, __builtin_cpu_supports("popcnt")) | bit(lzcnt, __builtin_cpu_supports("lzcnt")) |
         bit(bmi1, allows_avx && __builtin_cpu_supports("bmi")) | bit(bmi2, has_bmi2) | bit(fma, has_fma) |
         bit(avx2, has_avx2) | bit(avx512, has_avx512) | bit(aes, has_aes) |
         bit(wide_aes, has_aes && has_avx512 && __builtin_cpu_supports("vaes")) | bit(clmul, has_clmul) |
         bit(wide_clmul, has_clmul && has_avx512 && __builtin_cpu_supports("vpclmulqdq")) |
         bit(sha, flags.use_sha && has_sse4 && __builtin_cpu_supports("sha"));
}

}  // namespace

CpuFeatureSet present_cpu_features() {
  static const CpuFeatureSet features = detect_features();
  return features;
}

bool request_cpu_feature(CpuFeature feature) {
  granted |= bit(feature, has_cpu_feature(feature));
  return has_cpu_feature(feature);
}

CpuFeatureSet take_granted_cpu_features() { return std::exchange(granted, 0); }

}  // namespace carafe
