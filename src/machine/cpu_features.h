// The optional instructions of the processor, less those that an option such as -XX:UseAVX turns off.
#pragma once

#include <cstdint>

namespace carafe {

enum class CpuFeature : uint8_t {
  none,
  sse4_1,
  popcnt,
  lzcnt,
  bmi1,
  bmi2,
  fma,
  avx2,    // With BMI2 and FMA.
  avx512,  // F, BW, DQ, VL and VBMI, on a processor that they do not slow down.
  aes,
  wide_aes,
  clmul,
  wide_clmul,
  sha,
};

// A bit for each CpuFeature.
using CpuFeatureSet = uint32_t;

CpuFeatureSet present_cpu_features();

inline bool has_cpu_feature(CpuFeature feature) {
  return ((present_cpu_features() >> static_cast<int>(feature)) & 1) != 0;
}

// For a compiler, which asks only when it is about to use the feature. Its code then runs only where all are present
// that were granted to it.
bool request_cpu_feature(CpuFeature feature);
// Those that the calling thread was granted since it last called this.
CpuFeatureSet take_granted_cpu_features();

}  // namespace carafe
