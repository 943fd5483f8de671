// Which of the extensions that leaves use this processor has.

#include "machine/leaves.h"

namespace carafe {

bool has_cpu_feature(CpuFeature feature) {
  __builtin_cpu_init();
  switch (feature) {
    case CpuFeature::none: return true;
    case CpuFeature::avx2:
      return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
    case CpuFeature::aes: return __builtin_cpu_supports("aes") && __builtin_cpu_supports("sse4.2");
    case CpuFeature::clmul: return __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("sse4.2");
    case CpuFeature::wide_clmul: return __builtin_cpu_supports("vpclmulqdq") && __builtin_cpu_supports("avx512f");
    case CpuFeature::sha: return __builtin_cpu_supports("sha") && __builtin_cpu_supports("sse4.2");
  }
}

}  // namespace carafe
