// What LLVM is told of the processor, and of how its functions are called.
#include "base/flags.h"
#include "base/format.h"
#include "compiler/back_end.h"
#include "machine/cpu_features.h"
#include "machine/x86_64/calling_convention.h"

namespace carafe::x86_64 {
namespace {

static_assert(heap_base_register == r14 && thread_register == r15);

// It is not checked for, and so must fit the room that is kept for the VM's own functions.
constexpr int largest_frame_of_loop = 8192;

constexpr std::pair<CpuFeature, std::string_view> feature_names[] = {
    {CpuFeature::sse4_1, ",+sse4.1"},
    {CpuFeature::popcnt, ",+popcnt"},
    {CpuFeature::lzcnt, ",+lzcnt"},
    {CpuFeature::bmi1, ",+bmi"},
    {CpuFeature::bmi2, ",+bmi2"},
    {CpuFeature::fma, ",+fma"},
    {CpuFeature::avx2, ",+avx2"},
    {CpuFeature::avx512, ",+avx512f,+avx512bw,+avx512dq,+avx512vl,+avx512vbmi,+avx512vbmi2,+avx512vpopcntdq"}};

std::string common_attributes() {
  std::string features = "+vzeroupper,+prefer-no-gather,+prefer-no-scatter";
  for (const auto& [feature, names] : feature_names) {
    if (request_cpu_feature(feature)) features += names;
  }
  const int64_t vector_bits = 8 * std::clamp<int64_t>(flags.max_vector_size, 16, 64);
  // With builtins, LLVM would turn some loops into calls of memset().
  return format(R"(nounwind "target-features"="{}" "prefer-vector-width"="{}" "frame-pointer"="all" "no-builtins")",
                features, vector_bits);
}

// The system's convention is Java's, except that the last of Java's registers is its first.
std::string parameters_of(const compiler::Graph& graph) {
  std::string first = "i64 %unused";
  std::string others;
  ArgumentPlacer placer;
  int count = 0;
  auto add = [&](BasicType type) {
    const std::string_view name = type == BasicType::float_ ? "float" : (type == BasicType::double_ ? "double" : "i64");
    const std::string parameter = format("{} %argument{}", name, count++);
    const ArgumentPlace place = placer.next(type);
    if (place.kind == ArgumentPlace::Kind::general && place.general() == c_argument_registers[0]) {
      first = parameter;
    } else {
      others += ", " + parameter;
    }
  };
  const compiler::MethodFacts& method = graph.vm.facts(graph.method);
  if (graph.is_osr() || !method.is_static()) add(BasicType::reference);
  if (graph.is_osr()) return first + others;
  for (std::string_view type : Parameters{method.descriptor}) add(basic_type_of(type[0]));
  return first + others;
}

}  // namespace
}  // namespace carafe::x86_64

namespace carafe::compiler {

// This convention takes its arguments in r12, r13, r14 and r15.
LlvmTarget llvm_target_for_loop() {
  return {.convention = "preserve_nonecc",
          .parameters = "ptr noalias %values, ptr %origin, i64 noundef %heap_base, ptr %thread",
          .attributes = format(R"({} nofree nosync "warn-stack-size"="{}")", x86_64::common_attributes(),
                               x86_64::largest_frame_of_loop)};
}

// This one is the system's, with r14 and r15 left alone. The frame must have one size, and nothing below it.
LlvmTarget llvm_target_for_method(const Graph& graph) {
  return {.convention = "graalcc",
          .parameters = x86_64::parameters_of(graph),
          .attributes = x86_64::common_attributes() + R"( noredzone "no-realign-stack" "no_callee_saved_registers")",
          .heap_base_register = "r14",
          .thread_register = "r15"};
}

}  // namespace carafe::compiler
