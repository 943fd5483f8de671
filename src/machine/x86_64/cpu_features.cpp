#include "machine/cpu_features.h"

#include <sys/platform/x86.h>

#include <utility>

#include "base/flags.h"

namespace carafe {
namespace {

thread_local CpuFeatureSet granted = 0;

constexpr CpuFeatureSet bit(CpuFeature feature, bool is_there) {
  return (is_there ? 1U : 0U) << static_cast<int>(feature);
}

// The C library has asked already, and under a hypervisor each cpuid takes tens of microseconds.
CpuFeatureSet detect_features() {
  using enum CpuFeature;
  const bool has_sse4 = CPU_FEATURE_ACTIVE(SSE4_2);
  // BMI and FMA share AVX's encoding.
  const bool allows_avx = flags.avx_level >= 1;
  const bool has_bmi2 = allows_avx && CPU_FEATURE_ACTIVE(BMI2);
  const bool has_fma = allows_avx && CPU_FEATURE_ACTIVE(FMA);
  const bool has_avx2 = flags.avx_level >= 2 && has_bmi2 && has_fma && CPU_FEATURE_ACTIVE(AVX2);
  // VBMI2 came with the first processors that keep their clock rate.
  const bool has_avx512 = flags.avx_level >= 3 && has_avx2 && CPU_FEATURE_ACTIVE(AVX512_VBMI2) &&
                          CPU_FEATURE_ACTIVE(AVX512_VBMI) && CPU_FEATURE_ACTIVE(AVX512VL) &&
                          CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512DQ) &&
                          CPU_FEATURE_ACTIVE(AVX512_VPOPCNTDQ);
  const bool has_aes = flags.use_aes && has_sse4 && CPU_FEATURE_ACTIVE(AES);
  const bool has_clmul = flags.use_carryless_multiplication && has_sse4 && CPU_FEATURE_ACTIVE(PCLMULQDQ);
  return bit(none, true) | bit(sse4_1, CPU_FEATURE_ACTIVE(SSE4_1)) | bit(popcnt, CPU_FEATURE_ACTIVE(POPCNT)) |
         bit(lzcnt, CPU_FEATURE_ACTIVE(LZCNT)) | bit(bmi1, allows_avx && CPU_FEATURE_ACTIVE(BMI1)) |
         bit(bmi2, has_bmi2) | bit(fma, has_fma) | bit(avx2, has_avx2) | bit(avx512, has_avx512) | bit(aes, has_aes) |
         bit(wide_aes, has_aes && has_avx512 && CPU_FEATURE_ACTIVE(VAES)) | bit(clmul, has_clmul) |
         bit(wide_clmul, has_clmul && has_avx512 && CPU_FEATURE_ACTIVE(VPCLMULQDQ)) |
         bit(sha, flags.use_sha && has_sse4 && CPU_FEATURE_ACTIVE(SHA));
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
